/**
 * One row's spans, in order and without overlap. Every query is a binary search, so that a frame
 * costs the same for a thousand spans as for a million.
 */
class Spans {
  /**
   * @param {number[]} packed For each span: the time since the last, its length and its label.
   * @param {TimelineData["labels"]} labels
   */
  constructor(packed, labels) {
    this.count = packed.length / 3;
    this.starts = new Float64Array(this.count);
    this.ends = new Float64Array(this.count);
    this.labels = new Uint32Array(this.count);
    /**
     * For each shade in the row, the time that it covers before each span.
     * @type {{shade: number, before: Float64Array}[]}
     */
    this.sums = [];
    const shades = new Uint8Array(this.count);
    for (let i = 0, time = 0; i < this.count; ++i) {
      this.starts[i] = time += packed[3 * i];
      this.ends[i] = time += packed[3 * i + 1];
      this.labels[i] = packed[3 * i + 2];
      shades[i] = labels[this.labels[i]][1];
    }
    for (const shade of [...new Set(shades)].sort((a, b) => a - b)) {
      const before = new Float64Array(this.count + 1);
      for (let i = 0; i < this.count; ++i) {
        before[i + 1] = before[i] + (shades[i] === shade ? this.ends[i] - this.starts[i] : 0);
      }
      this.sums.push({shade, before});
    }
  }

  /**
   * The index of the first span that ends after `time`, or `count`.
   * @param {number} time
   */
  after(time) {
    let low = 0;
    for (let high = this.count; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.ends[middle] > time)
        high = middle;
      else
        low = middle + 1;
    }
    return low;
  }

  /**
   * The time that each of `sums` covers between two instants.
   * @param {number} from
   * @param {number} to
   */
  covered(from, to) {
    const first = this.after(from);
    const last = this.after(to);
    /**
     * @param {Float64Array} before
     * @param {number} index
     * @param {number} time
     */
    const upTo = (before, index, time) => index === this.count ?
        before[index] :
        Math.min(before[index + 1], before[index] + Math.max(0, time - this.starts[index]));
    return this.sums.map(({before}) => upTo(before, last, to) - upTo(before, first, from));
  }
}
