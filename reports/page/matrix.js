// Cases by targets. Only one page of rows is ever in the document, which keeps a large report quick.

function showMatrix(sections) {
  const PAGE_ROWS = 100;
  const [table, search, show, column] = ['matrix', 'search', 'show', 'column'].map(byId);
  const columns = [...new Set(results.map(columnOf))].sort();
  const hasOwnBuilds = !report.night && new Set(results.map(result => result.builds.join('\n'))).size > 1;
  const rowTitles = results.map(result => caseOf(result) + (hasOwnBuilds ? `  ·  ${result.builds.join(' → ')}` : ''));
  const searched = results.map((result, index) =>
    [rowTitles[index], result.case, columnOf(result), result.reason, result.history?.culprit,
     ...result.findings.map(finding => `${finding.signature} ${finding.message}`)].join(' ').toLowerCase());
  const choices = new Map([
    ['everything', () => true],
    ['all but passes', index => results[index].verdict !== 'pass'],
    ...sections.map(section => [section.title, Set.prototype.has.bind(new Set(section.results))]),
    ...Object.keys(SIGNS).map(verdict => [verdict, index => results[index].verdict === verdict]),
  ]);
  filled(show, {}, [...choices.keys()].map(name => new Option(name, name)));
  filled(column, {}, [new Option('all', ''), columns.map(name => new Option(name, name))]);

  let rows = [];
  let first = 0;

  function showPage() {
    const shown = column.value ? [column.value] : columns;
    const cell = (indices, name) =>
      make('td', {}, indices.filter(index => columnOf(results[index]) === name).map(
          index => [resultButton(index, {tabindex: -1}), make('div', {class: 'faint'}, basisOf(results[index]))]));
    table.replaceChildren(head('case', ...shown), make('tbody', {}, rows.slice(first, first + PAGE_ROWS).map(
        ([title, indices]) => row(make('th', {scope: 'row'}, title), ...shown.map(name => cell(indices, name))))));
    table.querySelector('button')?.setAttribute('tabindex', 0);
    byId('range').textContent = rows.length === 0 ? 'Nothing matches' :
        `Rows ${first + 1} to ${Math.min(first + PAGE_ROWS, rows.length)} of ${rows.length}`;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    const isChosen = choices.get(show.value);
    const byTitle = new Map();
    results.forEach((result, index) => {
      if (!isChosen(index) || (column.value && columnOf(result) !== column.value)) return;
      if (!words.every(word => searched[index].includes(word))) return;
      if (!byTitle.has(rowTitles[index])) byTitle.set(rowTitles[index], []);
      byTitle.get(rowTitles[index]).push(index);
    });
    [rows, first] = [[...byTitle], 0];
    showPage();
  }

  function turn(pages) {
    const wanted = first + pages * PAGE_ROWS;
    if (wanted < 0 || wanted >= rows.length) return;
    first = wanted;
    showPage();
  }

  function neighbour(button, key) {
    const step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[key];
    if (!step) return null;
    if (key === 'ArrowLeft' || key === 'ArrowRight') {
      const buttons = [...table.querySelectorAll('button')];
      return buttons[buttons.indexOf(button) + step];
    }
    const line = table.rows[button.closest('tr').rowIndex + step];
    return line?.cells[button.parentNode.cellIndex].querySelector('button') || line?.querySelector('button');
  }

  table.addEventListener('keydown', event => {
    const next = event.target.matches('button') && neighbour(event.target, event.key);
    if (!next) return;
    event.preventDefault();
    table.querySelector('[tabindex="0"]').tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
  document.addEventListener('keydown', event => {
    if (event.key !== '/' || event.target === search || byId('detail').open) return;
    event.preventDefault();
    search.focus();
  });
  for (const control of [search, show, column]) control.addEventListener(control === search ? 'input' : 'change', filter);
  byId('previous').addEventListener('click', () => turn(-1));
  byId('next').addEventListener('click', () => turn(1));
  filter();

  return title => {
    [search.value, show.value, column.value] = ['', title, ''];
    filter();
    byId('matrix-title').focus();
  };
}
