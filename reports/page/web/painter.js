/** In the order of kerf::Shade: the colour's name in the style sheet, and its meaning. */
const SHADES = [
  ['kernel', 'kernel'],
  ['copy', 'copy or memset'],
  ['range', 'range'],
  ['call', 'CUDA call'],
  ['host-code', 'idle: the program\'s code'],
  ['host-wait', 'idle: files, MPI, sleep'],
  ['synchronization', 'idle: synchronising, copying'],
  ['allocation', 'idle: allocating, loading'],
  ['launch', 'idle: launching'],
  ['other', 'idle: other'],
  ['unobserved', 'unobserved'],
];
const UNOBSERVED = SHADES.length - 1;
const ROW_HEIGHT = 20;
const TITLE_WIDTH = 170;
/** A narrower span, in pixels, is blended with its neighbours. */
const NARROWEST_BOX = 3;

/**
 * A group's heading has no spans.
 * @typedef {{title: string, group: number, spans: Spans | null}} Line
 */

/**
 * Sizes a canvas for the screen, and clears it.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 */
function freshContext(canvas, height) {
  const [width, pixels] =
      [canvas.clientWidth, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== pixels) {
    Object.assign(canvas, {width, height: pixels}).style.height = `${height}px`;
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, height);
  context.font = '11px system-ui, sans-serif';
  context.textBaseline = 'middle';
  return context;
}

/**
 * Black or white, whichever reads better on a colour given as #rrggbb.
 * @param {string} colour
 */
function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 128 ? '#000' : '#fff';
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 */
function stripes(context, colour) {
  const tile = Object.assign(document.createElement('canvas'), {width: 4, height: 4});
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext('2d'));
  pen.fillStyle = colour;
  for (let i = 0; i < 4; ++i) pen.fillRect(i, 3 - i, 1, 1);
  return context.createPattern(tile, 'repeat') ?? colour;
}

/** Draws one frame of a timeline. */
class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} lineCount
   * @param {Interval} view
   * @param {TimelineData["labels"]} labels
   */
  constructor(canvas, lineCount, view, labels) {
    this.context = freshContext(canvas, lineCount * ROW_HEIGHT);
    this.width = canvas.clientWidth;
    this.from = view[0];
    this.to = view[1];
    this.pixelNs = (this.to - this.from) / Math.max(1, this.width - TITLE_WIDTH);
    this.labels = labels;
    const colours = SHADES.map(([name]) => themeColour(name));
    this.ink = themeColour('ink');
    this.faint = themeColour('faint');
    this.panel = themeColour('panel');
    this.fills = colours.map(
        (colour, shade) => (shade === UNOBSERVED ? stripes(this.context, colour) : colour));
    this.inks = colours.map((colour, shade) => (shade === UNOBSERVED ? this.ink : inkOn(colour)));
  }

  /** @param {number} time */
  x(time) {
    return TITLE_WIDTH + (Math.min(Math.max(time, this.from), this.to) - this.from) / this.pixelNs;
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} top
   * @param {number} room
   */
  text(text, x, top, room) {
    const fits = Math.floor(room / 6.2);
    const shown = text.length > fits ? `${text.slice(0, fits - 1)}\u2026` : text;
    if (fits >= 4) this.context.fillText(shown, x, top + ROW_HEIGHT / 2 + 1, room);
  }

  /** @param {HTMLCanvasElement} canvas */
  ruler(canvas) {
    const context = freshContext(canvas, ROW_HEIGHT);
    context.fillStyle = this.faint;
    const ticks = linearTicks(this.from, this.to, Math.max(2, (this.width - TITLE_WIDTH) / 110));
    const digits = 3 + Math.ceil(Math.log10(Math.max(1, this.to / (this.to - this.from))));
    for (const tick of ticks) {
      context.fillRect(Math.round(this.x(tick)), 4, 1, ROW_HEIGHT);
      context.fillText(formatDuration(tick, digits), this.x(tick) + 5, ROW_HEIGHT / 2);
    }
  }

  /**
   * @param {Line} line
   * @param {number} top
   */
  line(line, top) {
    const {context} = this;
    if (line.spans === null) {
      context.fillStyle = this.panel;
      context.fillRect(0, top, this.width, ROW_HEIGHT);
      context.fillStyle = this.ink;
      this.text(line.title, 4, top, this.width);
      return;
    }
    context.fillStyle = this.faint;
    this.text(line.title, 12, top, TITLE_WIDTH - 16);
    const {starts, ends, count} = line.spans;
    for (let x = TITLE_WIDTH; x < this.width;) {
      const time = this.from + (x - TITLE_WIDTH) * this.pixelNs;
      const index = line.spans.after(time);
      if (index === count || starts[index] >= this.to) break;
      const [left, right] = [this.x(starts[index]), this.x(ends[index])];
      if (left >= x + 1) {
        x = Math.floor(left);
      } else if (right - x >= NARROWEST_BOX && left <= x + 0.5) {
        this.box(this.labels[line.spans.labels[index]], x, Math.round(right), top);
        x = Math.round(right);
      } else {
        this.blend(line.spans, time, x++, top);
      }
    }
  }

  /**
   * @param {TimelineData["labels"][0]} label
   * @param {number} left
   * @param {number} right
   * @param {number} top
   */
  box([text, shade], left, right, top) {
    this.context.fillStyle = this.fills[shade];
    this.context.fillRect(left, top + 1, right - left - 0.5, ROW_HEIGHT - 2);
    this.context.fillStyle = this.inks[shade];
    this.text(text, left + 4, top, right - left - 8);
  }

  /**
   * A column of one pixel, filled to the share of its time that each shade covers.
   * @param {Spans} spans
   * @param {number} time
   * @param {number} x
   * @param {number} top
   */
  blend(spans, time, x, top) {
    const covered = spans.covered(time, time + this.pixelNs);
    const total = covered.reduce((sum, ns) => sum + ns);
    // Whatever is there gets at least one pixel.
    const scale = Math.max((ROW_HEIGHT - 2) / this.pixelNs, 1 / total);
    let bottom = top + ROW_HEIGHT - 1;
    covered.forEach((ns, i) => {
      if (ns <= 0) return;
      this.context.fillStyle = this.fills[spans.sums[i].shade];
      this.context.fillRect(x, (bottom -= ns * scale), 1, ns * scale);
    });
  }

  /**
   * @param {Interval[]} intervals
   * @param {number} top
   * @param {number} height
   */
  highlight(intervals, top, height) {
    this.context.strokeStyle = this.ink;
    this.context.lineWidth = 2;
    for (const [start, end] of intervals) {
      if (end < this.from || start > this.to) continue;
      this.context.strokeRect(
          this.x(start) - 1, top + 1, this.x(end) - this.x(start) + 2, height - 2);
    }
  }
}
