#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "code_object/code_object.h"

namespace lanediff {

struct ElfSection {
  std::string_view name;
  u64 address = 0;
  u64 size = 0;
  // Empty for .bss.
  std::string_view content;
  bool loaded = false;
  bool executable = false;

  bool holds(u64 start, u64 bytes) const {
    return loaded && start >= address && bytes <= size && start - address <= size - bytes;
  }
};

struct ElfSegment {
  Segment place;
  std::string_view content;
};

// One that is defined in a loaded section.
struct ElfSymbol {
  enum class Kind { Function, Object, Label };

  std::string_view name;
  Kind kind = Kind::Label;
  u64 address = 0;
  u64 size = 0;
  size_t section = 0;
  bool is_local = false;
};

struct ElfRelocation {
  u64 address = 0;
  u32 type = 0;
  i64 addend = 0;
  u64 symbol_value = 0;
  bool symbol_moves_with_base = false;
  // The symbol's name, if nothing defines it.
  std::optional<std::string_view> undefined;
};

// The parts of a linked AMDGPU ELF file, as views into its bytes. They agree with each other: every symbol
// lies in its section, and every loaded section in a segment.
struct ElfFile {
  u8 abi_version = 0;
  u32 flags = 0;
  std::vector<ElfSection> sections;
  std::vector<ElfSegment> segments;
  u64 image_size = 0;
  // From both .symtab and .dynsym, so most are here twice.
  std::vector<ElfSymbol> symbols;
  std::vector<ElfRelocation> relocations;
  // Relocations in a form that the HSA loader does not take either.
  bool has_other_relocations = false;
  std::vector<std::string_view> metadata_notes;

  // The loaded section that has all these bytes.
  const ElfSection* section_at(u64 address, u64 size) const;
};

// Like all the readers in this folder, these throw only the cause; the caller adds the file's name.
ElfFile read_elf_file(std::string_view bytes);
// The .hip_fatbin section of a host's ELF file. Nothing if `bytes` is not a host's ELF file.
std::optional<std::string_view> host_fat_binary(std::string_view bytes);
// Whether it is a 64-bit ELF file for an AMD GPU, or a host's that has or names code for one.
bool has_gpu_code(std::string_view bytes);

}  // namespace lanediff
