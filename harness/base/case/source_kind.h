#pragma once

#include <optional>

#include "support/files.h"

namespace lanediff {

enum class SourceKind { TextIr, Bitcode, MachineIr, Assembly, Hip, OpenCl, Glsl, Spirv, CodeObject };

// By the file's extension, in either letter case.
std::optional<SourceKind> source_kind(const fs::path& file);

inline bool is_shader(const fs::path& file) {
  return source_kind(file) == SourceKind::Glsl || source_kind(file) == SourceKind::Spirv;
}

inline bool is_ir(const fs::path& file) {
  return source_kind(file) == SourceKind::TextIr || source_kind(file) == SourceKind::Bitcode;
}

}  // namespace lanediff
