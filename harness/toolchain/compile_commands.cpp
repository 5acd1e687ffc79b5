#include "toolchain/compile_commands.h"

#include <llvm/Support/JSON.h>

#include "case/text.h"
#include "support/error.h"
#include "toolchain/hip_command.h"

namespace lanediff {
namespace {

constexpr u64 kMaxDatabaseBytes = u64{256} << 20;

std::string string_at(const llvm::json::Object& entry, const char* key) {
  const std::optional<llvm::StringRef> value = entry.getString(key);
  if (!value) throw InputError("it has no text for \"{}\"", key);
  return value->str();
}

text::Words command_of(const llvm::json::Object& entry) {
  const llvm::json::Array* arguments = entry.getArray("arguments");
  if (arguments == nullptr) return split_as_shell(string_at(entry, "command"));
  text::Words words;
  for (const llvm::json::Value& argument : *arguments) {
    const std::optional<llvm::StringRef> word = argument.getAsString();
    if (!word) throw InputError("\"arguments\" holds something other than text");
    words.push_back(word->str());
  }
  return words;
}

std::optional<Case> case_of(const llvm::json::Value& value, const fs::path& database) {
  const llvm::json::Object* entry = value.getAsObject();
  if (entry == nullptr) throw InputError("it is no object");
  const fs::path folder =
      fs::absolute(database).parent_path() / entry->getString("directory").value_or("").str();
  return case_of_hip_command(command_of(*entry), (folder / string_at(*entry, "file")).lexically_normal(),
                             folder);
}

}  // namespace

bool is_compilation_database(const fs::path& file) {
  return lower_case(file.filename().string()) == "compile_commands.json";
}

std::vector<Case> read_compilation_database(const fs::path& file) {
  check_file_size(file, kMaxDatabaseBytes, "");
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(read_text_file(file));
  if (!parsed)
    throw InputError("{}: is not valid JSON: {}", file.string(), llvm::toString(parsed.takeError()));
  const llvm::json::Array* entries = parsed->getAsArray();
  if (entries == nullptr) throw InputError("{}: is no array of compile commands", file.string());

  std::vector<Case> cases;
  for (size_t i = 0; i < entries->size(); ++i) {
    std::optional<Case> found;
    try {
      found = case_of((*entries)[i], file);
    } catch (const InputError& error) {
      throw InputError("{}: entry {}: {}", file.string(), i + 1, error.what());
    }
    const auto repeats = [&](const Case& old) {
      return old.source == found->source && old.target == found->target && old.flags == found->flags;
    };
    if (found && std::ranges::none_of(cases, repeats)) cases.push_back(std::move(*found));
  }
  if (cases.empty()) {
    throw InputError(
        "{}: none of its {} entries compiles HIP: none has hipcc, -x hip, --offload-arch or a .hip file",
        file.string(), entries->size());
  }
  return cases;
}

}  // namespace lanediff
