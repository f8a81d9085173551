// The charts of a sweep. `data` is what --format json prints.

const MARGIN = {top: 22, right: 16, bottom: 40, left: 64};
const CHART_HEIGHT = 320;

const leadingAxes = data.axes.filter(axis => !axis.follows).map(axis => axis.name);
const isNumeric = name => data.axes.some(axis => axis.name === name && axis.numeric);

// A full grid grows and shrinks with occupancy, so its cycles alone do not compare.
const cyclesOf = point => data.per_workgroup ? point.cycles / point.workgroups : point.cycles;
const timeOf = point => data.per_workgroup ? point.seconds / point.workgroups : point.seconds;
const CYCLES = data.per_workgroup ? 'cycles for each workgroup' : 'cycles';

const valueText = (name, value) => /\.size$|^shared$/.test(name) && isNumeric(name) ? size(value) : String(value ?? '');
const nameOf = point => data.axes.map(({name}) => `${name}=${valueText(name, point[name])}`).join(', ') || point.file;
const describe = point => `${nameOf(point)}\n` + (point.cycles === null ? point.verdict :
  `${commas(point.cycles)} cycles, occupancy ${point.occupancy}, ${point.verdict}\n${point.bound}`);

function valuesOf(name, points = data.points) {
  const values = [...new Set(points.map(point => point[name]))].filter(value => value !== null);
  return isNumeric(name) ? values.sort(d3.ascending) : values;
}

/** Empties a chart, and returns it with the extents of its plot. */
function clearChart(section, height, margin = MARGIN) {
  const svg = d3.select(`${section} svg`).text('').attr('height', height);
  const {width} = svg.node().getBoundingClientRect();
  return {svg, across: [margin.left, width - margin.right], up: [height - margin.bottom, margin.top]};
}

const LETTER_WIDTH = 7;

/** An axis of categories. Numbers are thinned out to fit, and names are slanted. */
function drawCategories({svg, across, up}, x, title, textOf) {
  const longest = LETTER_WIDTH * d3.max(x.domain(), value => textOf(value).length);
  const room = (across[1] - across[0]) / x.domain().length;
  const slants = longest + 12 > room && longest > 8 * LETTER_WIDTH;
  const every = Math.ceil((slants ? 16 : longest + 12) / room);
  const axis = svg.append('g').attr({class: 'axis', transform: `translate(0,${up[0]})`}).call(
      d3.svg.axis().scale(x).tickValues(x.domain().filter((_, index) => index % every === 0)).tickFormat(textOf));
  if (slants) {
    const angle = Math.max(30, Math.acos(Math.min(1, (across[0] + room / 2 - 8) / longest)) * 180 / Math.PI);
    axis.selectAll('text').attr('transform', `rotate(${-angle},0,12)`).style('text-anchor', 'end');
  }
  const bottom = up[0] + (axis.node().getBBox().height || 20) + 16;
  svg.attr('height', bottom + 4).append('text').attr({class: 'label', x: d3.mean(across), y: bottom, 'text-anchor': 'middle'}).text(title);
}

function drawCycleAxis({svg, across, up}, points) {
  const y = d3.scale.linear().domain([0, d3.max(points, cyclesOf) ?? 1]).nice().range(up);
  svg.append('g').attr({class: 'axis', transform: `translate(${across[0]},0)`}).call(
      d3.svg.axis().scale(y).orient('left').ticks(6).tickSize(across[0] - across[1]).tickFormat(d3.format('s')).tickPadding(8));
  svg.append('text').attr({class: 'label', y: 10}).text(CYCLES);
  return y;
}

function drawCurves(series) {
  const chart = clearChart('#curves', CHART_HEIGHT);
  const depthOf = point => point[data.depth];
  const x = d3.scale.ordinal().domain(valuesOf(data.depth)).rangePoints(chart.across, 1);
  const y = drawCycleAxis(chart, series.flatMap(one => one.values));
  drawCategories(chart, x, data.depth, value => valueText(data.depth, value));
  const colourOf = d3.scale.category10();
  const at = point => [x(depthOf(point)), point.cycles === null ? chart.up[1] : y(cyclesOf(point))];
  const rings = [];
  for (const {key, values} of series) {
    const colour = colourOf(key);
    const points = values.filter(point => point.cycles !== null).sort((a, b) => depthOf(a) - depthOf(b));
    chart.svg.append('path').attr({class: 'curve', stroke: colour, d: d3.svg.line()(points.map(at))});
    for (const point of points.filter(one => one.recommended)) {
      // Knees that coincide are drawn round one another.
      const earlier = rings.filter(ring => Math.hypot(ring[0] - at(point)[0], ring[1] - at(point)[1]) < 20).length;
      rings.push(at(point));
      const knee = chart.svg.append('g').attr({class: 'knee', transform: `translate(${at(point)})`});
      knee.append('circle').attr({r: 9 + 4 * earlier, stroke: colour});
      knee.append('text').attr({x: 14 + 18 * earlier, y: 26, 'text-anchor': 'middle', fill: colour}).text(valueText(data.depth, depthOf(point)));
    }
    const isClean = point => point.verdict === 'clean';
    each(chart.svg, 'path', values.filter(point => point.verdict !== 'does not fit' && depthOf(point) !== null)).attr({
      class: point => isClean(point) ? 'dot' : 'cross',
      d: d3.svg.symbol().type(point => isClean(point) ? 'circle' : 'cross').size(point => isClean(point) ? 50 : 110),
      fill: point => isClean(point) ? colour : 'var(--bad)',
      transform: point => `translate(${at(point)}) rotate(45)`,
    }).call(explainOnHover, describe);
  }
  d3.select('#curves h2').text(`Cycles against ${data.depth}`);
  drawLegend('#curves .legend', series.filter(one => one.key).map(one => [colourOf(one.key), one.key]));
}

function drawStacks(points) {
  const chart = clearChart('#stacks', CHART_HEIGHT);
  const x = d3.scale.ordinal().domain(d3.range(points.length)).rangeBands(chart.across, 0.25);
  const y = drawCycleAxis(chart, points);
  const labelOf = point => data.depth ? valueText(data.depth, point[data.depth]) :
    leadingAxes.map(name => String(point[name]).split('/').at(-1)).join(', ');
  drawCategories(chart, x, data.depth ?? '', index => labelOf(points[index]));

  const causes = data.stall_causes.filter(cause => points.some(point => point[`stall_${cause}`] > 0));
  const colourOf = causeColours(data.stall_causes);
  points.forEach((point, index) => {
    if (point.cycles === null) return;
    const stalls = causes.map(cause => [colourOf(cause), cause, point[`stall_${cause}`] / point.wave_cycles]).reverse();
    let below = 0;
    for (const [colour, name, share] of [[WORKING_COLOUR, 'working', 1 - d3.sum(stalls, stall => stall[2])], ...stalls]) {
      const top = below + share * cyclesOf(point);
      chart.svg.append('rect').attr({x: x(index), width: x.rangeBand(), y: y(top), height: Math.max(0, y(below) - y(top)), fill: colour})
          .call(explainOnHover, () => `${nameOf(point)}\n${name}: ${percent(share)} of wave time`);
      below = top;
    }
  });
  drawLegend('#stacks .legend', [[WORKING_COLOUR, 'working'], ...causes.map(cause => [colourOf(cause), cause])]);
}

/** For each pair of values, the fastest clean point or, failing that, any. */
function bestOfEachCell(across, down) {
  const rank = point => point.verdict === 'clean' ? timeOf(point) : Infinity;
  const cells = new Map();
  for (const point of data.points) {
    if (point[across] === null || point[down] === null) continue;
    const key = JSON.stringify([point[across], point[down]]);
    if (!cells.has(key) || rank(point) < rank(cells.get(key))) cells.set(key, point);
  }
  return [...cells.values()];
}

function drawHeatMap(across, down) {
  const rows = valuesOf(down);
  const rowHeight = Math.max(4, Math.min(32, 640 / rows.length));
  const margin = {...MARGIN, left: 24 + LETTER_WIDTH * d3.max(rows, value => valueText(down, value).length)};
  const chart = clearChart('#heat-map', rows.length * rowHeight + margin.top + margin.bottom, margin);
  const x = d3.scale.ordinal().domain(valuesOf(across)).rangeBands(chart.across, 0.02, 0);
  const y = d3.scale.ordinal().domain(rows).rangeBands([chart.up[1], chart.up[0]], 0.08, 0);
  drawCategories(chart, x, across, value => valueText(across, value));
  chart.svg.append('text').attr({class: 'label', y: 10}).text(down);
  chart.svg.append('g').attr({class: 'axis', transform: `translate(${margin.left},0)`}).call(d3.svg.axis().scale(y).orient('left')
      .tickValues(rows.filter((_, index) => index % Math.ceil(14 / rowHeight) === 0)).tickFormat(value => valueText(down, value)));

  const cells = bestOfEachCell(across, down);
  const clean = cells.filter(point => point.verdict === 'clean');
  const best = d3.min(clean, timeOf);
  const ratioOf = point => point.verdict === 'clean' ? timeOf(point) / best : null;
  const worst = Math.max(1.5, d3.max(clean, ratioOf) ?? 1);
  const heat = d3.scale.log().domain([1, Math.sqrt(worst), worst]).range(['#d5efdc', '#fde8a8', '#f4764f']);
  const cell = each(chart.svg, 'g', cells).attr({class: 'cell', transform: point => `translate(${x(point[across])},${y(point[down])})`})
      .call(explainOnHover, describe);
  cell.append('rect').attr({
    width: x.rangeBand(), height: y.rangeBand(), rx: 2,
    fill: point => ratioOf(point) ? heat(ratioOf(point)) : '#eef1f5',
    stroke: point => ratioOf(point) && ratioOf(point) <= 1 + data.tolerance ? 'var(--good)' : null,
  });
  const textOf = point => ratioOf(point) ? `${ratioOf(point).toFixed(2)}x` : point.verdict;
  cell.filter(point => rowHeight >= 14 && textOf(point).length * 7 < x.rangeBand()).append('text').text(textOf)
      .attr({x: x.rangeBand() / 2, y: y.rangeBand() / 2 + 4, 'text-anchor': 'middle'});
}
