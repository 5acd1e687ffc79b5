#include "code_object/elf_file.h"

#include <llvm/Object/ELF.h>

#include <algorithm>

#include "support/error.h"

namespace lanediff {
namespace {

namespace elf = llvm::ELF;
using Reader = llvm::object::ELF64LEFile;
using SectionHeader = Reader::Elf_Shdr;

constexpr std::string_view kMagic = "\177ELF";
constexpr u64 kLargestPage = 1 << 16;

void check(llvm::Error error) {
  if (error) throw InputError("is truncated or damaged: {}", llvm::toString(std::move(error)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  if (!result) check(result.takeError());
  return std::move(*result);
}

std::string_view as_text(llvm::ArrayRef<u8> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

Reader open(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw InputError("is not a code object: it is no ELF file");
  Reader reader = checked(Reader::create(bytes));
  if (reader.getHeader().getFileClass() != elf::ELFCLASS64 || !reader.isLE()) {
    throw InputError("is not a 64-bit little-endian ELF file");
  }
  return reader;
}

void check_header(const Reader::Elf_Ehdr& header) {
  if (header.e_machine != elf::EM_AMDGPU) throw InputError("is not a code object: it is not for an AMD GPU");
  if (header.e_type != elf::ET_DYN)
    throw InputError("is not a linked code object; link it with ld.lld -shared");
  if (header.e_ident[elf::EI_OSABI] != elf::ELFOSABI_AMDGPU_HSA) {
    throw Unsupported("is not for the HSA runtime; build it for amdgcn-amd-amdhsa");
  }
}

void read_segments(const Reader& reader, ElfFile& file) {
  for (const auto& header : checked(reader.program_headers())) {
    if (header.p_type != elf::PT_LOAD || header.p_memsz == 0) continue;
    const Segment place{header.p_vaddr, header.p_memsz, (header.p_flags & elf::PF_W) != 0,
                        (header.p_flags & elf::PF_X) != 0};
    if (place.address > kMaxImageBytes || place.size > kMaxImageBytes - place.address) {
      throw InputError("has a segment that ends past the limit of {} MiB", kMaxImageBytes >> 20);
    }
    if (header.p_filesz > place.size || place.address < file.image_size) {
      throw InputError("is damaged: the segment at {:#x} has a wrong size or place", place.address);
    }
    file.segments.push_back({place, as_text(checked(reader.getSegmentContents(header)))});
    file.image_size = place.address + place.size;
  }
}

ElfSection read_section(const Reader& reader, const SectionHeader& header) {
  ElfSection section{.name = checked(reader.getSectionName(header)),
                     .address = header.sh_addr,
                     .size = header.sh_size,
                     .loaded = (header.sh_flags & elf::SHF_ALLOC) != 0,
                     .executable = (header.sh_flags & elf::SHF_EXECINSTR) != 0};
  if (header.sh_type != elf::SHT_NOBITS)
    section.content = as_text(checked(reader.getSectionContents(header)));
  return section;
}

// Sections and segments describe the same memory twice, which exposes a damaged size in either.
void check_sections_match_segments(const ElfFile& file) {
  u64 end = 0;
  for (const ElfSection& section : file.sections) {
    if (!section.loaded || section.size == 0) continue;
    const auto holds_section = [&](const ElfSegment& segment) {
      const u64 offset = section.address - segment.place.address;
      if (offset > segment.place.size || section.size > segment.place.size - offset) return false;
      if (section.content.empty()) return !section.executable;
      return offset + section.size <= segment.content.size() &&
             segment.content.data() + offset == section.content.data();
    };
    if (std::ranges::none_of(file.segments, holds_section)) {
      throw InputError("is damaged: the section at {:#x} lies in no segment", section.address);
    }
    end = std::max(end, section.address + section.size);
  }
  if (end == 0) throw InputError("has no sections to load");
  if (file.image_size > end + kLargestPage)
    throw InputError("is damaged: a segment reaches far past its sections");
}

void read_symbols(const Reader& reader, const SectionHeader& table, ElfFile& file) {
  const llvm::StringRef names = checked(reader.getStringTableForSymtab(table));
  for (const auto& entry : checked(reader.symbols(&table))) {
    const u8 type = entry.getType();
    if (type != elf::STT_FUNC && type != elf::STT_OBJECT && type != elf::STT_NOTYPE) continue;
    if (entry.isUndefined() || entry.isReserved()) continue;
    const ElfSymbol symbol{.name = checked(entry.getName(names)),
                           .kind = type == elf::STT_FUNC     ? ElfSymbol::Kind::Function
                                   : type == elf::STT_OBJECT ? ElfSymbol::Kind::Object
                                                             : ElfSymbol::Kind::Label,
                           .address = entry.st_value,
                           .size = entry.st_size,
                           .section = entry.st_shndx,
                           .is_local = entry.getBinding() == elf::STB_LOCAL};
    const ElfSection* section =
        symbol.section < file.sections.size() ? &file.sections[symbol.section] : nullptr;
    if (section != nullptr && (!section->loaded || section->size == 0)) continue;
    if (section != nullptr && section->holds(symbol.address, symbol.size)) {
      file.symbols.push_back(symbol);
    } else if (symbol.kind != ElfSymbol::Kind::Label) {
      // A linker's own labels, such as _end, may lie anywhere.
      throw InputError("is damaged: the symbol at {:#x} lies outside its section", symbol.address);
    }
  }
}

void read_relocations(const Reader& reader, const SectionHeader& table, ElfFile& file) {
  for (const auto& entry : checked(reader.relas(table))) {
    ElfRelocation relocation{
        .address = entry.r_offset, .type = entry.getType(false), .addend = entry.r_addend};
    if (const u32 index = entry.getSymbol(false); index != 0) {
      const SectionHeader& symbols = *checked(reader.getSection(table.sh_link));
      const auto& symbol = *checked(reader.getSymbol(&symbols, index));
      if (!symbol.isUndefined()) {
        relocation.symbol_value = symbol.st_value;
        relocation.symbol_moves_with_base = !symbol.isAbsolute();
      } else if (symbol.getBinding() != elf::STB_WEAK) {
        relocation.undefined = checked(symbol.getName(checked(reader.getStringTableForSymtab(symbols))));
      }
    }
    file.relocations.push_back(relocation);
  }
}

void read_notes(const Reader& reader, const SectionHeader& section, ElfFile& file) {
  llvm::Error error = llvm::Error::success();
  for (const auto& note : reader.notes(section, error)) {
    if (note.getName() == "AMDGPU" && note.getType() == elf::NT_AMDGPU_METADATA) {
      file.metadata_notes.push_back(as_text(note.getDesc(std::max<u64>(section.sh_addralign, 4))));
    }
  }
  check(std::move(error));
}

}  // namespace

const ElfSection* ElfFile::section_at(u64 address, u64 size) const {
  const auto found =
      std::ranges::find_if(sections, [&](const ElfSection& s) { return s.holds(address, size); });
  return found == sections.end() ? nullptr : &*found;
}

ElfFile read_elf_file(std::string_view bytes) {
  const Reader reader = open(bytes);
  check_header(reader.getHeader());
  ElfFile file{.abi_version = reader.getHeader().e_ident[elf::EI_ABIVERSION],
               .flags = reader.getHeader().e_flags};
  const auto headers = checked(reader.sections());
  for (const SectionHeader& header : headers) file.sections.push_back(read_section(reader, header));
  read_segments(reader, file);
  check_sections_match_segments(file);
  for (const SectionHeader& header : headers) {
    const u32 type = header.sh_type;
    if (type == elf::SHT_SYMTAB || type == elf::SHT_DYNSYM) read_symbols(reader, header, file);
    if (type == elf::SHT_NOTE) read_notes(reader, header, file);
    if ((header.sh_flags & elf::SHF_ALLOC) == 0) continue;
    if (type == elf::SHT_RELA) read_relocations(reader, header, file);
    if (type == elf::SHT_REL || type == elf::SHT_RELR) file.has_other_relocations = true;
  }
  return file;
}

bool has_gpu_code(std::string_view bytes) {
  if (!bytes.starts_with(kMagic) ||
      (bytes.size() > elf::EI_DATA &&
       (bytes[elf::EI_CLASS] != elf::ELFCLASS64 || bytes[elf::EI_DATA] != elf::ELFDATA2LSB)))
    return false;
  const Reader reader = open(bytes);
  return reader.getHeader().e_machine == elf::EM_AMDGPU ||
         std::ranges::any_of(checked(reader.sections()), [&](const SectionHeader& header) {
           const llvm::StringRef name = checked(reader.getSectionName(header));
           return (name == ".hip_fatbin" && header.sh_type != elf::SHT_NOBITS) || name == ".rocm_kpack_ref";
         });
}

std::optional<std::string_view> host_fat_binary(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) return std::nullopt;
  const Reader reader = open(bytes);
  if (reader.getHeader().e_machine == elf::EM_AMDGPU) return std::nullopt;
  for (const SectionHeader& header : checked(reader.sections())) {
    if (checked(reader.getSectionName(header)) == ".rocm_kpack_ref")
      throw Unsupported("keeps its GPU code in a .kpack file, which lanediff cannot read");
  }
  for (const SectionHeader& header : checked(reader.sections())) {
    if (checked(reader.getSectionName(header)) == ".hip_fatbin") return read_section(reader, header).content;
  }
  throw InputError("holds no GPU code: it is a host's file with no .hip_fatbin section");
}

}  // namespace lanediff
