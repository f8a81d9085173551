// What both pages share. Users' text reaches the page only through text(), never as markup.
'use strict';

const data = JSON.parse(document.getElementById('data').textContent);

const commas = d3.format(',');
const percent = d3.format('.1%');
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? '' : 's'}`;

function size(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB'];
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${d3.round(bytes / 1024 ** unit, 1)} ${units[unit]}`;
}

const WORKING_COLOUR = '#9fd3ae';

/** Gives the costliest cause the hottest colour. */
function causeColours(causes) {
  return d3.scale.ordinal().domain(causes).range([
    '#e4572e', '#f3a712', '#8e6bbf', '#2e86ab', '#d67ab1', '#8c6d31', '#5c6b7a', '#17becf',
    '#a23b52', '#b5b35c', '#3f4fa3', '#b0b7c0']);
}

function setHeading(title, verdict, subtitle) {
  document.title = `${title} - inflight`;
  d3.select('h1').text(title);
  d3.select('#verdict').text(verdict).classed(verdict, true);
  d3.select('#subtitle').text(subtitle);
  d3.select('#theme').on('click', () => {
    document.documentElement.classList.toggle('other-theme');
    dispatchEvent(new Event('themechange'));
  });
}

function showTooltip(text) {
  const tooltip = d3.select('#tooltip').property('hidden', !text).text(text);
  const {clientX, clientY} = d3.event;
  const {offsetWidth, offsetHeight} = tooltip.node();
  tooltip.style({
    left: `${Math.max(0, Math.min(clientX + 14, innerWidth - offsetWidth - 20))}px`,
    top: `${Math.min(clientY + 16, innerHeight - offsetHeight - 4)}px`,
  });
}

function explainOnHover(selection, textOf) {
  selection.on('mousemove', item => showTooltip(textOf(item)))
      .on('mouseleave', () => showTooltip(''));
}

/** Makes one `tag` in `parent` for each item. */
function each(parent, tag, items) {
  return parent.selectAll(() => []).data(items).enter().append(tag);
}

/** `entries` are pairs of a colour and a text. */
function drawLegend(selector, entries) {
  const items = each(d3.select(selector).text(''), 'span', entries);
  items.append('i').style('background', entry => entry[0]);
  items.append('span').text(entry => entry[1]);
}

function drawList(selector, texts) {
  each(d3.select(selector).property('hidden', texts.length === 0).select('ul'), 'li', texts)
      .text(text => text);
}
