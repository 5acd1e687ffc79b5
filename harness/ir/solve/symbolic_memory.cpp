#include "solve/symbolic_memory.h"

namespace lanediff::solve {

void SymbolicMemory::store(u64 address, unsigned bytes, TermId term) {
  for (unsigned i = 0; i < bytes; ++i) bytes_[address + i] = {term, i};
}

void SymbolicMemory::copy(u64 to, u64 from, u64 bytes, const Inputs& inputs) {
  for (u64 i = 0; i < bytes; ++i) bytes_[to + i] = byte_at(from + i, inputs);
}

SymbolicMemory::Byte SymbolicMemory::byte_at(u64 address, const Inputs& inputs) const {
  const auto found = bytes_.find(address);
  return found != bytes_.end() ? found->second : Byte{.input = inputs(address)};
}

TermId SymbolicMemory::load(Trace& trace, u64 address, const Term& loaded, const Inputs& inputs) const {
  const unsigned size = (loaded.width + 7) / 8;
  const Byte first = byte_at(address, inputs);
  const Byte last = byte_at(address + size - 1, inputs);
  if (first.input && last.input == Place{first.input->argument, first.input->offset + size - 1})
    return trace.variable({first.input->argument, first.input->offset, static_cast<u8>(size)}, loaded);
  if (first.term == 0 || last.term != first.term || last.index != first.index + size - 1) return 0;
  Formula& formula = trace.formula;
  const unsigned width = formula[first.term].width;
  TermId part = first.term;
  if (first.index != 0)
    part = formula.apply(Kind::ShiftRight, width, {part, formula.constant(8 * first.index, width)});
  part = formula.resize(part, loaded.width);
  // Another work-item may have stored there since.
  return formula[part].value == loaded.value ? part : 0;
}

}  // namespace lanediff::solve
