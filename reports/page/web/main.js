/**
 * Makes each finding beside a timeline show its places there, the next one at each click.
 * @param {Timeline} timeline
 * @param {Element} section
 */
function linkFindings(timeline, section) {
  const findings = [...section.querySelectorAll('div')].filter((element) => element.dataset.place);
  for (const finding of findings) {
    /** @type {Place} */
    const place = JSON.parse(finding.dataset.place ?? '');
    place.intervals.sort((a, b) => b[1] - b[0] - (a[1] - a[0]));
    let index = 0;
    finding.onclick = () => {
      index = timeline.marked === place ? (index + 1) % place.intervals.length : 0;
      for (const other of findings) other.setAttribute('aria-pressed', String(other === finding));
      timeline.reveal(place, index);
    };
    finding.onkeydown = (event) => {
      if (event.key === 'Enter') finding.click();
    };
  }
}

const redrawers = [...document.querySelectorAll('.chart')].map(showChart);
const timelines = [...document.querySelectorAll('.timeline')].map((figure) => {
  const timeline = new Timeline(figure);
  linkFindings(timeline, figure.parentElement ?? figure);
  return timeline;
});
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => {
  for (const redraw of redrawers) redraw();
  for (const timeline of timelines) timeline.redraw();
});
