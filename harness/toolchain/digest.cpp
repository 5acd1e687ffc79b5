#include "toolchain/digest.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include "toolchain/elf_summary.h"

namespace lanediff {

std::string digest(std::string_view content) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(content)), /*LowerCase=*/true);
}

std::string file_stamp(const fs::path& file) {
  std::error_code ignored;
  const std::optional<ElfSummary> elf = summarize_elf(file);
  return fmt::format("{} {} {} {}\n", fs::canonical(file, ignored).string(),
                     elf ? llvm::toHex(elf->build_id_note) : "", fs::file_size(file, ignored),
                     fs::last_write_time(file, ignored).time_since_epoch().count());
}

}  // namespace lanediff
