// The page of one run.

function drawFacts() {
  const facts = [
    [commas(data.instructions), `instructions, in ${counted(data.workgroups, 'workgroup')} of ${counted(data.waves, 'wave')}`],
    [`${data.occupancy} a unit`, `occupancy, limited by ${data.occupancyLimit}`],
  ];
  if (data.profile) {
    const [limit, evidence] = data.profile.bound.split(': ');
    facts.unshift([`${commas(data.profile.cycles)} cycles`, `${d3.format('.3s')(data.profile.seconds)}s`],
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
  drawLegend('#causes', shares.map(share => [share[0], label(share)]));
}

/** Where to look first: the findings, and the lines that stall most. */
function drawPointers() {
  const hottest = data.lines.filter(line => line.stalls).sort((a, b) => stallOf(b) - stallOf(a)).slice(0, 3);
  const pointers = [
    ...data.findings.filter((finding, index) => index < 3 || !finding.line).map(finding => [finding.line, findingText(finding)]),
    ...hottest.map(line => [line.line, `${line.text.trim()} stalls for ${percent(stallOf(line) / data.profile.waveCycles)} of wave time`]),
  ];
  each(d3.select('#pointers ul'), 'li', pointers).each(function([number, text]) {
    if (number) appendLink(d3.select(this), number, `line ${number}: `);
    d3.select(this).append('span').text(text);
  });
  startAt(pointers[0]?.[0]);
}

setHeading(`${data.kernel} on ${data.config}`, data.verdict, data.file);
drawFacts();
drawListing();
drawPointers();
drawList('#notes', data.notes.map(note => note.line ? `line ${note.line}: ${note.text}` : note.text));
drawList('#left-out', data.leftOut);
if (data.profile) {
  const stalls = d3.entries(data.profile.stalls).sort((a, b) => b.value - a.value);
  const colourOf = causeColours(stalls.map(stall => stall.key));
  drawShares(stalls, colourOf);
  d3.select('#timeline').property('hidden', false);
  new Timeline(colourOf);
}
