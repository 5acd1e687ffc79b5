#pragma once

#include "case/launch.h"
#include "emulator/kernel_context.h"
#include "emulator/source_bounds.h"

namespace lanediff {

// These two throw InputError where the launch does not fit the code.
void check_workgroup_size(const Kernel& kernel, const Launch& launch);
const Symbol& symbol_of_variable(const CodeObject& code, const Buffer& variable);

// For each lane, with the dynamic stack if the kernel has one.
u64 scratch_bytes_of(const Kernel& kernel, const Launch& launch, const SourceBounds& source);

// A launch fitted to one kernel: what the runtime and the command processor work out before any wave starts.
struct Dispatch : KernelContext {
  // Throws InputError where the launch does not fit the kernel.
  Dispatch(const Program& program, const Kernel& kernel, const Launch& launch,
           const SourceBounds& source = {});

  const Launch& launch;
  const SourceBounds source;

  Bytes kernargs;
  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;
  // A stack that overflows, but not past this, may be a correct one that went deep.
  u64 plausible_stack_bytes = 0;
  unsigned waves_per_workgroup = 0;
  // Of each of the launch's buffers. A device variable's depends on the build.
  std::vector<u64> buffer_addresses;

  Dim3 workgroup_id(u64 linear) const;
  Bytes dispatch_packet() const;
  static Bytes queue();
};

}  // namespace lanediff
