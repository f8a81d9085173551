// The input, line by line, with its stalls as heat and its findings in place.

const lineAt = new Map(data.lines.map(line => [line.line, line]));
const stallOf = line => d3.sum(d3.values(line.stalls));
const quoteLine = number => `line ${number}: ${lineAt.get(number)?.text.trim().replace(/\s+/g, ' ') ?? ''}`;

function prepareLines() {
  for (const line of data.lines) Object.assign(line, {guardedBy: [], remarks: [], citedBy: []});
  for (const line of data.lines) {
    for (const number of line.guards ?? []) lineAt.get(number)?.guardedBy.push(line.line);
  }
  const causes = data.causes.map(cause => cause.statements);
  const isCause = finding => causes.some(cause => cause[0].line === finding[0].line && finding[0].text.startsWith(cause[0].text.split(' [')[0]));
  for (const statements of [...causes, ...data.findings.filter(finding => !isCause(finding))]) {
    const [{line}, ...notes] = statements;
    lineAt.get(line)?.remarks.push(statements.map(statement => ({...statement, quote: ''})));
    for (const note of notes.filter(note => note.line !== line)) lineAt.get(note.line)?.citedBy.push(line);
  }
}

/** Marks a line, those that it is linked with, and its source. */
function chooseLine(number) {
  const line = lineAt.get(number);
  if (!line) return;
  const linked = new Set([...line.guards ?? [], ...line.guardedBy]);
  d3.selectAll('#lines .row').classed({chosen: row => row === line, linked: row => linked.has(row.line)});
  const source = d3.selectAll('#source .row').classed('chosen', row => row.place === line.source).filter('.chosen').node();
  source?.parentNode.scrollTo(0, source.offsetTop - source.parentNode.clientHeight / 2);
}

function revealLine(number) {
  if (!lineAt.has(number)) return;
  if (!document.getElementById(`L${number}`)) drawLines(d3.select('#every-line').property('checked', true));
  chooseLine(number);
  document.getElementById(`L${number}`).scrollIntoView({block: 'center'});
}

/** Goes to the line that the address names or, with none, to `first` within the listing. */
function followAddress(first) {
  const named = Number(location.hash.slice('#L'.length));
  revealLine(named || first);
  if (!named) scrollTo(0, 0);
}

function appendLinks(cell, words, numbers) {
  const most = 8;
  if (!numbers?.length) return;
  const chip = cell.append('span').attr('class', 'chip').text(words);
  for (const number of numbers.slice(0, most)) appendLink(chip, number, ` ${number}`);
  if (numbers.length > most) chip.append('span').text(` and ${numbers.length - most} more`);
}

function drawLine(block, line, heat) {
  const row = block.append('div').datum(line).attr({id: `L${line.line}`, class: 'row'})
      .on('click', () => chooseLine(line.line));
  row.append('span').text(line.line);
  row.append('span').text(line.hits ? commas(line.hits) : '');
  const stall = row.append('span').attr('class', 'stall');
  if (line.stalls) {
    const causes = d3.entries(line.stalls).sort((a, b) => b.value - a.value);
    stall.append('button').text(commas(stallOf(line))).on('click', () => timeline.showStallsOf(line.line));
    stall.style('background', heat(stallOf(line)))
        .call(explainOnHover, () => causes.map(({key, value}) =>
          `${key}: ${commas(value)} cycles, ${percent(value / data.profile.waveCycles)} of wave time`).join('\n'));
  }
  const text = row.append('span').attr('class', 'text').text(line.text);
  appendLinks(text, 'guards', line.guards);
  appendLinks(text, 'awaited at', line.guardedBy);
  appendLinks(text, 'waited for', line.behind && [line.behind]);
  appendLinks(text, 'part of the finding at', [...new Set(line.citedBy)]);
  if (line.advice) text.append('span').attr('class', 'chip advice').text(`could be ${line.advice}`);
  if (line.origin) text.append('span').attr('class', 'origin').text(line.origin);
  for (const statements of line.remarks) {
    drawStatements(block.append('div').attr('class', `finding ${statements[0].level}`), statements);
  }
}

function heatScale(most) {
  const strength = d3.scale.sqrt().domain([0, most || 1]);
  return cycles => `rgba(244, 118, 79, ${strength(cycles)})`;
}

function drawSource() {
  const pane = d3.select('#source').property('hidden', data.sources.length === 0);
  const heat = heatScale(d3.max(data.sources, line => line.stall));
  data.sources.forEach((line, index) => {
    if (line.file !== data.sources[index - 1]?.file) pane.append('div').attr('class', 'file').text(line.file);
    const row = pane.append('div').datum(line).attr('class', 'row');
    const compiled = data.lines.filter(one => one.source === line.place).sort((a, b) => stallOf(b) - stallOf(a));
    const number = row.append('span');
    compiled.length > 0 ? appendLink(number, compiled[0].line, line.line) : number.text(line.line);
    row.append('span').attr('class', 'stall').text(line.stall ? commas(line.stall) : '').style('background', heat(line.stall));
    row.append('span').attr('class', 'text').text(line.text);
  });
}

function drawLines(box) {
  const everyLine = box.property('checked');
  // The browser lays out only the blocks that are in view.
  const linesPerBlock = 200;
  const heat = heatScale(d3.max(data.lines, stallOf));
  const shown = data.lines.filter(line => everyLine || line.hits || line.stalls || line.remarks.length || line.citedBy.length);
  const parent = d3.select('#lines').text('');
  let block;
  shown.forEach((line, index) => {
    if (index % linesPerBlock === 0) {
      block = parent.append('div').attr('class', 'block')
          .style('contain-intrinsic-height', `auto ${20 * Math.min(linesPerBlock, shown.length - index)}px`);
    }
    const skipped = line.line - (shown[index - 1]?.line ?? 0) - 1;
    if (skipped > (everyLine ? 0 : 8)) block.append('div').attr('class', 'gap').text(`${counted(skipped, 'line')} not shown`);
    drawLine(block, line, heat);
  });
}

function drawListing() {
  // A trace reads best whole; most of a compiler's output is directives.
  const isShort = data.lines.length < 200;
  prepareLines();
  const box = d3.select('#every-line').property('checked', isShort || !data.profile)
      .on('change', () => drawLines(box));
  drawLines(box);
  drawSource();
}
