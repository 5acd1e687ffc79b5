#include "case/case.h"

#include "case/launch_reader.h"
#include "case/source_kind.h"
#include "case/text.h"
#include "case/wave_size.h"

namespace lanediff {
namespace {

constexpr std::string_view kKernelExtensions = ".ll .bc .mir .s .hip .cpp .cl .comp .spv .hsaco";

fs::path read_source(const Setting& entry) {
  const fs::path source = entry.as_path();
  try {
    check_file_size(source, UINT64_MAX, "");
  } catch (const InputError& error) {
    entry.fail("`source`: {}", error.what());
  }
  if (!source_kind(source))
    entry.fail("`source` {} is no kernel file ({})", shown(entry.text), kKernelExtensions);
  return source;
}

Target read_target(const Setting& entry) {
  const std::string& id = entry.as_string();
  try {
    return Target::parse(id);
  } catch (const InputError& error) {
    entry.fail("{}", error.what());
  }
}

unsigned read_wave_size(const Setting& entry) {
  const u64 size = entry.as_element(ScalarType::I64);
  if (size != 32 && size != 64) entry.fail("`wave_size` is 32 or 64");
  return size;
}

Hints read_case_hints(const Setting& top) {
  for (const char* key : {"arg", "buffer", "variable", "stack", "tolerance", "absolute_tolerance"}) {
    if (const Setting* stated = top.find(key))
      stated->fail("a case with [hint] has its launches inferred, so it cannot have `{}`", key);
  }
  Hints hints = shape_as_hints(top);
  for (const Setting& table : top.find("hint")->one_or_many()) {
    if (table.kind != Setting::Kind::Table) table.fail("`hint` needs a table: write [hint]");
    hints.include(read_hints(table));
  }
  return hints;
}

Case read_case_file(const fs::path& file) {
  Setting top = read_toml_file(file);
  Case result{.file = file};
  if (const Setting* source = top.find("source"); source != nullptr && is_shader(source->text))
    result.shader = take_shader_keys(top);
  top.allow_only(kCaseKeys, "a case");
  if (const Setting* kernel = top.find("kernel")) result.kernel = kernel->as_string();
  if (const Setting* target = top.find("target")) result.target = read_target(*target);
  if (const Setting* flags = top.find("flags")) {
    if (flags->kind != Setting::Kind::Array) flags->fail(R"(`flags` needs an array, such as ["-O0", "-g"])");
    for (const Setting& flag : flags->items) result.flags.push_back(flag.as_string());
  }
  if (const Setting* size = top.find("wave_size"))
    result.flags.push_back(wave_size_requirement(read_wave_size(*size)));
  result.source = read_source(top.require("source", "a case"));
  if (top.find("hint") != nullptr) {
    result.hints = read_case_hints(top);
  } else {
    result.launch = read_launch(top);
  }
  return result;
}

[[noreturn]] void refuse_folder(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator listing(folder, error);
  if (error) throw InputError("{}: cannot read it: {}", folder.string(), error.message());
  throw InputError("{}: found no case file or kernel file in this folder", folder.string());
}

}  // namespace

bool is_toml_file(const fs::path& file) { return lower_case(file.extension().string()) == ".toml"; }

Case load_case(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) refuse_folder(file);
  check_file_size(file, UINT64_MAX, "");
  if (is_toml_file(file)) return read_case_file(file);
  if (source_kind(file)) return {.file = file, .source = file};
  if (file.filename() == "compile_commands.json") {
    throw InputError("{}: is a whole project, and this needs one case file or kernel file", file.string());
  }
  throw InputError("{}: is neither a case file (.toml) nor a kernel file ({})", file.string(),
                   kKernelExtensions);
}

std::string name_of(const Case& subject) {
  return case_name(subject.file) + (subject.variant.empty() ? "" : " (" + subject.variant + ")");
}

std::string case_name(const fs::path& file) {
  std::error_code ignored;
  fs::path whole = fs::absolute(file, ignored).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  if (lower_case(whole.filename().string()) == "case.toml" && whole.parent_path().has_filename()) {
    return whole.parent_path().filename().string();
  }
  return whole.stem().string();
}

}  // namespace lanediff
