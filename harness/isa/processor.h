#pragma once

#include <span>
#include <string_view>

#include "case/target.h"
#include "support/bytes.h"

namespace lanediff {

// Each has a manual of its own.
enum class Generation : u8 { Vega, Cdna1, Cdna2, Cdna3, Cdna4, Rdna2, Rdna3 };

// Generations that lay out instructions and buffer resources alike.
enum class Family : u8 { Gfx9, Gfx10, Gfx11 };

constexpr Family family_of(Generation generation) {
  return generation == Generation::Rdna3   ? Family::Gfx11
         : generation == Generation::Rdna2 ? Family::Gfx10
                                           : Family::Gfx9;
}

// For a parameter that may leave the choice to the processor.
constexpr unsigned kDefaultWaveSize = 0;

enum class AgprFile : u8 {
  None,
  // As many AGPRs as VGPRs, in a file of their own.
  Separate,
  // One allocation, split where the kernel descriptor says. Memory instructions reach AGPRs too.
  Unified,
};

// Everything that the emulator needs to know about a GPU.
struct Processor {
  std::string_view name;
  Generation generation = Generation::Vega;
  // What compilers choose unless they are told otherwise. Every processor also runs waves of 64.
  unsigned wave_size = 64;
  u32 lds_bytes = 64 * 1024;
  // What the kernel descriptor counts in, for a wave of 64. It is twice that for a wave of 32.
  unsigned vgpr_granule = 4;
  AgprFile agprs = AgprFile::None;
  bool has_sramecc = false;
  // All three work-item ids arrive in v0.
  bool packs_workitem_ids = false;
  // Hardware sets up FLAT_SCRATCH, and a scratch instruction says whether it has a vector address.
  bool has_architected_scratch = false;
  bool preloads_kernargs = false;
  bool flushes_global_f32_atomics = false;
  bool global_atomics_obey_mode = false;
  // The workgroup's information has a field for the wave's index.
  bool tells_wave_index = false;
  unsigned sgprs = 102;

  Family family() const { return family_of(generation); }
  unsigned wave_size_or_default(unsigned lanes) const {
    return lanes == kDefaultWaveSize ? wave_size : lanes;
  }
};

std::span<const Processor> emulated_processors();
// Throws Unsupported for a GPU that the emulator does not know.
const Processor& processor_of(const Target& target);

}  // namespace lanediff
