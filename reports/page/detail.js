// One result in full.

function laneMap({lanes, wave_size}) {
  const cell = lane => lanes.includes(lane) ?
      make('td', {class: 'hit', 'aria-label': `lane ${lane} is wrong`}, `✗${lane}`) : make('td', {}, String(lane));
  return make('table', {class: 'code lanes'},
      make('caption', {}, `✗ marks ${lanes.length} of ${wave_size} lanes`),
      range(wave_size / 8).map(line => row(...range(8).map(column => cell(line * 8 + column)))));
}

function valueTable({argument, values}) {
  return make('table', {class: 'code values'},
      make('caption', {}, 'The first elements that differ'),
      head('element', values.wanted_label, values.found_label),
      make('tbody', {}, values.rows.map(one => row(`${argument}[${one.element}]`, one.wanted, one.found))));
}

function execMask(hexadecimal, size) {
  const left = lane => lane * 4 + (lane >> 3) * 3 + 1;
  return draw('svg', {class: 'mask', width: left(size), height: 12, role: 'img',
                      'aria-label': `${range(size).filter(lane => isOn(hexadecimal, lane)).length} lanes on`},
      range(size).map(lane => draw('rect', {x: left(lane), y: 1, width: 3, height: 10, class: isOn(hexadecimal, lane) ? 'on' : ''})));
}

function traceTable({trace, wave_size}) {
  const hasMasks = trace.some(step => step.exec);
  return scrolling('Instructions', make('table', {class: 'code trace'},
      head('role', 'place', 'instruction', trace.some(step => step.value) && 'value', hasMasks && 'EXEC', hasMasks && 'lane 0 first; filled is on', ''),
      make('tbody', {}, trace.map(step => [
        row(step.role, placeOf(step), step.instruction, step.value, step.exec?.slice(-wave_size / 4),
            step.exec && execMask(step.exec, wave_size), step.source),
        step.remark && row('', '', make('td', {class: 'remark', colspan: 5}, `↑ ${step.remark}`)),
      ]))));
}

const detailPairs = details => details.map(({label, text}) => [label, text]);

function findingView(finding, isNote) {
  const side = finding.side === 'before' || finding.side === 'after' ? ` in ${finding.side.toUpperCase()}` : '';
  return [
    make('h3', {}, isNote && 'Note: ', finding.kind, side),
    make('pre', {}, withCode(finding.message)),
    facts([...detailPairs(finding.details), ['signature', finding.signature], ['manual', finding.citation], ['mend', finding.mend]]),
    make('div', {class: 'beside'}, finding.lanes.length > 0 && laneMap(finding), finding.values && valueTable(finding)),
    finding.trace.length > 0 && traceTable(finding),
  ];
}

function commandView(command) {
  const text = make('pre', {class: 'command'}, command);
  const copy = () => {
    getSelection().selectAllChildren(text);
    document.execCommand('copy');
  };
  return [make('h3', {}, 'Reproduce it ', make('button', {onclick: copy}, 'Copy')), text];
}

function showDetail(index) {
  const MOST_FINDINGS = 20;
  const result = results[index];
  const dialog = byId('detail');
  const shown = (findings, isNote) => [
    findings.slice(0, MOST_FINDINGS).map(finding => findingView(finding, isNote)),
    findings.length > MOST_FINDINGS && make('p', {}, `And ${findings.length - MOST_FINDINGS} more, which the JSON report lists.`),
  ];
  dialog.replaceChildren();
  filled(dialog, {}, [
    make('header', {}, make('h2', {id: 'detail-title'}, verdictLabel(result.verdict), '  ', caseOf(result)),
         make('button', {onclick: () => dialog.close()}, 'Close')),
    facts([['case', result.case], ['temps', result.temps], ['target', columnOf(result)], ['builds', result.builds.join(' → ')], ['IR from', result.front_end],
           ['coverage', result.coverage !== null && percent(result.coverage)],
           ['compared', result.checkers_only ? 'nothing: only the checkers were asked' : result.compared !== null && percent(result.compared)],
           ...detailPairs(result.launch_details), ...historyFacts(result),
           ['retry', result.passed_on_retry && 'a second try passed'],
           ['last nights', result.history && `${result.history.recent}   (. good, X fault, E error, ? undecided)`]]),
    result.reason && make('pre', {}, withCode(result.reason)),
    result.command && commandView(result.command),
    shown(result.findings, false), stepperView(result),
    disassemblyViews(result), shown(result.notes, true),
  ]);
  dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector('.stepper')?.dispatchEvent(new Event('shown'));
}

byId('detail').addEventListener('keydown', event => {
  const stepper = event.currentTarget.querySelector('.stepper');
  if (event.key.toLowerCase() !== 's' || !stepper || event.ctrlKey || event.metaKey || event.altKey) return;
  stepper.querySelector('.steps').focus({preventScroll: true});
  stepper.scrollIntoView();
});

function resultButton(index, attributes = {}, label = '') {
  const {verdict, history} = results[index];
  const standing = history && !['passing', 'undecided', 'failing'].includes(history.standing) ? ` (${history.standing})` : '';
  const text = verdictText(verdict) + standing;
  return make('button', {class: `verdict ${verdict}`, onclick: () => showDetail(index),
                         'aria-label': `${text}: ${caseOf(results[index])}, ${columnOf(results[index])}`, ...attributes}, text, label);
}
