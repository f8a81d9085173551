// The page of one run.

function drawFacts() {
  const facts = [
    [commas(data.instructions), `instructions, in ${counted(data.workgroups, 'workgroup')} of ${counted(data.waves, 'wave')}`],
    [`${data.occupancy} a unit`, `occupancy, limited by ${data.occupancyLimit}`],
  ];
  if (data.profile) {
    const [limit, evidence] = data.profile.bound.split(': ');
    facts.unshift([`${commas(data.profile.cycles)} cycles`, `${(1e6 * data.profile.seconds).toFixed(2)} us${data.launch && `, with ${data.launch}`}`],
        [`bound by ${limit}`, evidence]);
  }
  const tiles = each(d3.select('#facts'), 'div', facts);
  tiles.append('b').text(fact => fact[0]);
  tiles.append('span').text(fact => fact[1]);
}

function drawShares(stalls, colourOf) {
  const all = data.profile.waveCycles;
  const shares = [[WORKING_COLOUR, 'working', 1 - d3.sum(stalls, stall => stall.value) / all],
    ...stalls.map(({key, value}) => [colourOf(key), key, value / all])];
  const label = ([, name, share]) => `${name} ${percent(share)}`;
  each(d3.select('#shares').property('hidden', false), 'div', shares)
      .style({background: share => share[0], flex: share => share[2]}).call(explainOnHover, label);
  drawLegend('#stall-legend', shares.map(share => [share[0], label(share)]));
}

/** Lists the lines that stall most, and returns them. */
function drawPointers() {
  const hottest = data.lines.filter(line => line.stalls).sort((a, b) => stallOf(b) - stallOf(a)).slice(0, 3);
  each(d3.select('#pointers ul'), 'li', hottest).each(function(line) {
    const item = d3.select(this);
    appendLink(item, line.line, `line ${line.line}: `);
    item.append('span').text(`${line.text.trim()} stalls for ${percent(stallOf(line) / data.profile.waveCycles)} of wave time`);
    if (line.behind) appendLink(item, line.behind, `, behind ${quoteLine(line.behind)}`);
  });
  return hottest;
}

setHeading(`${data.kernel} on ${data.config}`, data.verdict, data.file);
d3.select('#summary').text(data.summary);
d3.select('#figures').property('hidden', !data.figures).select('pre').text(data.figures);
drawCauses();
drawFacts();
drawListing();
const firstLine = drawPointers()[0]?.line;
drawList('#notes', data.notes.map(note => note.line ? `line ${note.line}: ${note.text}` : note.text));
drawList('#left-out', data.leftOut);
let timeline;
if (data.profile) {
  const stalls = d3.entries(data.profile.stalls).sort((a, b) => b.value - a.value);
  const colourOf = causeColours(stalls.map(stall => stall.key));
  drawShares(stalls, colourOf);
  d3.select('#timeline').property('hidden', false);
  timeline = new Timeline(colourOf);
}
const arrive = () => followAddress(data.causes[0]?.statements[0].line || firstLine);
d3.select(window).on('hashchange', arrive);
arrive();
