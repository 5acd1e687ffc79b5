#include "scan/decoded_code.h"

#include "support/error.h"

namespace lanediff::scan {
namespace {

// Each takes about 500 bytes.
constexpr Index kMostInstructions = 2'000'000;
constexpr size_t kMostKeptInstructions = 100'000;

// LLVM's disassembler takes longer than all the rules, and a library repeats the same bits over and over.
class CachingDecoder {
 public:
  CachingDecoder(const Target& target, unsigned wave_size)
      : target_(target), wave_size_(wave_size), decoder_(target, wave_size), keys_(kSlots) {}

  bool serves(const Target& target, unsigned wave_size) const {
    return target.processor == target_.processor && target.sramecc == target_.sramecc &&
           wave_size == wave_size_;
  }

  // Assigning reuses the storage of `into`.
  void decode(std::span<const u8> code, u64 address, Instruction& into) {
    // No instruction is the start of another, so the first size that matches is right.
    for (u32 size = 4; size <= std::min(code.size(), sizeof(Key::words)); size += 4) {
      const Key key(code, size);
      const Slot& slot = keys_[key.hash()];
      if (slot.key != key) continue;
      into = known_[slot.place];
      if (control_of(into) == Control::Branch) into.branch_target += address - into.address;
      into.address = address;
      return;
    }
    into = decoder_.decode(code, address);
    if (into.opcode == nullptr || into.size > sizeof(Key::words)) return;
    const Key key(code, into.size);
    Slot& slot = keys_[key.hash()];
    if (slot.key.size == 0) {
      slot.place = known_.size();
      known_.emplace_back();
    }
    slot.key = key;
    known_[slot.place] = into;
  }

 private:
  static constexpr unsigned kSlotBits = 15;
  static constexpr size_t kSlots = size_t{1} << kSlotBits;

  struct Key {
    Key() = default;
    Key(std::span<const u8> code, u32 bytes) : size(bytes) {
      for (size_t i = 0; i < bytes / 4; ++i) words[i] = load<u32>(&code[4 * i]);
    }

    size_t hash() const {
      constexpr u64 kOdd = 0x9e37'79b9'7f4a'7c15;
      return ((words[0] | u64{words[1]} << 32) * kOdd + words[2]) * kOdd >> (64 - kSlotBits);
    }
    bool operator==(const Key&) const = default;

    std::array<u32, 3> words{};
    u32 size = 0;
  };

  struct Slot {
    Key key;
    u32 place = 0;
  };

  Target target_;
  unsigned wave_size_;
  Decoder decoder_;
  std::vector<Slot> keys_;
  std::deque<Instruction> known_;
};

CachingDecoder& decoder_for(const KernelContext& context) {
  thread_local std::optional<CachingDecoder> decoder;
  const Target& target = context.program.code().target();
  if (!decoder || !decoder->serves(target, context.wave_size)) decoder.emplace(target, context.wave_size);
  return *decoder;
}

std::vector<Instruction>& storage() {
  thread_local std::vector<Instruction> instructions;
  if (instructions.size() > kMostKeptInstructions) instructions = std::vector<Instruction>();
  return instructions;
}

}  // namespace

DecodedCode::DecodedCode(const KernelContext& context) : context_(context), instructions_(storage()) {}

const DecodedCode::Function* DecodedCode::function_at(u64 address) {
  const Program& program = context_.program;
  const Symbol* symbol = program.function_at(address);
  if (symbol == nullptr) return nullptr;
  const auto [place, is_new] = functions_.try_emplace(symbol, Function{size_, size_});
  if (!is_new) return &place->second;
  CachingDecoder& decoder = decoder_for(context_);
  const std::span<const u8> code = std::span(program.image()).subspan(symbol->address, symbol->size);
  for (u64 offset = 0; offset + 4 <= code.size(); offset += instructions_[size_++].size) {
    if (size_ == kMostInstructions)
      throw Unsupported("the kernel and its functions have over {} instructions", kMostInstructions);
    if (size_ == instructions_.size()) instructions_.emplace_back();
    decoder.decode(code.subspan(offset), program.base() + symbol->address + offset, instructions_[size_]);
  }
  place->second.end = size_;
  return &place->second;
}

std::optional<Index> DecodedCode::find(const Function& function, u64 address) const {
  const auto all = std::span(instructions_).subspan(function.first, function.end - function.first);
  const auto found = std::ranges::lower_bound(all, address, {}, &Instruction::address);
  return found != all.end() && found->address == address ? std::optional(index_of(*found)) : std::nullopt;
}

}  // namespace lanediff::scan
