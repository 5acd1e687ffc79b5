// The builds' code side by side, with the instructions that the findings name marked.

// Pairs of lines, either of which may be missing: the longest common run of mnemonics, best where the whole
// text is the same.
function aligned(left, right) {
  const mnemonic = line => (line.instruction || '').split(' ')[0];
  const [leftNames, rightNames] = [left.map(mnemonic), right.map(mnemonic)];
  const worth = (i, j) => leftNames[i] !== rightNames[j] ? -1 : left[i].instruction === right[j].instruction ? 3 : 2;
  const best = Array.from({length: left.length + 1}, () => new Int32Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; --i) {
    for (let j = right.length - 1; j >= 0; --j)
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + worth(i, j));
  }
  const pairs = [];
  for (let i = 0, j = 0; i < left.length || j < right.length;) {
    if (i < left.length && j < right.length && best[i][j] === best[i + 1][j + 1] + worth(i, j)) pairs.push([left[i++], right[j++]]);
    else if (j === right.length || (i < left.length && best[i][j] === best[i + 1][j])) pairs.push([left[i++], null]);
    else pairs.push([null, right[j++]]);
  }
  return pairs;
}

// From offset to role.
function rolesIn(result, code) {
  const roles = new Map();
  for (const finding of result.findings) {
    const own = finding.side === 'both' ? 'after' : finding.side;
    const other = own === 'after' ? 'before' : 'after';
    for (const step of finding.trace.length > 0 ? finding.trace : [{...finding, role: 'at'}]) {
      const side = step.role === 'missing' ? other : own;
      if (side === code.side && step.function === code.function && !roles.has(step.pc)) roles.set(step.pc, step.role);
    }
  }
  return roles;
}

function lineCells(line, roles, isChanged) {
  if (!line) return ['', '', ''];
  if (!line.instruction) return ['', '', '⋯'];
  const role = roles.get(line.pc);
  const style = {class: role ? 'guilty' : isChanged ? 'changed' : ''};
  return [role ? `▶ ${role}` : isChanged ? '~' : '', `+0x${line.pc.toString(16)}`, line.instruction]
      .map(text => make('td', style, text));
}

function disassemblyTable(result, sides) {
  const roles = sides.map(code => rolesIn(result, code));
  const title = code => code.side === 'only' ? result.builds.at(-1) :
      `${code.side.toUpperCase()}: ${result.builds.at(code.side === 'before' ? 0 : -1)}`;
  const pairs = sides.length === 2 ? aligned(sides[0].lines, sides[1].lines) : sides[0].lines.map(line => [line]);
  return make('table', {class: 'code disassembly'},
      make('thead', {}, row(...sides.map(code => make('th', {colspan: 3, scope: 'colgroup'}, title(code))))),
      make('tbody', {}, pairs.map(pair => {
        const isChanged = pair[0]?.instruction !== pair.at(-1)?.instruction;
        return row(...pair.flatMap((line, side) => lineCells(line, roles[side], isChanged)));
      })));
}

function disassemblyViews(result) {
  if (!result.disassemblies) return make('p', {class: 'faint'}, 'The code is left out, to keep this page small. The JSON report has it.');
  return [...new Set(result.disassemblies.map(code => code.function))].map(name => {
    const sides = result.disassemblies.filter(code => code.function === name);
    const title = `Code of ${name || 'the kernel'}`;
    return [make('h3', {}, title),
            make('p', {class: 'faint'}, '▶ takes part in the fault', sides.length === 2 && ';  ~ differs between the builds'),
            scrolling(title, disassemblyTable(result, sides))];
  });
}
