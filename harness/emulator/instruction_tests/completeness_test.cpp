#include <gtest/gtest.h>

#include "emulator/instruction_tests/tested_opcodes.h"
#include "isa/opcode_survey.h"
#include "isa/processor.h"

namespace lanediff {
namespace {

TEST(Instructions, EverySupportedOpcodeHasATest) {
  for (const Processor& processor : emulated_processors()) {
    std::string untested;
    for (const SurveyedOpcode& opcode : survey_opcodes({std::string(processor.name)})) {
      const bool is_supported = opcode.support != SurveyedOpcode::Support::Unsupported;
      if (is_supported && !TestedOpcodes::include(opcode.name)) untested += opcode.name + ' ';
    }
    EXPECT_EQ(untested, "") << "on " << processor.name << "; see tested_opcodes.h";
  }
}

}  // namespace
}  // namespace lanediff
