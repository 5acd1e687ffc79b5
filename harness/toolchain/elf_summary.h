#pragma once

#include <optional>
#include <string>

#include "support/files.h"

namespace lanediff {

// What tells a compiler from built code, and one build of a compiler from the next.
struct ElfSummary {
  bool is_amdgpu = false;
  bool is_relocatable = false;
  bool embeds_gpu_code = false;
  std::string build_id_note;
};

// Reads the headers alone. Nothing if the file is not 64-bit ELF.
std::optional<ElfSummary> summarize_elf(const fs::path& file);

}  // namespace lanediff
