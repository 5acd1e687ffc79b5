#include "result/result.h"
#include "result/report.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

namespace lanediff {

std::string_view name_of(FindingKind kind) {
  return std::array{"mismatch",      "undefined-lane", "missing-wait", "xnack-replay",   "hazard",
                    "out-of-bounds", "race",           "hang",         "compiler-crash", "memory-order"}
      .at(static_cast<size_t>(kind));
}

std::string_view name_of(Side side) {
  return std::array{"only", "before", "after", "both"}.at(static_cast<size_t>(side));
}

std::string_view name_of(Verdict verdict) {
  return std::array{"pass", "fixed", "regressed", "wrong", "differs", "error", "undecided"}.at(
      static_cast<size_t>(verdict));
}

std::string Finding::signature() const { return fmt::format("{}/{}/{}", name_of(kind), rule, argument); }

std::string utc_now() { return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))); }

int exit_code(std::span<const Result> results, const std::optional<std::set<Verdict>>& fail_on) {
  std::set<int> codes;
  for (const Result& result : results) {
    if (fail_on ? !fail_on->contains(result.verdict) : is_good(result.verdict)) continue;
    codes.insert(result.verdict == Verdict::Error ? 2 : result.verdict == Verdict::Undecided ? 3 : 1);
  }
  return codes.empty() ? 0 : *codes.begin();
}

}  // namespace lanediff
