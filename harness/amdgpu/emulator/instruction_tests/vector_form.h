#pragma once

#include <optional>

#include "emulator/instruction_tests/vector_rules.h"

namespace lanediff::oracle {

// Some bits of an operand. A width of 0 is all of it.
struct Slice {
  unsigned low = 0;
  unsigned width = 0;
};

struct SourceForm {
  // v, s, or c for a constant.
  char file = 'v';
  unsigned reg = 0;
  Constant constant{};
  // The second of each is for the high half of a packed instruction.
  Slice slices[2]{};
  bool neg[2]{};
  bool abs = false;
  bool sign_extends = false;
  // For mixed precision.
  bool is_half = false;
};

struct DppForm {
  std::string control;
  // Negative for a lane with no source.
  std::function<int(int)> source_of;
  unsigned row_mask = 15;
  unsigned bank_mask = 15;
  bool reads_zero = false;
  bool fetches_inactive = false;
};

// One way to write an instruction: its encoding, operands and modifiers.
struct VectorForm {
  enum class Rest : u8 { Zero, SignExtend, Keep };

  std::string text;
  std::vector<SourceForm> sources;
  unsigned result = 16;
  Slice result_slice;
  Rest rest = Rest::Zero;
  unsigned flag_in = kVcc;
  unsigned flag_out = kVcc;
  // The flag goes to NULL, or to EXEC alone.
  bool drops_flag = false;
  bool clamp = false;
  // The output modifier, as a power of two.
  int output_power = 0;
  u32 truth_table = 0;
  u32 signed_sources = 0;
  std::optional<DppForm> dpp;
};

enum class Encoding : u8 { Plain, Short, Long, Sdwa, Dpp, LongDpp };

// Plain is VGPRs and no modifiers. The others are random, and the assembler may refuse them.
VectorForm make_form(const VectorRule& rule, Encoding encoding, const Platform& platform, Random& random);
VectorForm make_dpp_form(const VectorRule& rule, const DppForm& dpp, const Platform& platform,
                         Random& random);
// Every control but DPP8's, with all rows and banks on (CDNA4, section 13.3.9; RDNA3, section 7.7.1). The
// quad permutes come last.
const std::vector<DppForm>& dpp_controls(const Platform& platform);
// DPP does that for some reversed opcodes (docs/errata.md).
bool permutes_second_source(const VectorRule& rule, const Platform& platform);
DppForm random_dpp_control(const Platform& platform, Random& random);

// The state after `form` runs. Where the manuals leave a choice, it takes the one made in `actual`.
State expected_after(const VectorRule& rule, const VectorForm& form, const State& before,
                     const State& actual);

}  // namespace lanediff::oracle
