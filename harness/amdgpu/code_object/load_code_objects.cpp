#include <fmt/ranges.h>

#include <set>

#include "code_object/code_object.h"
#include "code_object/gpu_file.h"
#include "code_object/naming_errors.h"
#include "support/recent_values.h"

namespace lanediff {
namespace {

std::vector<Bytes> extract(const fs::path& file, std::optional<Target> target) {
  std::vector<Bytes> found;
  std::set<std::string> held;
  for_each_bundle_in(file, [&](const std::vector<BundleEntry>& entries) {
    if (entries.empty()) return;
    for (const BundleEntry& entry : entries) held.insert(entry.target.id());
    if (!target) target = Target{.processor = entries[0].target.processor};
    if (const BundleEntry* entry = best_entry(entries, *target))
      found.emplace_back(entry->code.begin(), entry->code.end());
  });
  if (held.empty()) throw InputError("holds no code for an AMD GPU");
  if (found.empty()) throw InputError("has no code for {}, only for {}", target->id(), fmt::join(held, ", "));
  return found;
}

using CodeObjects = std::vector<std::shared_ptr<const CodeObject>>;

CodeObjects read_code_objects(const fs::path& file, const std::optional<Target>& target) {
  CodeObjects code;
  for (Bytes& elf : naming_errors(file.string(), [&] { return extract(file, target); })) {
    const Target& built_for = code.emplace_back(CodeObject::parse(std::move(elf), file.string()))->target();
    if (target && !built_for.runs_on(*target)) {
      throw InputError("{}: has no code for {}, only for {}", file.string(), target->id(), built_for.id());
    }
  }
  return code;
}

// A library takes seconds to read, and each of a folder of captures asks for it.
std::shared_future<CodeObjects> remembered(const fs::path& file, const std::optional<Target>& target,
                                           u64 size) {
  static RecentValues<CodeObjects> recent(4);
  const std::string key = fmt::format("{} {} {} {}", file.string(), target ? target->id() : "", size,
                                      fs::last_write_time(file).time_since_epoch().count());
  return recent.get(key, [=] { return read_code_objects(file, target); });
}

}  // namespace

CodeObjects load_code_objects(const fs::path& file, const std::optional<Target>& target) {
  constexpr u64 kLeastRememberedBytes = 8 << 20;
  std::error_code error;
  const u64 size = fs::file_size(file, error);
  return !error && size >= kLeastRememberedBytes ? remembered(file, target, size).get()
                                                 : read_code_objects(file, target);
}

}  // namespace lanediff
