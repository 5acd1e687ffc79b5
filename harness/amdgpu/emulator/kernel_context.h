#pragma once

#include "code_object/kernel.h"
#include "emulator/program.h"

namespace lanediff {

// What every launch of a kernel has in common.
struct KernelContext {
  // Throws InputError for a wave size that the processor lacks.
  KernelContext(const Program& program, const Kernel& kernel);

  const Program& program;
  const Kernel& kernel;
  const unsigned wave_size;
  unsigned sgprs = 0;
  unsigned vgprs = 0;
  unsigned agprs = 0;

  const Subtarget& subtarget() const { return program.subtarget(); }
  // In tgsplit mode a workgroup is spread over compute units, and has no LDS.
  bool is_tg_split() const { return subtarget().has(Feature::TgSplitSupport) && kernel.descriptor.tg_split; }
  bool is_wgp_mode() const {
    return subtarget().has(Feature::SupportsWGP) && kernel.descriptor.workgroup_processor_mode;
  }
};

}  // namespace lanediff
