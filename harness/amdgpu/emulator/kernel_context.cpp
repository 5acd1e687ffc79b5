#include "emulator/kernel_context.h"

#include "support/error.h"

namespace lanediff {

KernelContext::KernelContext(const Program& loaded, const Kernel& entry)
    : program(loaded), kernel(entry), wave_size(entry.wave_size) {
  const Subtarget& subtarget = program.subtarget();
  if (wave_size < subtarget.wave_size())
    throw InputError("`{}` was built for waves of {}, which {} lacks", kernel.name, wave_size,
                     subtarget.name);
  sgprs = std::min(subtarget.addressable_sgprs(),
                   subtarget.allocated_sgprs(kernel.descriptor.sgpr_granules).value_or(kVcc));
  constexpr unsigned kFileSize = kAgpr0 - kVgpr0;
  const unsigned allocated = kernel.descriptor.vgpr_granules * subtarget.vgpr_granule(wave_size);
  const unsigned first_agpr = subtarget.has_unified_vgprs() ? kernel.descriptor.accum_offset : 0;
  vgprs = std::min(allocated, subtarget.has_unified_vgprs() ? first_agpr : kFileSize);
  agprs = !subtarget.has(Feature::MAIInsts)
              ? 0
              : std::min(allocated - std::min(first_agpr, allocated), kFileSize);
}

}  // namespace lanediff
