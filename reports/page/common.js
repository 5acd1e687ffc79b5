'use strict';
// Text from the report only ever becomes text nodes and attribute values.

const byId = id => document.getElementById(id);
const report = JSON.parse(byId('report').textContent);
const results = report.results;

const SIGNS = {pass: '✓', fixed: '↑', regressed: '✗', wrong: '✗', differs: '≠', error: '!', undecided: '?'};

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

const make = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const draw = (tag, attributes = {}, ...children) =>
    filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const row = (...cells) => make('tr', {}, cells.map(cell => cell instanceof HTMLTableCellElement ? cell : make('td', {}, cell)));
const head = (...titles) => make('thead', {}, row(...titles.map(title => make('th', {scope: 'col'}, title))));
// Focusable, so that the keyboard can scroll it.
const scrolling = (label, content) => make('div', {class: 'wide', tabindex: 0, role: 'region', 'aria-label': label}, content);

function facts(pairs) {
  const known = pairs.filter(([, text]) => text);
  return known.length > 0 && make('dl', {}, known.map(([label, text]) => [make('dt', {}, label), make('dd', {}, withCode(String(text)))]));
}

const range = count => Array.from({length: count}, (_, index) => index);
const isOn = (mask, lane) => (BigInt(`0x${mask}`) >> BigInt(lane) & 1n) === 1n;
// Messages put names in backquotes.
const withCode = text => text.split(/`([^`\n]+)`/).map((part, index) => index % 2 === 1 ? make('code', {}, part) : part);

const verdictText = verdict => `${SIGNS[verdict]} ${verdict}`;
const verdictLabel = (verdict, text = verdictText(verdict)) => make('span', {class: `verdict ${verdict}`}, text);
// Cases that share a name get as much of their paths as tells them apart.
const caseNames = (() => {
  const byName = new Map();
  for (const {name, case: file} of results) byName.set(name, (byName.get(name) ?? new Set()).add(file));
  return new Map([...byName].map(([name, files]) => {
    const paths = [...files].map(file => file.split('/'));
    let shared = 0;
    while (paths.every(path => shared + 1 < path.length && path[shared] === paths[0][shared])) ++shared;
    return [name, file => files.size === 1 ? name : `${name} (${file.split('/').slice(shared).join('/')})`];
  }));
})();
const caseOf = ({job, name, case: file, kernel}) =>
  [job, caseNames.get(name)(file), kernel !== name && kernel].filter(Boolean).join('  ·  ');
const columnOf = result => (result.target || 'no target') + (result.device === 'emulator' ? '' : ` on ${result.device}`);
const percent = share => `${Math.floor(share * 100 + 1e-9)}%`;
const basisOf = result => [result.coverage !== null && `${percent(result.coverage)} ran`,
                           result.compared !== null && `${percent(result.compared)} compared`,
                           result.checkers_only && 'checkers only'].filter(Boolean).join(', ');
const gistOf = result => (result.reason || result.findings[0]?.message || '').split('\n')[0];
const placeOf = at => `${at.function || ''}+0x${at.pc.toString(16)}`;

function historyFacts({history}) {
  if (!history) return [];
  return [['guilty pass', history.culprit], ['reduced case', history.reduced_case], ['search', history.account],
          ['listed', history.remark], ['since', history.standing === 'failing' && `night ${history.since}`]];
}
