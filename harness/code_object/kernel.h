#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/bytes.h"

namespace lanediff {

// The 64-byte kernel descriptor (LLVM's AMDGPUUsage, "Kernel Descriptor"). What the resource words mean
// depends on the generation, so the emulator reads them.
struct KernelDescriptor {
  u32 lds_bytes = 0;
  u32 scratch_bytes = 0;
  u32 kernarg_bytes = 0;
  i64 entry_offset = 0;
  u32 rsrc1 = 0;
  u32 rsrc2 = 0;
  u32 rsrc3 = 0;
  u16 code_properties = 0;
  u16 kernarg_preload = 0;
};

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
