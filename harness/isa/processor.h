#pragma once

#include <span>
#include <string_view>

#include "case/target.h"
#include "support/bytes.h"

namespace lanediff {

enum class Generation : u8 { Vega, Cdna1, Cdna2, Cdna3, Cdna4 };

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
  unsigned wave_size = 64;
  u32 lds_bytes = 64 * 1024;
  unsigned vgpr_granule = 4;
  AgprFile agprs = AgprFile::None;
  bool has_sramecc = false;
  // All three work-item ids arrive in v0.
  bool packs_workitem_ids = false;
  // Hardware sets up FLAT_SCRATCH, and a scratch instruction says whether it has a vector address.
  bool has_architected_scratch = false;
  bool preloads_kernargs = false;
  bool flushes_global_f32_atomics = false;
};

std::span<const Processor> emulated_processors();
// Throws Unsupported for a GPU that the emulator does not know.
const Processor& processor_of(const Target& target);

}  // namespace lanediff
