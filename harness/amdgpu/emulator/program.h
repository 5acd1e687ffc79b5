#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "code_object/code_object.h"
#include "emulator/address_map.h"
#include "isa/decoder.h"
#include "isa/indexing.h"

namespace lanediff {

// Instructions that run one after another under one EXEC mask. Only the last may branch, touch memory, or
// change EXEC or MODE.
struct DecodedBlock {
  std::vector<Instruction> instructions;
  // Those before the last that do anything: RDNA3 code is a quarter hints.
  std::vector<std::pair<Execute, const Instruction*>> body;
  // Of `instructions`, without a division.
  u64 length = 0;
  u64 address = 0;
  // Small and dense, so that observers can keep a table of blocks.
  u32 id = 0;
  // How many registers of each file it needs.
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;
  bool is_relative_move = false;
  mutable std::atomic<bool> has_had_lanes{false};
  // Found on first use.
  mutable std::atomic<const DecodedBlock*> next{nullptr};
  mutable std::atomic<const DecodedBlock*> taken{nullptr};

  const Instruction& last() const { return instructions.back(); }
};

// A code object, loaded and decoded as far as it has run. Safe to share between threads.
class Program {
 public:
  // Throws Unsupported for a target that the emulator does not know.
  // `image`, if given, is the code's for that base, so that the programs of many kernels can share one.
  explicit Program(std::shared_ptr<const CodeObject> code, u64 base = kImageBase,
                   std::shared_ptr<const Bytes> image = {});

  const CodeObject& code() const { return *code_; }
  const Subtarget& subtarget() const { return subtarget_; }
  const Bytes& image() const { return *image_; }
  // The guest address of the image's first byte.
  u64 base() const { return base_; }

  // Throws OutOfBounds where there is no code.
  const DecodedBlock& block_at(u64 address, unsigned wave_size = kDefaultWaveSize) const;
  // The one instruction at `address`, as it acts in that state.
  const DecodedBlock& indexed_block_at(u64 address, const Indexing& indexing,
                                       unsigned wave_size = kDefaultWaveSize) const;

  // The function that a guest address lies in.
  const Symbol* function_at(u64 address) const;
  // The instructions that have run, by their addresses in the code object, sorted. A block of vector code
  // counts only once some lane was on in it.
  std::vector<u64> executed() const;
  // Their share of the functions that they lie in.
  double coverage() const;
  // Whether any run has come to such an instruction.
  bool has_reached(bool (*is_such)(const Instruction&)) const;

 private:
  // One code object may hold kernels for both wave sizes, in which the same bits name other registers.
  struct Decoded {
    Decoded(const Target& target, unsigned wave_size) : decoder(target, wave_size) {}

    Decoder decoder;
    std::map<u64, const DecodedBlock*> by_address;
    std::map<std::pair<u64, Indexing>, const DecodedBlock*> by_indexing;
  };

  Decoded& decoded_for(unsigned wave_size) const;
  std::span<const u8> code_at(u64 address) const;
  DecodedBlock& add_block(std::vector<Instruction> instructions) const;

  std::shared_ptr<const CodeObject> code_;
  const Subtarget& subtarget_;
  u64 base_;
  std::shared_ptr<const Bytes> image_;

  mutable std::mutex mutex_;
  mutable std::deque<DecodedBlock> blocks_;
  mutable std::map<unsigned, Decoded> by_wave_size_;
};

}  // namespace lanediff
