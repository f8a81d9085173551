// The input, line by line, with its stalls as heat and its findings in place.

const lineAt = new Map(data.lines.map(line => [line.line, line]));
const stallOf = line => d3.sum(d3.values(line.stalls));
const quoteLine = number => `line ${number}: ${lineAt.get(number)?.text.trim().replace(/\s+/g, ' ') ?? ''}`;

function prepareLines() {
  for (const line of data.lines) Object.assign(line, {guardedBy: [], remarks: []});
  for (const line of data.lines) {
    for (const number of line.guards ?? []) lineAt.get(number)?.guardedBy.push(line.line);
  }
  for (const finding of data.findings) {
    lineAt.get(finding.line)?.remarks.push({level: finding.severity, text: findingText(finding)});
    for (const note of finding.notes) {
      const remarks = lineAt.get(note.line)?.remarks ?? [];
      const text = `note: ${note.text}`;
      if (!remarks.some(remark => remark.text === text)) remarks.push({level: 'note', text, about: finding.line});
    }
  }
}

function findingText(finding) {
  const times = finding.count > 1 ? `, ${commas(finding.count)} times` : '';
  return `${finding.severity}: ${finding.text} [${finding.kind}${times}]`;
}

/** Marks a line and those that it is linked with. */
function chooseLine(number, scrolls) {
  const line = lineAt.get(number);
  if (!line) return;
  const linked = new Set([...line.guards ?? [], ...line.guardedBy]);
  d3.selectAll('#lines .row').classed({chosen: row => row === line, linked: row => linked.has(row.line)});
  if (scrolls) document.getElementById(`L${number}`)?.scrollIntoView({block: 'center'});
}

/** Scrolls the listing, but not the page, to a line. */
function startAt(number) {
  chooseLine(number, true);
  scrollTo(0, 0);
}

function appendLink(parent, number, text = number) {
  parent.append('a').attr('href', `#L${number}`).text(text).on('click', () => {
    d3.event.preventDefault();
    d3.event.stopPropagation();
    chooseLine(number, true);
  });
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
      .classed('idle', Boolean(data.profile) && line.hits === 0)
      .on('click', () => chooseLine(line.line, false));
  row.append('span').text(line.line);
  row.append('span').text(line.hits ? commas(line.hits) : '');
  const stall = row.append('span').attr('class', 'stall');
  if (line.stalls) {
    const causes = d3.entries(line.stalls).sort((a, b) => b.value - a.value);
    stall.text(commas(stallOf(line))).style('background', heat(stallOf(line)))
        .call(explainOnHover, () => causes.map(({key, value}) =>
          `${key}: ${commas(value)} cycles, ${percent(value / data.profile.waveCycles)} of wave time`).join('\n'));
  }
  const text = row.append('span').attr('class', 'text').text(line.text);
  appendLinks(text, 'guards', line.guards);
  appendLinks(text, 'awaited at', line.guardedBy);
  if (line.advice) text.append('span').attr('class', 'chip advice').text(`could be ${line.advice}`);
  if (line.origin) text.append('span').attr('class', 'origin').text(line.origin);
  for (const remark of line.remarks) {
    const box = block.append('div').attr('class', `finding ${remark.level}`).text(`${remark.text} `);
    if (remark.about) appendLink(box, remark.about, `(for line ${remark.about})`);
  }
}

function drawLines(everyLine) {
  // The browser lays out only the blocks that are in view.
  const linesPerBlock = 200;
  const heat = d3.scale.sqrt().domain([0, d3.max(data.lines, stallOf)]).range(['#ffffff', '#f4764f']);
  const shown = data.lines.filter(line => everyLine || line.hits || line.stalls || line.remarks.length);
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
      .on('change', () => drawLines(box.property('checked')));
  drawLines(box.property('checked'));
}
