#include "code_object/source_lines.h"

#include <fmt/core.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <map>

#include "support/shown_path.h"

namespace lanediff {
namespace {

namespace dwarf = llvm::dwarf;
using Cursor = llvm::DataExtractor::Cursor;
using LineTable = llvm::DWARFDebugLine::LineTable;

constexpr u8 kAddressBytes = 8;

void ignore(llvm::Error error) { llvm::consumeError(std::move(error)); }

bool is_usual_form(u64 content, u64 form) {
  switch (content) {
    case dwarf::DW_LNCT_path:
    case dwarf::DW_LNCT_LLVM_source: return form == dwarf::DW_FORM_string || form == dwarf::DW_FORM_line_strp;
    case dwarf::DW_LNCT_MD5: return form == dwarf::DW_FORM_data16;
    default: return form == dwarf::DW_FORM_udata;
  }
}

// Walks a DWARF 5 header's list of folders or of files.
bool has_usual_entries(const llvm::DataExtractor& data, Cursor& at, unsigned offset_bytes) {
  std::vector<u64> forms(data.getU8(at));
  for (u64& form : forms) {
    const u64 content = data.getULEB128(at);
    form = data.getULEB128(at);
    if (!is_usual_form(content, form)) return false;
  }
  for (u64 left = data.getULEB128(at); left > 0 && at; --left) {
    if (forms.empty()) return false;
    for (const u64 form : forms) {
      if (form == dwarf::DW_FORM_string) data.getCStrRef(at);
      if (form == dwarf::DW_FORM_udata) data.getULEB128(at);
      if (form == dwarf::DW_FORM_line_strp) data.skip(at, offset_bytes);
      if (form == dwarf::DW_FORM_data16) data.skip(at, 16);
    }
  }
  return static_cast<bool>(at);
}

// LLVM's parser has undefined behaviour on a form that it does not know, so it sees only headers that pass
// this. `at` is just past the table's length.
bool has_usual_header(const llvm::DataExtractor& data, Cursor& at, unsigned offset_bytes) {
  if (data.getU16(at) < 5) return true;
  if (data.getU8(at) != kAddressBytes) return false;
  // The segment selector's size, the header's length, and five parameters of the line program.
  data.skip(at, 1 + offset_bytes + 5);
  const u8 opcode_base = data.getU8(at);
  if (opcode_base == 0) return false;
  data.skip(at, opcode_base - 1);
  const bool has_usual_folders = has_usual_entries(data, at, offset_bytes);
  return has_usual_folders && has_usual_entries(data, at, offset_bytes);
}

// Empty if the table has no such file.
std::string file_name(const LineTable& table, u64 index) {
  std::string file;
  table.getFileNameByIndex(index, "", llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, file);
  return shown_source(file);
}

}  // namespace

SourceLines::SourceLines(const ElfFile& file) {
  std::string_view tables;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> strings;
  for (const ElfSection& section : file.sections) {
    if (section.name == ".debug_line") tables = section.content;
    if (section.name == ".debug_line_str") {
      strings["debug_line_str"] = llvm::MemoryBuffer::getMemBuffer(section.content, "", false);
    }
  }
  const auto context = llvm::DWARFContext::create(strings, kAddressBytes, true, ignore, ignore);
  llvm::DWARFDataExtractor data(llvm::StringRef(tables), true, kAddressBytes);
  for (u64 start = 0; start < tables.size();) {
    Cursor at(start);
    const auto [length, format] = data.getInitialLength(at);
    const u64 body = at.tell();
    const bool is_usable = at && length <= tables.size() - body &&
                           has_usual_header(data, at, dwarf::getDwarfOffsetByteSize(format));
    ignore(at.takeError());
    if (!is_usable) break;

    LineTable table;
    const bool is_damaged = llvm::errorToBool(table.parse(data, &start, *context, nullptr, ignore));
    start = body + length;
    if (is_damaged) continue;
    std::map<u64, u32> places;
    for (const llvm::DWARFDebugLine::Row& row : table.Rows) {
      const auto [place, is_new] = places.try_emplace(row.File, files_.size());
      if (is_new) files_.push_back(file_name(table, row.File));
      // Of the rows at one address the last counts, but one sequence may end where another begins.
      if (!rows_.empty() && rows_.back().address == row.Address.Address) rows_.pop_back();
      rows_.push_back({row.Address.Address, row.EndSequence ? 0 : row.Line, place->second});
    }
  }
  std::ranges::sort(rows_, {}, [](const Row& row) { return std::pair(row.address, row.line); });
}

std::optional<std::string> SourceLines::at(u64 address) const {
  const auto next = std::ranges::upper_bound(rows_, address, {}, &Row::address);
  if (next == rows_.begin()) return std::nullopt;
  const Row& row = *std::prev(next);
  if (row.line == 0 || files_[row.file].empty()) return std::nullopt;
  return fmt::format("{}:{}", files_[row.file], row.line);
}

}  // namespace lanediff
