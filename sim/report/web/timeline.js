// One workgroup at a time: for each wave its stalls, its transfers in flight and its counters.

const GUTTER = 130;
const FLIGHT_COLOURS = ['#3b82f6', '#93c5fd', '#1e40af', '#67c6d9'];

/** Rows, from the top. Each item has a begin, an end, and a place in its row from 0 to 1. */
function tracksOf(workgroup, colourOf) {
  const {waves, names, stalls, flights, counts} = data.timeline;
  const flightColour = d3.scale.ordinal().range(FLIGHT_COLOURS);
  const during = (begin, end) => `${counted(end - begin, 'cycle')} from ${commas(begin)}`;
  const tracks = [];
  const flightAt = new Map();
  const add = (label, height, items, gap = 2) => {
    const above = tracks.at(-1);
    const track = {label, height, items, top: above ? above.top + above.height + gap : 2};
    for (const item of items) item.track = track;
    tracks.push(track);
  };

  const own = waves.filter(([wave]) => Math.floor(wave / data.waves) === workgroup);
  for (const [wave, begin, end] of own.sort((a, b) => a[0] - b[0])) {
    const life = {begin, end, y: 0, height: 1, colour: WORKING_COLOUR, text: () => `working; the wave lives ${during(begin, end)}`};
    add(`wave ${wave % data.waves}`, 20, [life, ...stalls.filter(item => item[2] === wave).map(
        ([time, length, , line, name, ...awaited]) => ({
          begin: time, end: time + length, y: 0, height: 1, colour: colourOf(names[name]), line,
          awaited: () => flightAt.get(String(awaited)),
          text: () => `stall: ${names[name]}, ${during(time, time + length)}\n${quoteLine(line)}`,
        }))], 10);

    const issued = flights.filter(item => item[2] === wave);
    const lanes = d3.max(issued, item => item[4]) + 1;
    if (issued.length > 0) {
      add('   in flight', Math.max(14, Math.min(lanes * 7, 56)), issued.map(([time, length, , line, lane, bytes]) => {
        const flight = {
          begin: time, end: time + length, y: lane / lanes, height: 0.85 / lanes, colour: flightColour(line), line,
          text: () => `${size(bytes)} in flight, ${during(time, time + length)}\n${quoteLine(line)}`,
        };
        flightAt.set(String([wave, lane, flight.end]), flight);
        return flight;
      }));
    }

    for (const {key, values} of d3.nest().key(item => names[item[2]]).entries(counts.filter(item => item[1] === wave))) {
      const peak = d3.max(values, item => item[3]);
      add(`   ${key}, 0 to ${peak}`, 14, values.map(([time, , , value], index) => ({
        begin: time, end: values[index + 1]?.[0] ?? end, y: 1 - value / peak, height: value / peak,
        colour: '#aab4c3', isLevel: true, text: () => `${key} = ${value} from cycle ${commas(time)}`,
      })));
    }
  }
  return tracks;
}

class Timeline {
  constructor(colourOf) {
    this.canvas = d3.select('#tracks canvas');
    this.x = d3.scale.linear();
    this.zoom = d3.behavior.zoom().on('zoom', () => this.draw());
    // A plain wheel goes on scrolling the page.
    d3.select('#tracks').on('wheel', () => d3.event.ctrlKey || d3.event.stopPropagation(), true);
    this.canvas.call(this.zoom)
        .on('mousemove', () => this.hover(this.itemUnderMouse()))
        .on('mouseleave', () => this.hover(undefined))
        .on('click', () => d3.event.defaultPrevented || chooseLine(this.itemUnderMouse()?.line, true));
    d3.select('#zoom-in').on('click', () => this.zoomBy(3));
    d3.select('#zoom-out').on('click', () => this.zoomBy(1 / 3));
    d3.select('#zoom-all').on('click', () => this.zoomBy(0));

    const menu = d3.select('#workgroup');
    const show = () => this.show(tracksOf(menu.property('selectedIndex'), colourOf));
    each(menu, 'option', d3.range(data.timeline.waves.length / data.waves)).text(number => `workgroup ${number}`);
    menu.on('change', show);
    d3.select(window).on('resize', () => this.show(this.tracks));
    show();
  }

  show(tracks) {
    this.tracks = tracks;
    this.width = document.getElementById('tracks').clientWidth;
    this.height = tracks.at(-1).top + tracks.at(-1).height + 2;
    this.canvas.attr({width: this.width * devicePixelRatio, height: this.height * devicePixelRatio})
        .style({width: `${this.width}px`, height: `${this.height}px`});
    const begin = d3.min(tracks, track => track.items[0].begin);
    const end = d3.max(tracks, track => d3.max(track.items, item => item.end));
    this.x.domain([begin, Math.max(begin + 1, Math.min(end, data.timeline.cut ?? end))]).range([GUTTER, this.width]);
    const fewestCycles = 20;
    this.zoom.x(this.x).scaleExtent([1, Math.max(1, (this.x.domain()[1] - begin) / fewestCycles)]);
    // A long run starts zoomed in, so that its first stalls can be told apart.
    const legibleStalls = 80;
    const legibleEnd = tracks[0].items[legibleStalls]?.end;
    if (legibleEnd) this.zoom.scale(Math.max(1, (this.x.domain()[1] - begin) / (legibleEnd - begin))).translate([this.width, 0]);
    this.draw();
  }

  zoomBy(factor) {
    const [least, most] = this.zoom.scaleExtent();
    const scale = Math.max(least, Math.min(this.zoom.scale() * factor, most));
    const middle = (GUTTER + this.width) / 2;
    const shift = middle - (middle - this.zoom.translate()[0]) * scale / this.zoom.scale();
    this.zoom.scale(scale).translate([shift, 0]);
    this.draw();
  }

  itemUnderMouse() {
    const [x, y] = d3.mouse(this.canvas.node());
    const time = this.x.invert(x);
    const track = this.tracks.find(({top, height}) => y >= top && y < top + height);
    if (!track || x < GUTTER) return undefined;
    const place = (y - track.top) / track.height;
    return track.items.findLast(item => item.begin <= time && time < item.end &&
        (item.isLevel || (item.y <= place && place <= item.y + item.height)));
  }

  hover(item) {
    const awaited = item?.awaited?.();
    showTooltip(item ? item.text() + (awaited ? `\nwaited for ${quoteLine(awaited.line)}` : '') : '');
    if (item === this.hovered) return;
    this.hovered = item;
    this.draw();
  }

  boxOf(item) {
    const left = Math.max(this.x(item.begin), GUTTER - 2);
    const {top, height} = item.track;
    return [left, top + item.y * height, Math.min(this.x(item.end), this.width + 2) - left, item.height * height];
  }

  draw() {
    const stretch = 1 - this.zoom.scale();
    this.zoom.translate([Math.min(GUTTER * stretch, Math.max(this.zoom.translate()[0], this.width * stretch)), 0]);
    d3.select('#ruler g').call(d3.svg.axis().scale(this.x).orient('top').tickSize(4));

    const pen = this.canvas.node().getContext('2d');
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    const [from, to] = this.x.domain();
    for (const track of this.tracks) {
      for (const item of track.items) {
        if (item.end <= from || item.begin >= to) continue;
        pen.fillStyle = item.colour;
        pen.fillRect(...this.boxOf(item));
      }
    }
    for (const item of [this.hovered, this.hovered?.awaited?.()]) {
      if (item?.line && item.end > from) pen.strokeRect(...this.boxOf(item));
    }
    pen.clearRect(0, 0, GUTTER, this.height);
    pen.textBaseline = 'middle';
    for (const {label, top, height} of this.tracks) {
      const isWave = label.startsWith('wave');
      pen.font = `${isWave ? 'bold 12' : '11'}px system-ui, sans-serif`;
      pen.fillStyle = isWave ? '#1c2430' : '#667085';
      pen.fillText(label, 0, top + height / 2, GUTTER - 6);
    }
  }
}
