const NARROWEST_VIEW_NS = 100;

/** A timeline that zooms and pans. */
class Timeline {
  /** @param {Element} figure */
  constructor(figure) {
    const [head, ...rows] = [...figure.getElementsByTagName('script')];
    const data = /** @type {TimelineData} */ (takeData(head));
    this.labels = data.labels;
    const spans =
        rows.map((row) => new Spans(/** @type {number[]} */ (takeData(row)), data.labels));
    let nextRow = 0;
    /** @type {Line[]} */
    this.lines = data.groups.flatMap(
        ({title, rows}, group) =>
            [{title, group, spans: null},
             ...rows.map((title) => ({title, group, spans: spans[nextRow++]})),
    ]);
    /**
     * The GPU's work, which is where the view starts.
     * @type {Interval}
     */
    this.home = [
      Math.min(...data.timelines.map(([start]) => start)),
      Math.max(...data.timelines.map(([, end]) => end))
    ];
    this.last = Math.max(
        this.home[1], NARROWEST_VIEW_NS, ...spans.map((row) => row.ends[row.count - 1] ?? 0));
    /** @type {Interval} */
    this.view = this.home;
    /** @type {Place | null} */
    this.marked = null;
    this.isFrameDue = false;

    this.figure = figure;
    this.readout = this.addControls();
    this.ruler = addElement(addElement(figure, 'div', {className: 'ruler'}), 'canvas');
    this.scroller = addElement(figure, 'div', {className: 'rows'});
    this.canvas = addElement(this.scroller, 'canvas', {tabIndex: 0, ariaLabel: 'Timeline'});
    this.canvas.style.height = `${this.lines.length * ROW_HEIGHT}px`;
    this.tip = addElement(figure, 'div', {className: 'tip', hidden: true});
    this.addLegend(new Set(spans.flatMap((row) => row.sums.map(({shade}) => shade))));
    this.listen();
    this.show(...this.home);
  }

  addControls() {
    const controls = addElement(this.figure, 'div', {className: 'controls'});
    addElement(controls, 'button', {textContent: 'Zoom in', onclick: () => this.zoom(0.5)});
    addElement(controls, 'button', {textContent: 'Zoom out', onclick: () => this.zoom(2)});
    addElement(controls, 'button', {textContent: 'Reset', onclick: () => this.show(...this.home)});
    const readout = addElement(controls, 'output');
    addElement(
        controls, 'span',
        {textContent: 'Wheel or W/S zooms. Drag or A/D pans. Click a finding to see its place.'});
    return readout;
  }

  /** @param {Set<number>} used */
  addLegend(used) {
    const legend = addElement(this.figure, 'div', {className: 'legend'});
    SHADES.forEach(([name, meaning], shade) => {
      if (!used.has(shade)) return;
      const entry = addElement(legend, 'span');
      addElement(entry, 'i').style.background = shade === UNOBSERVED ?
          `repeating-linear-gradient(135deg, var(--${name}) 0 1px, transparent 1px 3px)` :
          `var(--${name})`;
      entry.append(meaning);
    });
  }

  listen() {
    const {canvas} = this;
    canvas.addEventListener('wheel', (event) => {
      // Over the titles, the wheel scrolls the rows.
      if (event.offsetX < TITLE_WIDTH) return;
      event.preventDefault();
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      this.pan((event.deltaX * pixels) / this.plotWidth());
      this.zoom(
          Math.exp((event.deltaY * pixels) / 300),
          (event.offsetX - TITLE_WIDTH) / this.plotWidth());
    }, {passive: false});
    let dragX = 0;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      dragX = event.clientX;
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return this.showTip(event);
      this.pan((dragX - event.clientX) / this.plotWidth());
      dragX = event.clientX;
    };
    canvas.onpointerleave = () => (this.tip.hidden = true);
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === 'w' || event.key === '+') this.zoom(2 / 3);
      if (event.key === 's' || event.key === '-') this.zoom(3 / 2);
      if (event.key === 'a' || event.key === 'ArrowLeft') this.pan(-0.15);
      if (event.key === 'd' || event.key === 'ArrowRight') this.pan(0.15);
    };
    this.scroller.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
  }

  plotWidth() {
    return Math.max(1, this.canvas.clientWidth - TITLE_WIDTH);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const length = Math.min(Math.max(to - from, NARROWEST_VIEW_NS), this.last);
    const start = Math.min(Math.max(from, 0), this.last - length);
    this.view = [start, start + length];
    this.readout.value = `${formatDuration(length)} in view`;
    this.tip.hidden = true;
    this.redraw();
  }

  /**
   * @param {number} factor
   * @param {number} anchor The share of the view left of the fixed point.
   */
  zoom(factor, anchor = 0.5) {
    const [from, to] = this.view;
    const length = Math.max((to - from) * factor, NARROWEST_VIEW_NS);
    const start = from + (to - from - length) * anchor;
    this.show(start, start + length);
  }

  /** @param {number} share Of the view. */
  pan(share) {
    const [from, to] = this.view;
    this.show(from + (to - from) * share, to + (to - from) * share);
  }

  /**
   * Outlines a finding's intervals, and zooms to one.
   * @param {Place} place
   * @param {number} index
   */
  reveal(place, index) {
    this.marked = place;
    const [start, end] = place.intervals[index];
    const margin = Math.max(end - start, 10_000);
    this.show(start - margin, end + margin);
    this.readout.value += `; place ${index + 1} of ${place.intervals.length}`;
    this.scroller.scrollTop =
        this.lines.findIndex((line) => line.group === place.group) * ROW_HEIGHT;
    this.figure.scrollIntoView({block: 'nearest'});
  }

  /** @param {PointerEvent} event */
  showTip(event) {
    const spans = this.lines[Math.floor(event.offsetY / ROW_HEIGHT)]?.spans;
    this.tip.hidden = true;
    if (!spans || event.offsetX < TITLE_WIDTH) return;
    const pixelNs = (this.view[1] - this.view[0]) / this.plotWidth();
    const time = this.view[0] + (event.offsetX - TITLE_WIDTH) * pixelNs;
    const index = spans.after(time);
    if (index === spans.count || spans.starts[index] > time + 2 * pixelNs) return;
    const [start, end] = [spans.starts[index], spans.ends[index]];
    const text = this.labels[spans.labels[index]][0];
    this.tip.textContent =
        `${text}\n${formatDuration(end - start)}, from ${formatDuration(start, 7)}`;
    this.tip.hidden = false;
    this.tip.style.left = '0';
    this.tip.style.left =
        `${Math.min(event.clientX + 12, innerWidth - this.tip.offsetWidth - 24)}px`;
    this.tip.style.top = `${event.clientY + 16}px`;
  }

  redraw() {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.isFrameDue = false;
    const painter = new Painter(this.canvas, this.lines.length, this.view, this.labels);
    painter.ruler(this.ruler);
    const {scrollTop, clientHeight} = this.scroller;
    this.lines.forEach((line, index) => {
      const top = index * ROW_HEIGHT;
      if (top + ROW_HEIGHT > scrollTop && top < scrollTop + clientHeight) painter.line(line, top);
    });
    if (this.marked === null) return;
    const {group, intervals} = this.marked;
    const rows = this.lines.filter((line) => line.group === group && line.spans !== null);
    painter.highlight(
        intervals, this.lines.indexOf(rows[0]) * ROW_HEIGHT, rows.length * ROW_HEIGHT);
  }
}
