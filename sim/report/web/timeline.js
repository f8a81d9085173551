// Draws the tracks of one workgroup, and lets the mouse and the keyboard move through them.

const GUTTER = 130;
const FEWEST_CYCLES = 20;
const DOUBLE_CLICK_MS = 300;

class Timeline {
  constructor(colourOf) {
    this.canvas = d3.select('#tracks canvas');
    this.x = d3.scale.linear();
    this.listenToMouse();
    this.canvas.on('keydown', () => this.press(d3.event));
    d3.select('#zoom-in').on('click', () => this.zoomBy(3));
    d3.select('#zoom-out').on('click', () => this.zoomBy(1 / 3));
    d3.select('#zoom-all').on('click', () => this.view(...this.whole));
    d3.select(window).on('resize', () => this.draw()).on('themechange', () => this.draw());

    const menu = d3.select('#workgroup');
    const show = () => this.show(tracksOf(menu.property('selectedIndex'), colourOf));
    each(menu, 'option', d3.range(data.timeline.waves.length / data.waves)).text(number => `workgroup ${number}`);
    menu.on('change', show);
    show();
    drawLegend('#copy-legend', flightColour.domain().slice(0, FLIGHT_COLOURS.length)
        .map(line => [flightColour(line), quoteLine(line).slice(0, 60)]));
  }

  listenToMouse() {
    const timeUnderMouse = () => this.x.invert(d3.mouse(this.canvas.node())[0]);
    let grip;
    let click;
    this.canvas
        .on('pointerdown', () => grip = {time: timeUnderMouse(), x: d3.event.clientX, hasMoved: false})
        .on('mousemove', () => {
          if (!grip || d3.event.buttons === 0) return this.hover(this.itemUnderMouse());
          grip.hasMoved ||= Math.abs(d3.event.clientX - grip.x) > 3;
          if (grip.hasMoved) this.panBy(grip.time - timeUnderMouse());
        })
        .on('mouseleave', () => this.hover(undefined))
        // A click moves the page, so it waits to see whether it is half of a double click.
        .on('click', () => {
          const line = this.itemUnderMouse()?.line;
          clearTimeout(click);
          if (line && !grip?.hasMoved) click = setTimeout(() => this.goTo(line), DOUBLE_CLICK_MS);
        })
        .on('dblclick', () => {
          clearTimeout(click);
          this.zoomBy(3, timeUnderMouse());
        })
        .on('wheel', () => {
          if (!d3.event.ctrlKey) return;  // a plain wheel goes on scrolling the page
          d3.event.preventDefault();
          this.zoomBy(2 ** (-d3.event.deltaY / 300), timeUnderMouse());
        });
  }

  press(event) {
    const [from, to] = this.x.domain();
    const action = {
      'ArrowLeft': () => this.panBy((from - to) / 4),
      'ArrowRight': () => this.panBy((to - from) / 4),
      '+': () => this.zoomBy(2),
      '=': () => this.zoomBy(2),
      '-': () => this.zoomBy(1 / 2),
      'ArrowUp': () => this.moveRow(-1),
      'ArrowDown': () => this.moveRow(1),
      'n': () => this.moveItem(1),
      'p': () => this.moveItem(-1),
      'Enter': () => this.cursor?.line && this.goTo(this.cursor.line),
    }[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  goTo(line) {
    location.hash = `#L${line}`;
    revealLine(line);
  }

  show(tracks) {
    this.tracks = tracks;
    this.cursor = undefined;
    const begin = d3.min(tracks, track => track.items[0].begin);
    const end = d3.max(tracks, track => d3.max(track.items, item => item.end));
    this.whole = [begin, Math.max(begin + 1, Math.min(end, data.timeline.cut ?? end))];
    // A long run starts zoomed in, so that its first stalls can be told apart.
    const legibleStalls = 80;
    this.view(begin, tracks.find(track => track.label.startsWith('wave')).items[legibleStalls]?.end ?? end);
  }

  view(from, to) {
    const [first, last] = this.whole;
    const length = Math.min(Math.max(to - from, FEWEST_CYCLES), last - first);
    const start = Math.max(first, Math.min(from, last - length));
    this.x.domain([start, start + length]);
    this.draw();
  }

  panBy(cycles) {
    this.view(...this.x.domain().map(time => time + cycles));
  }

  zoomBy(factor, about = d3.mean(this.x.domain())) {
    this.view(...this.x.domain().map(time => about + (time - about) / factor));
  }

  moveRow(step) {
    const row = this.cursor ? this.tracks.indexOf(this.cursor.track) + step : 0;
    const {items} = this.tracks[Math.max(0, Math.min(row, this.tracks.length - 1))];
    const time = Math.max(this.cursor?.begin ?? 0, this.x.domain()[0]);
    this.read(items.findLast(item => item.begin <= time) ?? items[0]);
  }

  moveItem(step) {
    if (!this.cursor) return this.moveRow(0);
    const {items} = this.cursor.track;
    this.read(items[items.indexOf(this.cursor) + step] ?? this.cursor);
  }

  /** Puts the cursor on an item, brings it into view, and says what it is. */
  read(item) {
    this.cursor = item;
    d3.select('#readout').text(`${item.track.label.trim()}: ${this.textOf(item)}`);
    const [from, to] = this.x.domain();
    this.panBy(item.end <= from || item.begin >= to ? item.begin - (from + to) / 2 : 0);
    const pane = this.canvas.node().parentNode;
    pane.scrollTop = Math.max(item.track.top + item.track.height - pane.clientHeight, Math.min(pane.scrollTop, item.track.top));
  }

  showStallsOf(line) {
    this.markedLine = line;
    const stalls = this.tracks.flatMap(track => track.items).filter(item => item.isStall && item.line === line);
    document.getElementById('timeline').scrollIntoView();
    this.canvas.node().focus({preventScroll: true});
    if (stalls.length === 0) return d3.select('#readout').text(`The timeline of this workgroup has no stall of line ${line}.`);
    const longest = stalls.reduce((a, b) => b.end - b.begin > a.end - a.begin ? b : a);
    const margin = 3 * (longest.end - longest.begin);
    this.view(longest.begin - margin, longest.end + margin);
    this.read(longest);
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

  textOf(item) {
    const awaited = item.awaited?.();
    return item.text() + (awaited ? `\nwaited for ${quoteLine(awaited.line)}` : '');
  }

  hover(item) {
    showTooltip(item ? this.textOf(item) : '');
    if (item === this.hovered) return;
    this.hovered = item;
    this.draw();
  }

  boxOf(item) {
    const left = Math.max(this.x(item.begin), GUTTER - 2);
    const {top, height} = item.track;
    return [left, top + item.y * height, Math.min(this.x(item.end), this.x.range()[1] + 2) - left, item.height * height];
  }

  draw() {
    const width = document.getElementById('tracks').clientWidth;
    const height = this.tracks.at(-1).top + this.tracks.at(-1).height + 2;
    this.canvas.attr({width: width * devicePixelRatio, height: height * devicePixelRatio})
        .style({width: `${width}px`, height: `${height}px`});
    this.x.range([GUTTER, width]);
    d3.select('#ruler g').call(d3.svg.axis().scale(this.x).orient('top').tickSize(4));

    const pen = this.canvas.node().getContext('2d');
    const ink = getComputedStyle(document.body).color;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(pen, {strokeStyle: ink, textBaseline: 'middle', font: '11px system-ui, sans-serif'});
    const [from, to] = this.x.domain();
    const marked = new Set([this.cursor, this.hovered?.line && this.hovered, (this.hovered ?? this.cursor)?.awaited?.()]);
    for (const track of this.tracks) {
      for (const item of track.items.filter(({begin, end}) => end > from && begin < to)) {
        const box = this.boxOf(item);
        pen.fillStyle = item.colour;
        pen.fillRect(...box);
        if (marked.has(item) || (item.isStall && item.line === this.markedLine)) pen.strokeRect(...box);
        pen.fillStyle = ink;
        if (item.label && box[2] > 24) pen.fillText(item.label, box[0] + 4, box[1] + box[3] / 2 + 1);
      }
    }
    pen.clearRect(0, 0, GUTTER, height);
    for (const {label, top, height} of this.tracks) {
      pen.font = `${label.startsWith('wave') ? 'bold 12' : '11'}px system-ui, sans-serif`;
      pen.fillText(label, 0, top + height / 2, GUTTER - 6);
    }
  }
}
