#pragma once

#include <map>

#include "emulator/kernel_context.h"

namespace lanediff::scan {

// An instruction's place in DecodedCode.
using Index = u32;

// The functions that one kernel needs, each decoded from end to end. A thread can have only one at a time,
// since it keeps the storage, and the instructions that it has seen before, for the next.
class DecodedCode {
 public:
  struct Function {
    Index first = 0;
    Index end = 0;
  };

  explicit DecodedCode(const KernelContext& context);

  // Null where there is none. Decoding one moves the instructions. Throws Unsupported for too much code.
  const Function* function_at(u64 address);
  // Nothing where no instruction of the function starts there.
  std::optional<Index> find(const Function& function, u64 address) const;

  const Instruction& operator[](Index index) const { return instructions_[index]; }
  Index index_of(const Instruction& instruction) const { return &instruction - instructions_.data(); }
  Index size() const { return size_; }

 private:
  const KernelContext& context_;
  std::vector<Instruction>& instructions_;
  Index size_ = 0;
  std::map<const Symbol*, Function> functions_;
};

inline Control control_of(const Instruction& instruction) {
  return instruction.opcode != nullptr ? instruction.opcode->control : Control::None;
}

}  // namespace lanediff::scan
