// The top of the page: the totals, and the sections in the order of the other reports.

function showPage() {
  const MOST_ITEMS = 15;
  const sections = JSON.parse(byId('outline').textContent);
  const showInMatrix = showMatrix(sections);

  // One fault of one kernel, with a button for each target that has it.
  const groupsOf = indices => {
    const groups = new Map();
    for (const index of indices) {
      const result = results[index];
      const fault = result.findings.length > 0 ? result.findings[0].signature : result.reason_code ?? result.reason;
      const key = JSON.stringify([caseOf(result), result.builds, result.verdict, fault]);
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key).push(index);
    }
    return [...groups.values()];
  };
  const item = indices => {
    const group = indices.map(index => results[index]);
    const history = new Map(group.flatMap(historyFacts).filter(([, text]) => text).map(pair => [pair.join(), pair]));
    return make('li', {}, make('strong', {}, caseOf(group[0])), indices.map(index => [' ', resultButton(index, {}, ` ${columnOf(results[index])}`)]),
      make('div', {class: 'faint'}, withCode(gistOf(group[0]))), facts([...history.values()]));
  };
  const sectionView = ({title, results: indices}) => {
    const groups = groupsOf(indices);
    const count = groups.length === indices.length ? groups.length : `${groups.length}, in ${indices.length} results`;
    return make('section', {}, make('h2', {}, `${title} (${count})`), make('ul', {}, groups.slice(0, MOST_ITEMS).map(item)),
      groups.length > MOST_ITEMS && make('button', {onclick: () => showInMatrix(title)}, `Show all ${indices.length} results`));
  };
  const listView = (title, lines = []) => lines.length > 0 &&
      make('section', {}, make('h2', {}, `${title} (${lines.length})`),
           lines.length > MOST_ITEMS ? make('details', {}, make('summary', {}, 'Show them'), make('pre', {}, lines.join('\n'))) :
                                       make('ul', {}, lines.map(line => make('li', {}, withCode(line)))));

  const started = report.night?.trend.at(-1).started ?? report.started;
  filled(byId('totals'), {}, [
    Object.keys(SIGNS).map(verdict => {
      const count = results.filter(result => result.verdict === verdict).length;
      return count > 0 && verdictLabel(verdict, `${SIGNS[verdict]} ${count} ${verdict}`);
    }),
    started && make('time', {datetime: started}, `Ran on ${started.replace('T', ' at ').replace('Z', ' UTC')}`),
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
