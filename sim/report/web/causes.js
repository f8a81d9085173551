// Causes and findings. Each is a list of statements, of which the first says what is wrong.

/** A link that the browser follows, so that Back and bookmarks work. */
function appendLink(parent, number, text = number) {
  parent.append('a').attr('href', `#L${number}`).text(text).on('click', () => {
    d3.event.stopPropagation();
    if (location.hash === `#L${number}`) revealLine(number);
  });
}

function drawStatements(box, statements) {
  for (const {line, place, level, text, quote} of statements) {
    const row = box.append('div').classed('headline', level !== 'note');
    if (line) appendLink(row, line, place);
    row.append('span').text(`${line ? '' : place}${place ? ': ' : ''}${level}: ${text}`);
    if (quote) box.append('pre').text(quote);
  }
}

function drawCauses() {
  const section = d3.select('#causes').property('hidden', data.causes.length === 0);
  for (const {statements, findings, margin} of data.causes) {
    const box = section.append('div').attr('class', `finding ${statements[0].level}`);
    drawStatements(box, statements);
    box.select('.headline').append('span').attr('class', 'chip')
        .text(`(${counted(findings, 'finding')}${margin === null ? '' : `, margin ${margin} cycles`})`);
  }
}
