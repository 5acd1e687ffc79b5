#include "case/source_kind.h"

#include <llvm/ADT/StringSwitch.h>

namespace lanediff {

std::optional<SourceKind> source_kind(const fs::path& file) {
  const std::string extension = llvm::StringRef(file.extension().string()).lower();
  return llvm::StringSwitch<std::optional<SourceKind>>(extension)
      .Cases({".ll", ".llir"}, SourceKind::TextIr)
      .Case(".bc", SourceKind::Bitcode)
      .Case(".mir", SourceKind::MachineIr)
      .Cases({".s", ".amdgcn"}, SourceKind::Assembly)
      .Cases({".hip", ".cpp", ".cc", ".cxx", ".cu"}, SourceKind::Hip)
      .Case(".cl", SourceKind::OpenCl)
      .Case(".comp", SourceKind::Glsl)
      .Case(".spv", SourceKind::Spirv)
      .Cases({".hsaco", ".co"}, SourceKind::CodeObject)
      .Default(std::nullopt);
}

}  // namespace lanediff
