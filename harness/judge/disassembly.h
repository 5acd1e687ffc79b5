#pragma once

#include "judge/trial.h"

namespace lanediff {

struct CodeLine {
  // In the code object.
  u64 address;
  std::string text;
};

std::span<const u8> bytes_of(const Program& program, const Symbol& function);
std::vector<CodeLine> disassemble(const Program& program, const Symbol& function,
                                  unsigned wave_size = kDefaultWaveSize);

// Gives a failure each build's code of the kernel, and of the functions that its findings name. `kernel` is a
// name as find_kernel takes it.
void add_disassemblies(Result& result, const Trial& trial, const std::optional<std::string>& kernel);

}  // namespace lanediff
