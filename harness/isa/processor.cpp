#include "isa/processor.h"

#include <array>

#include "support/error.h"

namespace lanediff {
namespace {

constexpr Processor cdna3(std::string_view name, Generation generation, u32 lds_bytes) {
  return {.name = name,
          .generation = generation,
          .lds_bytes = lds_bytes,
          .vgpr_granule = 8,
          .agprs = AgprFile::Unified,
          .has_sramecc = true,
          .packs_workitem_ids = true,
          .has_architected_scratch = true,
          .preloads_kernargs = true};
}

constexpr Processor rdna(std::string_view name, Generation generation) {
  return {.name = name,
          .generation = generation,
          .wave_size = 32,
          .packs_workitem_ids = generation == Generation::Rdna3,
          .has_architected_scratch = generation == Generation::Rdna3,
          .global_atomics_obey_mode = true,
          .tells_wave_index = true,
          .sgprs = 106};
}

constexpr std::array kProcessors{
    Processor{.name = "gfx900"},
    Processor{.name = "gfx902"},
    Processor{.name = "gfx906", .has_sramecc = true},
    Processor{.name = "gfx908",
              .generation = Generation::Cdna1,
              .agprs = AgprFile::Separate,
              .has_sramecc = true,
              .flushes_global_f32_atomics = true},
    Processor{.name = "gfx90a",
              .generation = Generation::Cdna2,
              .vgpr_granule = 8,
              .agprs = AgprFile::Unified,
              .has_sramecc = true,
              .packs_workitem_ids = true,
              .preloads_kernargs = true,
              .flushes_global_f32_atomics = true},
    cdna3("gfx942", Generation::Cdna3, 64 * 1024),
    cdna3("gfx950", Generation::Cdna4, 160 * 1024),
    rdna("gfx1030", Generation::Rdna2),
    rdna("gfx1031", Generation::Rdna2),
    rdna("gfx1032", Generation::Rdna2),
    rdna("gfx1033", Generation::Rdna2),
    rdna("gfx1034", Generation::Rdna2),
    rdna("gfx1035", Generation::Rdna2),
    rdna("gfx1036", Generation::Rdna2),
    rdna("gfx1100", Generation::Rdna3),
    rdna("gfx1101", Generation::Rdna3),
    rdna("gfx1102", Generation::Rdna3),
    rdna("gfx1103", Generation::Rdna3),
};

}  // namespace

std::span<const Processor> emulated_processors() { return kProcessors; }

const Processor& processor_of(const Target& target) {
  for (const Processor& processor : kProcessors) {
    if (processor.name == target.processor) return processor;
  }
  throw Unsupported("the emulator does not run {}; `lanediff doctor` lists its targets", target.processor);
}

}  // namespace lanediff
