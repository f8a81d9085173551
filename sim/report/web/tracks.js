// One workgroup at a time: for each wave its stalls, its transfers in flight and its counters.

const FLIGHT_COLOURS = ['#3b82f6', '#93c5fd', '#5b5bd6', '#22b8cf', '#0f766e', '#a5b4fc', '#64748b', '#5eead4'];

const flightColour = d3.scale.ordinal().range(FLIGHT_COLOURS);
const during = (begin, end) => `${counted(end - begin, 'cycle')} from ${commas(begin)}`;

/** A wave's trips, each from one issue of the line that it repeats most to the next. */
function tripsOf([wave, , end]) {
  const own = items => items.filter(item => item[2] === wave);
  const issues = own(data.timeline.flights).length > 2 ? own(data.timeline.flights) : own(data.timeline.stalls);
  const byLine = d3.nest().key(item => item[3]).entries(issues.sort((a, b) => a[0] - b[0]));
  const most = d3.max(byLine, group => group.values.length);
  const starts = most > 1 ? byLine.find(group => group.values.length === most).values : [];
  return starts.map(([time, , , line], index) => ({
    begin: time, end: starts[index + 1]?.[0] ?? end, y: 0, height: 1, colour: index % 2 ? '#aab4c355' : '#aab4c3aa', label: index + 1,
    text: () => `trip ${index + 1}, counted by line ${line}, ${during(time, starts[index + 1]?.[0] ?? end)}`,
  }));
}

/** Rows, from the top. Each item has a begin, an end, and a place in its row from 0 to 1. */
function tracksOf(workgroup, colourOf) {
  const {waves, names, stalls, flights, counts} = data.timeline;
  const tracks = [];
  const flightAt = new Map();
  const add = (label, height, items, gap = 2) => {
    const above = tracks.at(-1);
    const track = {label, height, items, top: above ? above.top + above.height + gap : 2};
    for (const item of items) item.track = track;
    tracks.push(track);
  };

  const own = waves.filter(([wave]) => Math.floor(wave / data.waves) === workgroup);
  const trips = tripsOf(own.sort((a, b) => a[0] - b[0])[0]);
  if (trips.length > 0) add('loop trips', 14, trips);
  for (const [wave, begin, end] of own) {
    const life = {begin, end, y: 0, height: 1, colour: WORKING_COLOUR, text: () => `working; the wave lives ${during(begin, end)}`};
    add(`wave ${wave % data.waves}`, 20, [life, ...stalls.filter(item => item[2] === wave).map(
        ([time, length, , line, name, ...awaited]) => ({
          begin: time, end: time + length, y: 0, height: 1, colour: colourOf(names[name]), line, isStall: true,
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
