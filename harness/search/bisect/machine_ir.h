#pragma once

#include "case/text.h"

// Files of MIR, as text in the spelling of the release that wrote them.
namespace lanediff {

struct MachineFunctionText {
  // With its quotes, if it has any.
  std::string_view written_name;
  // From its name up to its body.
  std::string_view head;
  std::string_view body;

  std::string name() const { return text::replaced(written_name, "'", ""); }
};

std::vector<MachineFunctionText> machine_functions_in(std::string_view file);

// Each from its opcode on, in order.
std::vector<std::string_view> instructions_in(std::string_view file);

// The IR module at its top.
std::string ir_in_machine_ir(std::string_view file);

// For waves of 32, LLVM writes an instruction's implicit VCC as its low half, and then reads only the whole.
std::string readable_again(const std::string& file);

// Without any entry of that key, and what is nested in it.
std::string without_key(std::string_view file, std::string_view key);

}  // namespace lanediff
