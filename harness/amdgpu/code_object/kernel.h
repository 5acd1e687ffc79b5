#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

// The kernel descriptor, by the names of its .amdhsa_ directives (LLVM's AMDGPUUsage, "Kernel Descriptor").
// A field means something only on a processor that has its feature.
struct KernelDescriptor {
  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;
  u32 kernarg_bytes = 0;
  i64 entry_offset = 0;

  u32 vgpr_granules = 1;
  u32 sgpr_granules = 1;
  u32 accum_offset = 0;
  // The rounding and denormal bits of MODE.
  u32 float_mode = 0;
  bool dx10_clamp = false;
  bool ieee_mode = false;
  bool fp16_overflow = false;
  bool workgroup_processor_mode = false;
  bool tg_split = false;

  struct UserSgprs {
    u32 count = 0;
    bool private_segment_buffer = false;
    bool dispatch_ptr = false;
    bool queue_ptr = false;
    bool kernarg_segment_ptr = false;
    bool dispatch_id = false;
    bool flat_scratch_init = false;
    bool private_segment_size = false;
    // In dwords.
    u32 kernarg_preload_length = 0;
    u32 kernarg_preload_offset = 0;

    bool operator==(const UserSgprs&) const = default;
  } user_sgprs;

  std::array<bool, 3> workgroup_id{};
  bool workgroup_info = false;
  bool enable_private_segment = false;
  u32 workitem_id_axes = 1;
  bool wavefront_size32 = false;
  bool uses_dynamic_stack = false;

  bool operator==(const KernelDescriptor&) const = default;
};

// Far more than any runtime passes.
constexpr u64 kMaxKernargBytes = 1 << 20;

struct KernelParameter {
  std::string name;
  // The metadata's .value_kind: by_value, global_buffer, dynamic_shared_pointer, hidden_block_count_x...
  std::string kind;
  u32 offset = 0;
  u32 size = 0;
  u32 pointee_alignment = 0;

  bool is_hidden() const { return kind.starts_with("hidden_"); }
};

struct Kernel {
  std::string symbol;
  // Demangled, without its parameter list or return type.
  std::string name;
  // An address in the code object, as a disassembler shows it.
  u64 entry = 0;
  KernelDescriptor descriptor;
  // Absent in assembly written without metadata.
  std::optional<std::vector<KernelParameter>> parameters;
  // The larger of the descriptor's and the metadata's: some releases leave the descriptor's at 0.
  u32 kernarg_bytes = 0;
  std::optional<u32> max_workgroup_size;
  std::optional<std::array<u32, 3>> required_workgroup_size;
  bool has_dynamic_stack = false;
  unsigned wave_size = 64;
};

}  // namespace lanediff
