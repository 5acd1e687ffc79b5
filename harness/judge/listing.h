#pragma once

#include <set>

#include "emulator/program.h"
#include "result/finding.h"

namespace lanediff {

// The machine code of a kernel, and of the functions that it names, in basic blocks.
class Listing {
 public:
  struct BasicBlock {
    // Of its first and last instruction, in the code object.
    u64 address = 0;
    u64 last_address = 0;
    const Symbol* function = nullptr;
    // Each instruction's text, without the distances that any change nearby moves.
    std::vector<std::string> lines;
  };

  // `executed` adds the functions that were called through a pointer. Throws Unsupported for a target that
  // the decoder does not know.
  explicit Listing(const LoadedKernel& kernel, const std::vector<u64>& executed = {});

  const std::vector<BasicBlock>& blocks() const { return blocks_; }
  Location location_of(const BasicBlock& block) const;
  // Only through its own address can code reach other functions, tables and variables.
  bool reads_pc() const { return reads_pc_; }

 private:
  void add_function(u64 address);
  // Returns the addresses that the function works out from its own, and takes them out of its text.
  std::vector<u64> take_relative_addresses(std::vector<Instruction>& code);

  const Kernel& kernel_;
  Program program_;
  Decoder decoder_;
  std::set<const Symbol*> functions_;
  std::vector<BasicBlock> blocks_;
  bool reads_pc_ = false;
};

// Whether the two builds gave the kernel the same code, so that one run stands for both.
bool has_same_code(const LoadedKernel& before, const LoadedKernel& after);

}  // namespace lanediff
