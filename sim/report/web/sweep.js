// The page of a sweep.

const MOST_CURVES = 10;
const MOST_ROWS = 2000;

const leftOut = [];

function firstOf(items, most, noun, remedy) {
  if (items.length > most) leftOut.push(`${counted(items.length - most, noun)}: ${remedy}.`);
  return items.slice(0, most);
}

function drawRecommendations() {
  const sentences = data.conclusions.split('\n').filter(sentence => sentence);
  each(d3.select('#recommendations').property('hidden', sentences.length === 0), 'p', sentences)
      .text(sentence => sentence).style('font-weight', sentence => /^(\*|Fastest|error)/.test(sentence) ? 600 : null);
}

function verdictText(point) {
  if (point.message) return `${point.verdict}: ${point.message}`;
  if (point.unchecked) return `${point.verdict}, but not fully checked: ${point.unchecked}`;
  return point.warnings ? `${point.verdict}, with warnings` : point.verdict;
}

function drawTable() {
  const known = (field, format) => point => point[field] === null ? '' : format(point[field]);
  const shareOf = causes => point =>
    point.cycles === null ? '' : percent(d3.sum(causes, cause => point[`stall_${cause}`]) / point.wave_cycles);
  const columns = [
    ...data.axes.map(({name}) => [name, point => valueText(name, point[name])]),
    ['cycles', known('cycles', commas)],
    ['speed-up', known('speedup', value => `${value.toFixed(2)}x`)],
    ...('baseline_file' in data.points[0] ? [
      ['baseline', known('baseline_cycles', commas)],
      ['change', known('change_percent', value => d3.format('+.1%')(value / 100))],
      ['was', point => point.baseline_verdict]] : []),
    ...data.stall_causes.slice(0, 3).map(cause => [cause, shareOf([cause])]),
    ['other', shareOf(data.stall_causes.slice(3))],
    ['on-chip', known('on_chip_bytes', size)],
    ['occupancy', known('occupancy', commas)],
    ...(data.per_workgroup ? [['workgroups', known('workgroups', commas)]] : []),
    ['verdict', verdictText],
  ];
  each(d3.select('thead tr'), 'th', columns).text(column => column[0]);
  const rows = each(d3.select('tbody'), 'tr', firstOf(data.points, MOST_ROWS, 'row', '--format csv lists them'))
      .classed({recommended: point => point.recommended, faulty: point => point.verdict !== 'clean' || point.fails_gate});
  each(rows, 'td', point => columns.map(column => column[1](point))).text(text => text);
}

/** Fills a menu, and returns a function that gives the index of its choice. */
function makeMenu(selector, texts, chosen) {
  const menu = d3.select(selector).property('hidden', texts.length < 2).on('change', drawCharts);
  each(menu, 'option', texts).text(text => text).property('selected', (_, index) => index === chosen);
  return () => menu.property('selectedIndex');
}

const series = d3.nest().key(point => point.series).entries(data.points);
const curves = data.depth ? firstOf(series, MOST_CURVES, 'curve', 'the stalls and the heat map have them') : [];
const depthIndex = Math.max(0, leadingAxes.indexOf(data.depth));
const chosenSeries = makeMenu('#stacks select', series.map(one => one.key), 0);
const chosenAcross = makeMenu('#across', leadingAxes, depthIndex);
const chosenDown = makeMenu('#down', leadingAxes, depthIndex === 0 ? 1 : 0);

function drawCharts() {
  if (data.depth) drawCurves(curves);
  drawStacks(series[chosenSeries()].values.slice().sort((a, b) => data.depth ? a[data.depth] - b[data.depth] : 0));
  if (leadingAxes.length > 1) drawHeatMap(leadingAxes[chosenAcross()], leadingAxes[chosenDown()]);
}

const distinct = field => valuesOf(field);
const summary = (field, noun) => distinct(field).length === 1 ? distinct(field)[0] : counted(distinct(field).length, noun);
const subject = distinct('kernel').length > 0 ? summary('kernel', 'kernel') : summary('file', 'file');
setHeading(`Sweep of ${subject}${distinct('config').length > 0 ? ` on ${summary('config', 'chip')}` : ''}`, data.outcome,
    `${counted(data.points.length, 'point')} of ${summary('file', 'file')}`);
d3.select('#curves').property('hidden', !data.depth);
d3.select('#heat-map').property('hidden', leadingAxes.length < 2);
d3.select(window).on('resize', drawCharts);
drawRecommendations();
drawTable();
drawList('#notes', [
  ...firstOf(data.warnings, 20, 'warning', '--format json lists them')
      .map(warning => `warning: ${warning}`),
  ...firstOf(data.notes, 20, 'note', '--format json lists them')]);
drawList('#left-out', leftOut);
drawCharts();
