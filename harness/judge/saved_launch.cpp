#include "judge/saved_launch.h"

#include <fmt/ranges.h>

#include "case/case_folder.h"
#include "case/source_kind.h"
#include "case/write_case.h"
#include "code_object/source_name.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

// Instances of a template, and files of one name, differ in the digest.
std::string folder_name(const Case& subject) {
  constexpr size_t kLongest = 100;
  const std::string kernel = source_name(*subject.kernel);
  std::string name =
      fmt::format("{}-{}", case_name(subject.file), kernel.substr(0, kernel.find('<'))).substr(0, kLongest);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  const std::string whole =
      fmt::format("{} {} {} {}{}", subject.file.string(), *subject.kernel, subject.target->id(),
                  fmt::join(subject.flags, " "),
                  source_kind(subject.source) == SourceKind::CodeObject && subject.source != subject.file
                      ? subject.source.filename().string()
                      : "");
  return fmt::format("{}-{}", name, digest(whole).substr(0, 8));
}

std::string size_text(const Dim3& size) {
  return fmt::format("[{}]", fmt::join(std::span(size).first(size[2] != 1 ? 3 : size[1] != 1 ? 2 : 1), ", "));
}

// Writes the case into `folder` itself if it `is_only` and nothing there would be lost, else into a folder of
// its own there. Returns the case file.
fs::path save_launch(Case subject, const fs::path& folder, bool is_only) {
  CaseFolder own(folder, CaseWriter::Save);
  if (!is_only || !own.is_free())
    own = CaseFolder::first_free(folder / folder_name(subject), CaseWriter::Save);
  fs::path file;
  own.write([&] {
    // A copy with calling kernels, or a program's code, lies where it may not last.
    const std::optional<SourceKind> kind = source_kind(subject.source);
    if (subject.source != subject.file && (kind == SourceKind::CodeObject || kind == SourceKind::TextIr)) {
      const fs::path copy = own.path() / (kind == SourceKind::CodeObject ? "kernel.hsaco" : "kernel.ll");
      write_file(copy, read_file(subject.source));
      subject.source = copy;
    }
    file = write_case(subject, own.path());
  });
  return file;
}

}  // namespace

void offer_case(const CompiledCase& compiled_case, const std::string& kernel, const Launch& launch,
                bool is_only, Result& result, const ShaderCase& shader) {
  const JudgeSettings& settings = compiled_case.settings();
  if (!settings.save_folder && !settings.take_case) return;
  Case subject = compiled_case.subject();
  subject.kernel = kernel;
  subject.target = compiled_case.request().target;
  subject.launch = launch;
  subject.shader = shader;
  if (settings.save_folder)
    result.launch_details.push_back({"saved", save_launch(subject, *settings.save_folder, is_only).string()});
  if (settings.take_case) settings.take_case(subject, result);
}

std::string describe_launch(const Launch& launch) {
  std::string text = fmt::format("grid {}, block {}", size_text(launch.grid), size_text(launch.block));
  if (launch.dynamic_lds != 0) text += fmt::format(", lds {}", launch.dynamic_lds);
  return text;
}

}  // namespace lanediff
