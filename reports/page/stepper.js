// The steps of a failure's wave, one at a time, with the registers of all lanes.

const FORMATS = {
  hex: word => word.toString(16),
  signed: word => String(word | 0),
  float: word => String(Number(new Float32Array(Uint32Array.of(word).buffer)[0].toPrecision(7))),
};

// Each register's words before the step at `index`, and after it.
function registersAround({registers, steps}, index) {
  const before = new Map(registers.map(one => [one.register, one.values]));
  const write = (state, step) => step.writes.forEach(one => state.set(one.register, one.values));
  steps.slice(0, index).forEach(step => write(before, step));
  const after = new Map(before);
  write(after, steps[index]);
  return [before, after];
}

// The registers that the step touches come first, and one that it reads and writes is there twice.
function laneTable(step, before, after, finding, lane, format) {
  const isVector = name => before.get(name).length > 1;
  const names = list => [...new Set(list.map(one => one.register))].filter(isVector);
  const touched = new Set([...names(step.reads), ...names(step.writes)]);
  const lanes = range(finding.wave_size);
  const laneClass = one => [isOn(step.exec, one) ? '' : 'off', one === lane ? 'chosen' : ''].join(' ');
  const line = (name, role, state) => row(make('th', {scope: 'row', class: role}, name, role && ` ${role}`),
    ...lanes.map(one => make('td', {class: laneClass(one) + (state.get(name)[one] === before.get(name)[one] ? '' : ' changed')},
      format(state.get(name)[one]))));
  return make('table', {class: 'code registers'},
    make('thead', {}, row(make('th', {scope: 'col'}, 'lane'), ...lanes.map(one =>
      make('th', {scope: 'col', class: laneClass(one)}, finding.lanes.includes(one) && '✗', String(one), !isOn(step.exec, one) && ' off')))),
    make('tbody', {},
      names(step.reads).map(name => line(name, 'read', before)), names(step.writes).map(name => line(name, 'written', after)),
      [...after.keys()].filter(name => isVector(name) && !touched.has(name)).map(name => line(name, '', after))));
}

function scalarList(step, before, after, format) {
  const isWritten = name => step.writes.some(one => one.register === name);
  return [...after].filter(([, words]) => words.length === 1).map(([name, [word]]) =>
    make('span', {class: isWritten(name) ? 'changed' : ''},
      `${name} = ${isWritten(name) ? `${format(before.get(name)[0])} → ` : ''}${format(word)}`));
}

function stepperView(result) {
  const trace = result.wave_trace;
  const finding = result.findings.find(one => one.wave && one.side !== 'before');
  if (!finding) return null;
  const title = make('h3', {}, `Steps of wave ${finding.wave.wave} in workgroup ${finding.wave.workgroup}`);
  if (!trace) return [title, make('p', {class: 'faint'}, 'This report does not hold them. ', make('code', {}, 'lanediff trace'), ' prints them, from a case or a capture.')];

  const {steps} = trace;
  const own = new Map(finding.trace.map(one => [one.step, one]));
  const failing = steps.findIndex(one => one.step === finding.wave.step);
  let [index, lane, formatName] = [failing < 0 ? steps.length - 1 : failing, finding.wave.lane, 'hex'];

  const status = make('p', {id: 'step-status', role: 'status'});
  const scalars = make('div', {class: 'code scalars'});
  const lanes = make('div', {class: 'wide lane-values', tabindex: 0, role: 'region', 'aria-label': 'Vector registers'});
  const rows = steps.map((step, at) => make('tr', {id: `step-${step.step}`, role: 'option', class: own.has(step.step) ? 'guilty' : '', onclick: () => go(at)},
    [String(step.step), own.has(step.step) && `▶ ${own.get(step.step).role}`, placeOf(step), step.exec.slice(-finding.wave_size / 4),
     step.instruction, step.source].map(text => make('td', {}, text))));
  const list = make('div', {class: 'steps', tabindex: 0, role: 'listbox', 'aria-label': 'Steps'}, make('table', {class: 'code', role: 'presentation'}, rows));

  function go(wanted) {
    rows[index].removeAttribute('aria-selected');
    index = Math.max(0, Math.min(steps.length - 1, wanted));
    const step = steps[index];
    rows[index].setAttribute('aria-selected', true);
    list.setAttribute('aria-activedescendant', rows[index].id);
    const [before, after] = registersAround(trace, index);
    const format = FORMATS[formatName];
    // Which other lane a read comes from is known only for the finding's own.
    const value = state => ({register, source_lane: source}) => source !== null && lane === finding.wave.lane ?
      `${register} of lane ${source} = ${format(state.get(register)[source])}` :
      `${register} = ${format(state.get(register)[state.get(register).length > 1 ? lane : 0])}`;
    status.textContent = [`Step ${step.step}, lane ${lane} ${isOn(step.exec, lane) ? 'on' : 'off'}, in ${formatName}`,
      step.reads.length > 0 && `reads ${step.reads.map(value(before)).join(', ')}`,
      step.writes.length > 0 && `writes ${step.writes.map(value(after)).join(', ')}`, own.get(step.step)?.remark].filter(Boolean).join(';  ');
    scalars.replaceChildren(...scalarList(step, before, after, format));
    lanes.replaceChildren(laneTable(step, before, after, finding, lane, format));
    // Only the two boxes scroll, so that the page stays still.
    list.scrollTop = rows[index].offsetTop - list.clientHeight / 2;
    lanes.scrollLeft = lanes.querySelector('th.chosen').offsetLeft - lanes.clientWidth / 2;
  }

  const toChain = direction => {
    const places = steps.map((step, at) => at).filter(at => own.has(steps[at].step) && (at - index) * direction > 0);
    return (direction > 0 ? places[0] : places.at(-1)) ?? index;
  };
  const moveLane = by => {
    lane = (lane + by + finding.wave_size) % finding.wave_size;
    return index;
  };
  const nextFormat = () => {
    const names = Object.keys(FORMATS);
    formatName = names[(names.indexOf(formatName) + 1) % names.length];
    return index;
  };
  const KEYS = {
    ArrowUp: () => index - 1, ArrowDown: () => index + 1, PageUp: () => index - 10, PageDown: () => index + 10,
    Home: () => 0, End: () => steps.length, ArrowLeft: () => moveLane(-1), ArrowRight: () => moveLane(1),
    p: () => toChain(-1), n: () => toChain(1), f: nextFormat,
  };
  list.addEventListener('keydown', event => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (!Object.hasOwn(KEYS, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    go(KEYS[key]());
  });
  // Its boxes have no size until the dialog is open.
  return make('section', {class: 'stepper', onshown: () => go(index)}, title,
    make('p', {class: 'faint'}, `Steps ${steps[0].step} to ${steps.at(-1).step}. Press S to come here. Up and Down step, Left and Right pick the lane, ` +
      'P and N go to the previous and next ▶ of the finding, and F changes the format.'),
    list, status, scalars, lanes);
}
