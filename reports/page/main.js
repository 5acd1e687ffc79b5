// The top of the page: the totals, and the sections in the order of the other reports.

function showPage() {
  const MOST_ITEMS = 15;
  const sections = JSON.parse(byId('outline').textContent);
  const showInMatrix = showMatrix(sections);

  const item = index => make('li', {},
      resultButton(index), `  ${caseOf(results[index])}  ·  ${columnOf(results[index])}`,
      make('div', {class: 'faint'}, gistOf(results[index])), facts(historyFacts(results[index])));
  const sectionView = ({title, results: indices}) => make('section', {},
      make('h2', {}, `${title} (${indices.length})`),
      make('ul', {}, indices.slice(0, MOST_ITEMS).map(item)),
      indices.length > MOST_ITEMS && make('button', {onclick: () => showInMatrix(title)}, `Show all ${indices.length}`));
  const listView = (title, lines = []) => lines.length > 0 &&
      make('section', {}, make('h2', {}, `${title} (${lines.length})`),
           lines.length > MOST_ITEMS ? make('details', {}, make('summary', {}, 'Show them'), make('pre', {}, lines.join('\n'))) :
                                       make('ul', {}, lines.map(line => make('li', {}, line))));

  filled(byId('totals'), {}, [
    Object.keys(SIGNS).map(verdict => {
      const count = results.filter(result => result.verdict === verdict).length;
      return count > 0 && verdictLabel(verdict, `${SIGNS[verdict]} ${count} ${verdict}`);
    }),
    report.night && `Started ${report.night.trend.at(-1).started}`,
    report.shard && `Only shard ${report.shard.index} of ${report.shard.count}`,
  ]);
  const spread = field => {
    const shares = results.map(result => result[field]).filter(share => share !== null).sort((a, b) => a - b);
    return shares.length > 0 && `median ${percent(shares[(shares.length - 1) >> 1])}, least ${percent(shares[0])}`;
  };
  const builds = [...new Set(results.map(result => result.builds.join(' → ')))].filter(Boolean);
  filled(byId('basis'), {}, [facts([
    ['builds', builds.slice(0, MOST_ITEMS).join(';  ') + (builds.length > MOST_ITEMS ? ';  …' : '')],
    ['coverage', spread('coverage')],
    ['output compared', results.some(result => result.checkers_only) ? 'none: only the checkers were asked' : spread('compared')],
  ])]);
  filled(byId('sections'), {}, [sections.map(sectionView), listView('No longer run', report.night?.gone),
                                listView('Remarks', report.night?.remarks)]);
  if (report.night) showTrend(report.night.trend);
  byId('needs-script').remove();
  byId('page').hidden = false;
}

showPage();
