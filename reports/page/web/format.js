/**
 * @param {number} value
 * @param {string[]} prefixes
 * @param {string} unit
 * @param {number} digits
 */
function scaled(value, prefixes, unit, digits) {
  let prefix = 0;
  for (; Math.abs(value) >= 1000 && prefix + 1 < prefixes.length; ++prefix) value /= 1000;
  return `${Number(value.toPrecision(digits))} ${prefixes[prefix]}${unit}`.trim();
}

/** @param {number} ns */
function formatDuration(ns, digits = 3) {
  return scaled(ns, ['n', '\u00b5', 'm', ''], 's', digits);
}

/**
 * @param {number} value
 * @param {string} unit As in Axis::unit.
 */
function formatValue(value, unit) {
  if (unit === 'ns') return formatDuration(value, 4);
  if (unit === 'ratio') return `${Number(value.toPrecision(4))}\u00d7`;
  if (unit === '' && Math.abs(value) < 1e5) return String(Number(value.toPrecision(6)));
  return scaled(value, ['', 'k', 'M', 'G', 'T', 'P'], unit, 3);
}

/**
 * Round values, at most `count` steps apart over the range.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function linearTicks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({length: Math.floor(high / step) - first + 1}, (_, i) => (first + i) * step);
}

/**
 * The value that a colour of the style sheet has in the present theme.
 * @param {string} name
 */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * Adds an element, whose text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/**
 * Parses a data element, and frees its text.
 * @param {Element} script
 * @returns {unknown}
 */
function takeData(script) {
  script.remove();
  return JSON.parse(script.textContent ?? '');
}
