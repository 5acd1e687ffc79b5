// What did not pass, night by night.

function showTrend(nights) {
  const [STEP, HEIGHT, TOP] = [34, 110, 16];
  const parts = ({verdicts}) => [['wrong', verdicts.regressed + verdicts.wrong + verdicts.differs],
                                 ['error', verdicts.error], ['undecided', verdicts.undecided]];
  const total = night => parts(night).reduce((sum, [, count]) => sum + count, 0);
  const scale = HEIGHT / Math.max(1, ...nights.map(total));
  const bar = (night, place) => {
    const middle = place * STEP + STEP / 2;
    let y = TOP + HEIGHT;
    return [
      parts(night).filter(([, count]) => count > 0).map(([kind, count]) =>
        draw('rect', {class: kind, x: middle - 11, y: y -= count * scale, width: 22, height: count * scale})),
      draw('text', {x: middle, y: y - 4}, String(total(night))),
      draw('text', {x: middle, y: TOP + HEIGHT + 14}, `#${night.number}`),
      draw('text', {x: middle, y: TOP + HEIGHT + 28}, night.exit_code === 0 ? '✓' : '✗'),
    ];
  };
  const verdicts = Object.keys(SIGNS);
  filled(byId('trend'), {}, [
    make('p', {class: 'faint'}, 'Results that did not pass. Solid: faults. Dashed: errors. Hollow: undecided. ✓ marks a night that passed.'),
    make('div', {class: 'wide'},
         draw('svg', {width: nights.length * STEP, height: TOP + HEIGHT + 32, role: 'img',
                      'aria-label': 'A bar for each night; the table below has the numbers'}, nights.map(bar))),
    make('details', {}, make('summary', {}, 'As a table'),
         make('table', {}, head('night', 'started', 'job', ...verdicts),
              make('tbody', {}, [...nights].reverse().map(night =>
                row(night.number, night.started, night.exit_code === 0 ? 'passed' : 'failed',
                    ...verdicts.map(verdict => night.verdicts[verdict])))))),
  ]).hidden = false;
}
