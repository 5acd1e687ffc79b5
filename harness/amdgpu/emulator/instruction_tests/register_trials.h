#pragma once

#include <llvm/ADT/APFloat.h>

#include "emulator/testing.h"

// For tests of instructions with wide operands: many short pieces of code in one kernel.
namespace lanediff {

// Registers v64 to v127 of a wave.
class RegisterImage {
 public:
  static constexpr unsigned kFirst = 64;
  static constexpr unsigned kCount = 64;

  // Items lie end to end from the start of register `reg`. One bit at a time, to share nothing with the
  // emulator.
  void set(unsigned reg, unsigned lane, unsigned item, unsigned width, u64 value) {
    for (unsigned i = 0, at = start(reg, lane) + item * width; i < width; ++i, ++at)
      words[at / 32] = (words[at / 32] & ~(1U << at % 32)) | u32{bit(value, i)} << at % 32;
  }
  u64 get(unsigned reg, unsigned lane, unsigned item = 0, unsigned width = 32) const {
    u64 value = 0;
    for (unsigned i = 0, at = start(reg, lane) + item * width; i < width; ++i, ++at)
      value |= u64{bit(words[at / 32], at % 32)} << i;
    return value;
  }
  u32& at(unsigned reg, unsigned lane) { return words[start(reg, lane) / 32]; }
  void fill(unsigned reg, u32 value) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) at(reg, lane) = value;
  }

  std::vector<u32> words = std::vector<u32>(kCount * kMaxLanes);

 private:
  static unsigned start(unsigned reg, unsigned lane) { return (lane * kCount + reg - kFirst) * 32; }
};

struct RegisterTrial {
  // It may change EXEC and MODE, v8 to v63, and s32 and above.
  std::string code;
  RegisterImage before;
  RegisterImage after;
};

inline std::string vgprs(unsigned first, unsigned count, char file = 'v') {
  return fmt::format("{}[{}:{}]", file, first, first + count - 1);
}

constexpr const char* kSetF16Overflow = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\n";

// The trials' kernel. Its second buffer, at s[18:19], is 4 KiB for their own use, and so is LDS.
inline TestKernel kernel_for(const std::string& target, const std::vector<RegisterTrial>& trials) {
  TestKernel kernel{.body = "v_lshlrev_b32 v2, 8, v0\ns_getreg_b32 s30, hwreg(HW_REG_MODE)\n",
                    .target = target,
                    .buffers = {{}, std::vector<u32>(1024)},
                    .lds = 4096};
  std::string loads;
  std::string stores;
  for (unsigned i = 0; i < RegisterImage::kCount; i += 4) {
    const std::string registers = vgprs(RegisterImage::kFirst + i, 4);
    loads += fmt::format("global_load_dwordx4 {}, v2, s[16:17] offset:{}\n", registers, 4 * i);
    stores += fmt::format("global_store_dwordx4 v2, {}, s[16:17] offset:{}\n", registers, 4 * i);
  }
  for (const RegisterTrial& trial : trials) {
    kernel.buffers[0].insert(kernel.buffers[0].end(), trial.before.words.begin(), trial.before.words.end());
    kernel.body += fmt::format("s_call_b64 s[28:29], .Lload\n{}\ns_call_b64 s[28:29], .Lstore\n", trial.code);
  }
  kernel.body += fmt::format(
      "s_endpgm\n.Lload:\n{}s_setpc_b64 s[28:29]\n.Lstore:\ns_mov_b64 exec, -1\n"
      "s_setreg_b32 hwreg(HW_REG_MODE), s30\n{}v_add_u32 v2, {}, v2\ns_setpc_b64 s[28:29]",
      loads, stores, 4 * RegisterImage::kCount * kMaxLanes);
  return kernel;
}

inline void expect_trials(const std::string& target, const std::vector<RegisterTrial>& trials) {
  const std::vector<u32> output = output_of(kernel_for(target, trials));
  const u32* got = output.data();
  for (const RegisterTrial& trial : trials) {
    const std::vector<u32>& wanted = trial.after.words;
    const size_t at = std::mismatch(wanted.begin(), wanted.end(), got).first - wanted.begin();
    EXPECT_EQ(at, wanted.size()) << fmt::format(
        "{} on {}: lane {} of v{} is {:#x}, not {:#x}", trial.code, target, at / RegisterImage::kCount,
        RegisterImage::kFirst + at % RegisterImage::kCount, got[at], wanted[at]);
    got += wanted.size();
  }
}

// Why the emulator stops at `code`, when all of the image is zero.
inline std::string refusal_of(const std::string& target, const std::string& code) {
  return LoadedTestKernel(kernel_for(target, {{code}})).run().stop.message;
}

// LLVM's own account of a type in a mnemonic.
inline const llvm::fltSemantics& semantics_of(std::string_view type, std::string_view target = "gfx950") {
  using llvm::APFloat;
  if (type == "fp8") return target == "gfx942" ? APFloat::Float8E4M3FNUZ() : APFloat::Float8E4M3FN();
  if (type == "bf8") return target == "gfx942" ? APFloat::Float8E5M2FNUZ() : APFloat::Float8E5M2();
  if (type == "fp6") return APFloat::Float6E2M3FN();
  if (type == "bf6") return APFloat::Float6E3M2FN();
  if (type == "fp4") return APFloat::Float4E2M1FN();
  if (type == "f16") return APFloat::IEEEhalf();
  if (type == "bf16") return APFloat::BFloat();
  return type == "f64" ? APFloat::IEEEdouble() : APFloat::IEEEsingle();
}

inline unsigned width_of(const llvm::fltSemantics& format) { return llvm::APFloat::getSizeInBits(format); }

inline u64 encoded(double x, const llvm::fltSemantics& format,
                   llvm::RoundingMode rounding = llvm::RoundingMode::NearestTiesToEven) {
  llvm::APFloat number(x);
  bool is_inexact = false;
  number.convert(format, rounding, &is_inexact);
  return number.bitcastToAPInt().getZExtValue();
}

inline double decoded(u64 code, const llvm::fltSemantics& format) {
  return llvm::APFloat(format, llvm::APInt(width_of(format), code)).convertToDouble();
}

}  // namespace lanediff
