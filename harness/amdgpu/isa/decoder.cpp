#include "isa/decoder.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <mutex>

#include "isa/fields/fields.h"
#include "support/error.h"
#include "support/llvm_processors.h"

namespace lanediff {
namespace {

// Older releases fill unused fields of RDNA's VOP3 otherwise, and LLVM 22's disassembler refuses that.
struct OldHabit {
  std::string_view stem;
  u64 cleared;
  u64 set;
};

constexpr OldHabit kOldHabits[] = {
    // 0 for EXEC, in the field of the result.
    {"v_cmpx_", 0xff, kExec},
    // With FI or BOUND_CTRL, also that source's NEG and ABS, and the result's OP_SEL.
    {"v_permlane", 0x6000'0000'0000'4300, 0}};

// Hardware ignores these fields where an instruction has no use for them. LLVM's disassembler wants zeros.
u64 ignored_fields(const fields::Encoded& encoded) {
  constexpr unsigned kDualMove = 8;
  const u64 word = encoded.word;
  if (encoded.format() == Format::Ds) return u64{0xff} << 56;
  if (encoded.format() != Format::Vopd) return 0;
  return (bits(word, 25, 22) == kDualMove ? u64{0xff} << 9 : 0) |
         (bits(word, 21, 17) == kDualMove ? u64{0xff} << 41 : 0);
}

}  // namespace

class Decoder::Disassembler {
 public:
  Disassembler(const Subtarget& subtarget, unsigned wave_size) : subtarget_(subtarget) {
    static std::once_flag once;
    std::call_once(once, [] {
      LLVMInitializeAMDGPUTargetInfo();
      LLVMInitializeAMDGPUTargetMC();
      LLVMInitializeAMDGPUDisassembler();
    });
    // Without that, LLVM decodes neither v_mov_b16 nor v_swap_b16 for RDNA 4.
    const std::string features = fmt::format("+wavefrontsize{}{}", wave_size,
                                             subtarget.has(Feature::GFX12Insts) ? ",+real-true16" : "");
    context_.reset(LLVMCreateDisasmCPUFeatures("amdgcn-amd-amdhsa",
                                               name_in_llvm(subtarget.name).str().c_str(), features.c_str(),
                                               nullptr, 0, nullptr, nullptr));
  }

  struct Line {
    // 0 where the bytes are no instruction.
    size_t size = 0;
    std::string text;
    // As LLVM 22 would write them. It crashes on a literal that is cut off, so they are padded.
    std::array<u8, 32> bytes{};
  };

  Line read(std::span<const u8> code) const {
    const fields::Encoded encoded(code, subtarget_);
    if (fields::has_impossible_operand(encoded)) return {};
    Line line = read_with(encoded.word, code);
    if (line.size != 0 || !subtarget_.has(Feature::GFX10Insts)) return line;
    if (encoded.format() != Format::Vop3) return read_with(encoded.word & ~ignored_fields(encoded), code);
    for (const OldHabit& habit : kOldHabits) {
      line = read_with((encoded.word & ~habit.cleared) | habit.set, code);
      if (line.text.starts_with(habit.stem)) return line;
    }
    return {};
  }

 private:
  Line read_with(u64 first_word, std::span<const u8> code) const {
    Line line;
    std::copy_n(code.begin(), std::min(code.size(), line.bytes.size()), line.bytes.begin());
    store(line.bytes.data(), first_word);
    std::array<char, 256> text{};
    line.size = LLVMDisasmInstruction(context_.get(), line.bytes.data(), line.bytes.size(), 0, text.data(),
                                      text.size());
    if (line.size > code.size()) return {};
    std::string_view trimmed = text.data();
    trimmed.remove_prefix(std::min(trimmed.find_first_not_of(" \t"), trimmed.size()));
    line.text = trimmed.substr(0, trimmed.find_last_not_of(' ') + 1);
    return line;
  }

  const Subtarget& subtarget_;
  std::unique_ptr<void, void (*)(void*)> context_{nullptr, LLVMDisasmDispose};
};

Decoder::Decoder(const Target& target, unsigned wave_size)
    : subtarget_(subtarget_of(target)),
      wave_size_(subtarget_.wave_size_or_default(wave_size)),
      has_ecc_(subtarget_.has(Feature::SupportsSRAMECC) && target.sramecc.value_or(true)),
      disassembler_(std::make_unique<Disassembler>(subtarget_, wave_size_)) {}

Decoder::~Decoder() = default;

Instruction Decoder::decode(std::span<const u8> code, u64 address) const {
  auto [size, text, bytes] = disassembler_->read(code);
  if (size == 0) {
    const u32 word = code.size() >= 4 ? load<u32>(code.data()) : 0;
    return {.unsupported_reason = "LLVM cannot decode it",
            .size = 4,
            .address = address,
            .text = fmt::format(".long {:#010x}", word)};
  }
  Instruction instruction{.opcode = find_opcode(mnemonic_of(text), subtarget_),
                          .size = static_cast<u8>(size),
                          .mask_dwords = static_cast<u8>(wave_size_ / 32),
                          .address = address,
                          .text = text};
  try {
    if (instruction.opcode != nullptr) instruction.op_class = instruction.opcode->op_class;
    if (instruction.opcode == nullptr || instruction.opcode->has(Trait::NotEmulated))
      throw Unsupported("the emulator lacks it");
    instruction.addressing.zeroes_other_half = has_ecc_;
    fields::read_fields(instruction, {std::span(bytes).first(size), subtarget_});
    // LLVM prints a branch's distance as an unsigned number.
    if (instruction.opcode->control == Control::Branch) {
      instruction.text.replace(text.rfind(' ') + 1, std::string::npos,
                               std::to_string(sign_extend(instruction.immediate, 16)));
    }
    return instruction;
  } catch (const Unsupported& obstacle) {
    return {.unsupported_reason = obstacle.what(),
            .op_class = instruction.op_class,
            .size = instruction.size,
            .address = address,
            .text = text};
  }
}

size_t Decoder::count_instructions(std::span<const u8> code) const {
  size_t count = 0;
  for (size_t offset = 0; offset < code.size(); ++count) {
    offset += std::max<size_t>(disassembler_->read(code.subspan(offset)).size, 4);
  }
  return count;
}

std::string_view mnemonic_of(std::string_view text) {
  std::string_view name = text.substr(0, text.find(' '));
  for (const std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return name;
}

}  // namespace lanediff
