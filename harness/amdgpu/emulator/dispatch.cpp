#include "emulator/dispatch.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "emulator/address_map.h"
#include "emulator/kernargs.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Where neither the launch nor the IR sizes a dynamic stack. It costs only as far as it is used.
constexpr u32 kDefaultStackBytes = 64 * 1024;

u64 plausible_stack(const Kernel& kernel, const SourceBounds& source) {
  return 2 * (kernel.descriptor.scratch_bytes + source.stack_bytes.value_or(kDefaultStackBytes));
}

}  // namespace

void check_workgroup_size(const Kernel& kernel, const Launch& launch) {
  if (kernel.required_workgroup_size && *kernel.required_workgroup_size != launch.block) {
    throw InputError("`{}` requires block = {}, but the case has {}", kernel.name,
                     *kernel.required_workgroup_size, launch.block);
  }
  if (kernel.max_workgroup_size && volume(launch.block) > *kernel.max_workgroup_size) {
    throw InputError("`{}` was built for at most {} work-items in a workgroup, but the case's block has {}",
                     kernel.name, *kernel.max_workgroup_size, volume(launch.block));
  }
}

const Symbol& symbol_of_variable(const CodeObject& code, const Buffer& variable) {
  const auto symbol = std::ranges::find_if(code.variables(), [&](const Symbol& candidate) {
    return candidate.name == variable.name || candidate.source_name == variable.name;
  });
  if (symbol == code.variables().end())
    throw InputError("the code has no device variable `{}`", variable.name);
  if (symbol->size != variable.initial.size()) {
    throw InputError("the device variable `{}` has {} bytes, but the case gives it {}", variable.name,
                     symbol->size, variable.initial.size());
  }
  return *symbol;
}

// HIP's limit includes the fixed part.
u64 scratch_bytes_of(const Kernel& kernel, const Launch& launch, const SourceBounds& source) {
  const u64 fixed = kernel.descriptor.scratch_bytes;
  if (!kernel.has_dynamic_stack) return fixed;
  const u64 stack = launch.stack_bytes   ? *launch.stack_bytes
                    : source.stack_bytes ? plausible_stack(kernel, source)
                                         : fixed + kDefaultStackBytes;
  return std::max(fixed, std::min(stack, kMaxStackBytes));
}

Dispatch::Dispatch(const Program& loaded, const Kernel& entry, const Launch& snapshot,
                   const SourceBounds& bounds)
    : KernelContext(loaded, entry), launch(snapshot), source(bounds) {
  const Subtarget& subtarget = program.subtarget();
  check_workgroup_size(kernel, launch);
  waves_per_workgroup = (volume(launch.block) + wave_size - 1) / wave_size;

  for (const Buffer& buffer : launch.buffers) {
    buffer_addresses.push_back(buffer.is_variable
                                   ? program.base() + symbol_of_variable(program.code(), buffer).address
                                   : buffer.address);
  }
  auto [bytes, lds_needed] = lay_out_kernargs(kernel, launch, buffer_addresses);
  kernargs = std::move(bytes);
  if (lds_needed > subtarget.lds_bytes) {
    throw InputError("the launch needs {} bytes of LDS, but {} has {}", lds_needed, subtarget.name,
                     subtarget.lds_bytes);
  }
  lds_bytes = lds_needed;

  const u64 scratch_needed = scratch_bytes_of(kernel, launch, source);
  if (scratch_needed > kScratchBytesPerWave / wave_size) {
    throw InputError("`{}` asks for {} bytes of scratch for each lane, more than a wave can have",
                     kernel.name, kernel.descriptor.scratch_bytes);
  }
  scratch_bytes = align_up(scratch_needed, 4);
  if (kernel.has_dynamic_stack && (source.is_compiled || !launch.stack_bytes))
    plausible_stack_bytes = plausible_stack(kernel, source);
}

Dim3 Dispatch::workgroup_id(u64 linear) const {
  const Dim3& grid = launch.grid;
  return {static_cast<u32>(linear % grid[0]), static_cast<u32>(linear / grid[0] % grid[1]),
          static_cast<u32>(linear / grid[0] / grid[1])};
}

// HSA's hsa_kernel_dispatch_packet_t.
Bytes Dispatch::dispatch_packet() const {
  constexpr u16 kKernelDispatchType = 2;
  Bytes packet(64);
  store<u16>(&packet[0], kKernelDispatchType);
  store<u16>(&packet[2], dimensions_of(launch));
  for (unsigned axis = 0; axis < 3; ++axis) {
    store<u16>(&packet[4 + 2 * axis], launch.block[axis]);
    store<u32>(&packet[12 + 4 * axis], launch.grid[axis] * launch.block[axis]);
  }
  store<u32>(&packet[24], scratch_bytes);
  store<u32>(&packet[28], lds_bytes);
  store<u64>(&packet[32], program.base() + kernel.entry - kernel.descriptor.entry_offset);
  store<u64>(&packet[40], kKernargBase);
  return packet;
}

// Code reads only the apertures' upper halves from amd_queue_t.
Bytes Dispatch::queue() {
  Bytes queue(256);
  store<u32>(&queue[0x40], kLdsAperture >> 32);
  store<u32>(&queue[0x44], kScratchAperture >> 32);
  return queue;
}

}  // namespace lanediff
