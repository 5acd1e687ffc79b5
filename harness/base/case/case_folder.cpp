#include "case/case_folder.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "case/text.h"
#include "support/checksum.h"
#include "support/error.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

// All that write_case and its callers may make.
constexpr std::string_view kCaseFiles = "case.toml kernel.ll data[0-9]*.npy expect[0-9]*.npy";

struct WriterRow {
  const char* list;
  // The first line of a case file that lets the writer have a folder with no list.
  std::string_view leave;
  // What else the writer makes.
  std::string_view own_files;
};

constexpr std::array<WriterRow, 4> kWriters{{
    {".lanediff-generate", {}},
    {".lanediff-reduce", "# Written by lanediff reduce, which may write over this folder's files.\n",
     "report.md test.ll test.mir host.cpp host.hsaco"},
    {".lanediff-save", "# Written by lanediff --save, which may write over it.\n"},
    {".lanediff-temps", {}, "commands.sh source.ll kernel.*"},
}};

const WriterRow& row_of(CaseWriter writer) { return kWriters.at(static_cast<size_t>(writer)); }

std::string line_for(const fs::path& file) {
  return fmt::format("{:016x} {}\n", checksum(read_file(file)), file.filename().string());
}

}  // namespace

CaseFolder CaseFolder::first_free(fs::path wanted, CaseWriter writer) {
  while (!CaseFolder(wanted, writer).is_free()) wanted += "_";
  return {wanted, writer};
}

fs::path CaseFolder::list_file() const { return folder_ / row_of(writer_).list; }

std::vector<fs::path> CaseFolder::case_files() const {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder_, missing)) {
    const auto matches = [&](std::string_view name) {
      return fnmatch(std::string(name).c_str(), file.filename().c_str(), 0) == 0;
    };
    if (std::ranges::any_of(text::split(kCaseFiles, " "), matches) ||
        std::ranges::any_of(text::split(row_of(writer_).own_files, " "), matches))
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

bool CaseFolder::gives_leave() const {
  const std::string_view leave = row_of(writer_).leave;
  const fs::path file = folder_ / "case.toml";
  std::error_code missing;
  if (leave.empty() || fs::exists(list_file(), missing) || !fs::is_regular_file(file, missing)) return false;
  // The kernel was written first, so one that is clearly newer has been edited.
  const bool is_edited = fs::last_write_time(folder_ / "kernel.ll", missing) >
                         fs::last_write_time(file) + std::chrono::seconds(1);
  return !is_edited && read_file(file).starts_with(leave);
}

std::optional<fs::path> CaseFolder::file_at_risk(const fs::path& twin) const {
  if (gives_leave()) return {};
  std::error_code ignored;
  std::string list = fs::exists(list_file(), ignored) ? read_file(list_file()) : "";
  if (!twin.empty()) {
    for (const fs::path& file : CaseFolder(twin, writer_).case_files()) list += line_for(file);
  }
  for (const fs::path& file : case_files()) {
    if (!fs::is_regular_file(fs::symlink_status(file)) || list.find(line_for(file)) == std::string::npos)
      return file;
  }
  return {};
}

void CaseFolder::adopt_if_same_as(const fs::path& twin) const {
  if (!case_files().empty() && !file_at_risk(twin)) write_list();
}

bool CaseFolder::is_free() const {
  std::error_code ignored;
  if (!fs::exists(folder_, ignored)) return true;
  if (!fs::is_directory(folder_, ignored)) return false;
  return fs::is_empty(folder_, ignored) || gives_leave() ||
         (fs::exists(list_file(), ignored) && !file_at_risk());
}

void CaseFolder::require_nothing_at_risk() const {
  if (const std::optional<fs::path> file = file_at_risk()) {
    throw InputError(
        "{}: was edited, or was not made by this command, which could write over it; name a new folder",
        file->string());
  }
}

void CaseFolder::write_list() const {
  std::string list;
  for (const fs::path& file : case_files()) list += line_for(file);
  replace_file(list_file(), list);
}

void CaseFolder::write(const std::function<void()>& write_files) const {
  require_nothing_at_risk();
  make_folder(folder_);
  try {
    write_files();
  } catch (const InputError&) {
    // Or what is half written would pass for the user's.
    write_list();
    throw;
  }
  write_list();
}

void CaseFolder::clear() const {
  write([&] {
    for (const fs::path& file : case_files()) fs::remove(file);
  });
}

bool is_by_product(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path / row_of(CaseWriter::Temps).list, ignored)) return true;
  if (!text::is_any(path.filename().string(), {"test.ll", "test.mir", "host.cpp", "host.hsaco"}))
    return false;
  std::string first_line;
  std::ifstream marked(path.stem() == "host" ? fs::path(path).replace_extension(".cpp") : path);
  std::getline(marked, first_line);
  return text::contains(first_line, kWrittenByReduce);
}

void CaseFolder::move_to(const CaseFolder& other) const {
  other.write([&] {
    for (const fs::path& file : case_files()) fs::rename(file, other.folder_ / file.filename());
  });
  fs::remove(list_file());
  std::error_code not_empty;
  fs::remove(folder_, not_empty);
}

}  // namespace lanediff
