#include "emulator/kernargs.h"

#include <algorithm>

#include "case/pointers.h"
#include "emulator/address_map.h"
#include "support/error.h"

namespace lanediff {
namespace {

std::vector<KernelParameter> natural_layout(const Launch& launch) {
  std::vector<KernelParameter> parameters;
  u32 end = 0;
  for (const Argument& argument : launch.arguments) {
    const auto size = static_cast<u32>(argument.kind == Argument::Kind::Local ? 4 : argument.bytes.size());
    const u32 alignment = std::clamp(size & -size, 1U, argument.kind == Argument::Kind::Struct ? 8U : 16U);
    parameters.push_back({.offset = static_cast<u32>(align_up(end, alignment)), .size = size});
    end = parameters.back().offset + size;
  }
  return parameters;
}

void check_fit(const Kernel& kernel, size_t position, const KernelParameter& parameter,
               const Argument& argument) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError("argument {} (`{}`) does not fit `{}`: {}", position + 1, argument.name, kernel.name,
                     cause);
  };
  if (parameter.kind.empty()) return;
  const bool wants_lds = parameter.kind == "dynamic_shared_pointer";
  if (wants_lds && argument.kind != Argument::Kind::Local)
    refuse("the kernel takes a __local pointer; give it `local = BYTES`");
  if (!wants_lds && argument.kind == Argument::Kind::Local)
    refuse("the kernel takes no __local pointer there");
  if (wants_lds) return;
  if (parameter.kind == "global_buffer" && argument.kind == Argument::Kind::Scalar) {
    refuse(R"(the kernel takes a pointer; give it `count` or `data`, or type = "ptr")");
  }
  if (parameter.kind == "by_value" && argument.kind == Argument::Kind::Pointer) {
    refuse(fmt::format("the kernel takes a value of {} bytes, not a buffer; give it `value` or `fields`",
                       parameter.size));
  }
  // A vector of three takes the room of four.
  const bool is_padded_vector =
      argument.bytes.size() % 3 == 0 && argument.bytes.size() / 3 * 4 == parameter.size;
  if (argument.bytes.size() != parameter.size && !is_padded_vector) {
    refuse(fmt::format("the kernel takes {} bytes, and the case gives {}", parameter.size,
                       argument.bytes.size()));
  }
}

// LLVM's AMDGPUUsage, "AMDHSA Code Object V5 Kernel Argument Metadata Map". Grids are whole workgroups from
// the origin, so remainders and offsets are 0.
u64 hidden_value(std::string_view kind, const Launch& launch) {
  kind.remove_prefix(std::string_view("hidden_").size());
  const auto along_axis = [&](const Dim3& size) {
    return size[kind.ends_with('x') ? 0 : kind.ends_with('y') ? 1 : 2];
  };
  if (kind.starts_with("block_count_")) return along_axis(launch.grid);
  if (kind.starts_with("group_size_")) return along_axis(launch.block);
  if (kind.starts_with("remainder_") || kind.starts_with("global_offset_") || kind == "none") return 0;
  if (kind == "grid_dims") return dimensions_of(launch);
  if (kind == "dynamic_lds_size") return launch.dynamic_lds;
  if (kind == "private_base") return kScratchAperture >> 32;
  if (kind == "shared_base") return kLdsAperture >> 32;
  if (kind == "queue_ptr") return kQueueBase;
  if (kind == "hostcall_buffer") return kHostcallBase;
  if (kind == "printf_buffer") return kPrintfBufferBase;
  return kRuntimeServicesBase;
}

}  // namespace

unsigned dimensions_of(const Launch& launch) {
  const auto is_used = [&](unsigned axis) { return launch.grid[axis] > 1 || launch.block[axis] > 1; };
  return is_used(2) ? 3 : is_used(1) ? 2 : 1;
}

Kernargs lay_out_kernargs(const Kernel& kernel, const Launch& launch, std::span<const u64> addresses) {
  const std::vector<KernelParameter> parameters =
      kernel.parameters ? *kernel.parameters : natural_layout(launch);
  const auto wanted = static_cast<size_t>(std::ranges::count(parameters, false, &KernelParameter::is_hidden));
  if (wanted != launch.arguments.size()) {
    throw InputError("`{}` takes {} argument{}, but the case gives {}", kernel.name, wanted,
                     wanted == 1 ? "" : "s", launch.arguments.size());
  }
  u64 size = kernel.kernarg_bytes;
  for (const KernelParameter& parameter : parameters)
    size = std::max(size, u64{parameter.offset} + parameter.size);
  if (size > kMaxKernargBytes)
    throw InputError("`{}` has {} bytes of arguments; the limit is {}", kernel.name, size, kMaxKernargBytes);

  // Scalar loads take whole dwords.
  Kernargs kernargs{Bytes(align_up(size, 4)), u64{kernel.descriptor.lds_bytes} + launch.dynamic_lds};
  size_t position = 0;
  for (const KernelParameter& parameter : parameters) {
    u8* place = kernargs.bytes.data() + parameter.offset;
    const auto put = [&](u64 value) {
      std::copy_n(reinterpret_cast<const u8*>(&value), std::min<size_t>(parameter.size, sizeof value), place);
    };
    if (parameter.is_hidden()) {
      put(hidden_value(parameter.kind, launch));
      continue;
    }
    const Argument& argument = launch.arguments[position];
    check_fit(kernel, position++, parameter, argument);
    if (argument.kind == Argument::Kind::Local) {
      const u64 offset = align_up(kernargs.lds_bytes, std::max(parameter.pointee_alignment, 16U));
      put(offset);
      kernargs.lds_bytes = offset + argument.lds_bytes;
    } else {
      std::ranges::copy(argument.bytes, place);
      if (!addresses.empty())
        move_variable_pointers(launch, addresses, Towards::Loaded, {place, argument.bytes.size()},
                               argument.pointer_offsets);
    }
  }
  return kernargs;
}

}  // namespace lanediff
