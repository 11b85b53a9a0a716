const MARKERS = ['circle', 'rect', 'triangle', 'rectRot', 'rectRounded', 'crossRot', 'star'];
const DASHES = [[], [6, 4], [2, 3], [10, 3, 2, 3]];

/**
 * Chart.js crowds a logarithmic axis; these are decades, or 1, 2 and 5, or even steps.
 * @param {number} low
 * @param {number} high
 */
function logarithmicTicks(low, high) {
  const decades = Math.log10(high / low);
  if (decades < 0.8) return linearTicks(low, high, 7);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; ++power) {
    for (const factor of decades > 2.5 ? [1] : [1, 2, 5]) ticks.push(factor * 10 ** power);
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/**
 * @param {AxisData} axis
 * @param {number} value
 */
function axisText(axis, value) {
  return axis.categories.length > 0 ? axis.categories[value] : formatValue(value, axis.unit);
}

/**
 * @param {AxisData} axis
 * @param {number[]} values All that must be in sight.
 */
function scaleOptions(axis, values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const count = axis.categories.length;
  const margin = axis.is_logarithmic ? (high / low) ** 0.05 * 1.01 : (high - low || high) * 0.08;
  const [min, max] = count > 0 ? [-0.5, count - 0.5] :
      axis.is_logarithmic      ? [low / margin, high * margin] :
                                 [low - margin, high + margin];
  const ticks = count > 0 ? [...axis.categories.keys()] :
      axis.is_logarithmic ? logarithmicTicks(min, max) :
                            linearTicks(min, max, 6);
  const color = themeColour('faint');
  return {
    type: axis.is_logarithmic ? 'logarithmic' : 'linear',
    min,
    max,
    title: {display: axis.title !== '', text: axis.title, color},
    grid: {color: themeColour('rule')},
    ticks: {color, callback: (/** @type {number} */ value) => axisText(axis, value)},
    afterBuildTicks: (/** @type {ChartScale} */ scale) => {
      scale.ticks = ticks.map((value) => ({value}));
    },
  };
}

/** @param {SeriesData} series */
function seriesColour(series) {
  return themeColour(
      series.style === 'guide' ? 'faint' : `series-${series.colour % MARKERS.length}`);
}

/** @param {SeriesData} series */
function datasetOf(series) {
  const hasMarkers = series.style === 'line' || series.style === 'points';
  return {
    label: series.name,
    data: series.points,
    showLine: series.style !== 'points',
    stepped: series.style === 'steps' && 'middle',
    borderColor: seriesColour(series),
    backgroundColor: series.dash === 0 ? seriesColour(series) : themeColour('paper'),
    borderWidth: series.style === 'guide' ? 1.25 : 2,
    borderDash: DASHES[series.dash % DASHES.length],
    pointStyle: hasMarkers ? MARKERS[series.colour % MARKERS.length] : 'line',
    pointRadius: hasMarkers ? 4 : 0,
    pointHitRadius: hasMarkers ? 6 : 0,
  };
}

/**
 * @param {Chart} chart
 * @param {ChartData} data
 */
function drawIntervals(chart, data) {
  const {ctx, scales} = chart;
  const isAcross = data.y.categories.length > 0;
  ctx.save();
  ctx.lineWidth = 1.5;
  data.series.forEach((series, index) => {
    if (!chart.isDatasetVisible(index)) return;
    ctx.strokeStyle = seriesColour(series);
    ctx.beginPath();
    for (const {x, y, low, high} of series.points) {
      if (low === null || high === null) continue;
      ctx.moveTo(
          scales.x.getPixelForValue(isAcross ? low : x),
          scales.y.getPixelForValue(isAcross ? y : low));
      ctx.lineTo(
          scales.x.getPixelForValue(isAcross ? high : x),
          scales.y.getPixelForValue(isAcross ? y : high));
    }
    ctx.stroke();
  });
  ctx.restore();
}

/**
 * @param {ChartData} data
 * @param {PointData} point
 */
function describePoint(data, point) {
  const {unit} = data.y.categories.length > 0 ? data.x : data.y;
  const lines = [point.label, `${axisText(data.x, point.x)}, ${axisText(data.y, point.y)}`];
  if (point.low !== null && point.high !== null) {
    lines.push(`interval ${formatValue(point.low, unit)} to ${formatValue(point.high, unit)}`);
  }
  return lines.filter((line) => line !== '');
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {ChartData} data
 */
function createChart(canvas, data) {
  const points = data.series.flatMap((series) => series.points);
  const ends =
      points.flatMap((point) => [point.low ?? 0, point.high ?? 0]).filter((end) => end > 0);
  const isAcross = data.y.categories.length > 0;
  const x = scaleOptions(data.x, points.map((point) => point.x).concat(isAcross ? ends : []));
  const y = scaleOptions(data.y, points.map((point) => point.y).concat(isAcross ? [] : ends));
  return new Chart(canvas, {
    type: 'scatter',
    data: {datasets: data.series.map(datasetOf)},
    plugins: [{
      id: 'intervals',
      beforeDatasetsDraw: (/** @type {Chart} */ chart) => drawIntervals(chart, data)
    }],
    options: {
      animation: false,
      maintainAspectRatio: false,
      scales: {x, y: {...y, reverse: isAcross, ticks: {...y.ticks, autoSkip: !isAcross}}},
      plugins: {
        legend: {
          labels: {
            color: themeColour('ink'),
            usePointStyle: true,
            boxHeight: 8,
            filter: (/** @type {{text: string}} */ item) => item.text !== '',
          },
        },
        tooltip: {
          displayColors: false,
          callbacks:
              {label: (/** @type {{raw: PointData}} */ item) => describePoint(data, item.raw)},
        },
      },
    },
  });
}

/**
 * Fills a figure, and gives the function that draws it again in a new theme.
 * @param {Element} figure
 */
function showChart(figure) {
  const data = /** @type {ChartData} */ (takeData(figure.getElementsByTagName('script')[0]));
  const frame = addElement(figure, 'div');
  const rows = data.y.categories.length;
  frame.style.height = `${rows > 0 ? 100 + 20 * rows : 340}px`;
  const canvas = addElement(frame, 'canvas', {ariaLabel: data.title});
  let chart = createChart(canvas, data);
  return () => {
    chart.destroy();
    chart = createChart(canvas, data);
  };
}
