// Passes also hand each other registers that no instruction shows, such as the pair kept for long branches.

#include "bisect/machine_ir.h"
#include "bisect/pass_search.h"

namespace lanediff {
namespace {

// A line of a function's machineFunctionInfo.
struct Entry {
  std::string function;
  std::string key;
  std::string value;
};

// Such as:  longBranchReservedReg: '$sgpr30_sgpr31'
std::string_view value_in(const MachineFunctionText& function, const std::string& key) {
  return text::trimmed(text::until(text::after(function.head, "\n  " + key + ':'), "\n"));
}

// The registers that are set aside before the pass, and that it brings into the code.
std::vector<Entry> entries_used(const std::string& before, const std::string& after) {
  std::vector<Entry> used;
  const std::vector<MachineFunctionText> changed = machine_functions_in(after);
  for (const MachineFunctionText& function : machine_functions_in(before)) {
    const auto twin = std::ranges::find(changed, function.written_name, &MachineFunctionText::written_name);
    if (twin == changed.end()) continue;
    for (const std::string_view line : text::lines(text::after(function.head, "\nmachineFunctionInfo:"))) {
      const std::string key(text::trimmed(text::until(line, ":")));
      const std::string_view value = value_in(function, key);
      const auto uses = [&](std::string_view body) {
        return std::ranges::count(text::split(body, " ,\n"), text::trimmed(value, "'"));
      };
      if (value.starts_with("'$") && uses(twin->body) > uses(function.body))
        used.push_back({function.name(), key, std::string(value)});
    }
  }
  return used;
}

// Where the entry's value lies in the file. Empty if it has none.
std::string_view value_in(std::string_view file, const Entry& entry) {
  for (const MachineFunctionText& function : machine_functions_in(file)) {
    if (function.name() == entry.function) return value_in(function, entry.key);
  }
  return {};
}

bool search_entry(PassSearch& search, size_t user, const std::string& code, const Entry& entry) {
  ExperimentRunner& runner = search.runner;
  std::vector<size_t> earlier = search.pipeline.changers(search.pipeline.last_selector() + 1, user);
  std::ranges::reverse(earlier);
  for (const size_t setter : earlier) {
    const std::string then = runner.code_at(search.setup, PassEnd::Before, search.pass(setter));
    const std::string_view older = value_in(then, entry);
    if (older.empty() || older == entry.value) continue;
    const std::string_view value = value_in(code, entry);
    const std::string restored = std::string(code).replace(value.data() - code.data(), value.size(), older);
    const std::string &setting = search.pass(setter).label(), &using_it = search.pass(user).label();
    if (runner.test(runner.resume(search.setup, PassEnd::Before, search.pass(user), restored),
                    fmt::format("with {} as it was before {}", entry.key, setting)) != Outcome::Good)
      return false;
    search.found.exposed_by = using_it;
    search.found.function = entry.function;
    search.found.diff = fmt::format("--- before {0}\n+++ after {0}\n-  {1}: {2}\n+  {1}: {3}\n", setting,
                                    entry.key, older, entry.value);
    return search.blame_stage(stage::kMachinePasses,
                              fmt::format("The case passes without {1}, but also if {2} stays as it was "
                                          "before {0}. So either {0} sets the wrong "
                                          "register aside, or {1} must not use it so.",
                                          setting, using_it, entry.key),
                              {setter, user});
  }
  return false;
}

}  // namespace

bool search_reserved_register(PassSearch& search, size_t user) {
  const std::string before = search.runner.code_at(search.setup, PassEnd::Before, search.pass(user));
  const std::string after = search.runner.code_at(search.setup, PassEnd::After, search.pass(user));
  return std::ranges::any_of(entries_used(before, after),
                             [&](const Entry& entry) { return search_entry(search, user, before, entry); });
}

}  // namespace lanediff
