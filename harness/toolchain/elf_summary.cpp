#include "toolchain/elf_summary.h"

#include <elf.h>

#include <fstream>

#include "support/bytes.h"
#include "toolchain/text.h"

namespace lanediff {
namespace {

// Zeros stand in for what lies past the end of a truncated file.
std::string read_at(std::ifstream& in, u64 offset, u64 size) {
  std::string bytes(size, '\0');
  in.clear();
  in.seekg(static_cast<std::streamoff>(offset));
  in.read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

template <class Record>
Record read_record(std::ifstream& in, u64 offset) {
  return load<Record>(read_at(in, offset, sizeof(Record)).data());
}

}  // namespace

std::optional<ElfSummary> summarize_elf(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  const auto header = read_record<Elf64_Ehdr>(in, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) return {};

  ElfSummary summary{.is_amdgpu = header.e_machine == EM_AMDGPU, .is_relocatable = header.e_type == ET_REL};
  const auto section_at = [&](u64 index) {
    return read_record<Elf64_Shdr>(in, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  constexpr u64 kLongestOfInterest = 64;
  const u64 names = section_at(header.e_shstrndx).sh_offset;
  for (u64 index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = section_at(index);
    std::string name = read_at(in, names + section.sh_name, kLongestOfInterest);
    name.resize(std::min(name.find('\0'), name.size()));
    summary.embeds_gpu_code |= text::is_any(name, {".hip_fatbin", ".llvm.offloading"});
    if (name == ".note.gnu.build-id") {
      summary.build_id_note = read_at(in, section.sh_offset, std::min(section.sh_size, kLongestOfInterest));
    }
  }
  return summary;
}

}  // namespace lanediff
