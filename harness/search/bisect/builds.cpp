#include "bisect/builds.h"

#include <fmt/ranges.h>

#include "case/text.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr int kNewestConceivableRelease = 200;

std::string kinds_in(const std::map<std::string, std::set<std::string>>& faults) {
  std::set<std::string_view> kinds;
  for (const auto& [kernel, signatures] : faults) {
    for (const std::string& signature : signatures) kinds.insert(text::until(signature, "/"));
  }
  return fmt::format("{}", fmt::join(kinds, ", "));
}

class BuildSearch {
 public:
  BuildSearch(const std::vector<std::string>& builds, const BuildTest& test)
      : builds_(builds), test_(test), tester_(test) {}

  HistoryBisection run(bool tries_all) && {
    search(tries_all);
    const bool all_pass =
        std::ranges::none_of(reports_, [](const auto& known) { return known.second.fails(); });
    if (found_.changes.empty() && all_pass && !test_.command) {
      tester_.compare_with_first();
      is_comparing_ = true;
      reports_.clear();
      search(tries_all);
    }
    if (std::ranges::all_of(found_.experiments,
                            [](const Experiment& step) { return step.outcome == Outcome::Unclear; }))
      throw InputError("no build could be judged; {}: {}", builds_.back(), report(builds_.size() - 1).remark);
    if (!found_.changes.empty() && found_.changes.front().skipped.empty())
      found_.culprit = found_.changes.front().after;
    return std::move(found_);
  }

 private:
  const BuildReport& report(size_t index) {
    if (reports_.contains(index)) return reports_[index];
    const BuildReport& made = reports_[index] = tester_.examine(builds_[index], fs::current_path());
    found_.experiments.push_back(
        {builds_[index] + (is_comparing_ ? ", beside " + builds_.front() : ""), made.outcome(), made.remark});
    if (test_.on_step) test_.on_step(found_.experiments.back());
    return made;
  }

  // It must say something of each kernel that some build fails on.
  bool is_clear(size_t index) {
    const BuildReport& own = report(index);
    if (own.has_crashed) return counts_crashes_;
    const auto has_judged = [&](const auto& kernel) {
      return kernel.second.empty() || own.faults.contains(kernel.first);
    };
    return !own.faults.empty() && std::ranges::all_of(reports_, [&](const auto& other) {
      return std::ranges::all_of(other.second.faults, has_judged);
    });
  }

  std::optional<VerdictChange> change_between(size_t first, size_t last) {
    const BuildReport& before = report(first);
    const BuildReport& after = report(last);
    const auto news = [](const BuildReport& one, const BuildReport& other) {
      return one.has_crashed && !other.has_crashed ? "compiler-crash" : kinds_in(one.beyond(other));
    };
    const std::string gained = news(after, before);
    const std::string lost = news(before, after);
    if (gained.empty() && lost.empty()) return {};
    using enum VerdictChange::Kind;
    return VerdictChange{
        .kind = lost.empty()                                               ? Broke
                : gained.empty() && !(before.has_crashed && after.fails()) ? Mended
                                                                           : Changed,
        .before = builds_[first],
        .after = builds_[last],
        .skipped = {builds_.begin() + static_cast<i64>(first) + 1, builds_.begin() + static_cast<i64>(last)},
        .fault = gained.empty() ? lost : gained};
  }

  void refine(size_t first, size_t last, bool tries_all) {
    const std::optional<VerdictChange> change = change_between(first, last);
    if (!change && !tries_all) return;
    std::vector<size_t> inside;
    for (size_t index = first + 1; index < last; ++index) inside.push_back(index);
    std::ranges::sort(inside, {}, [&](size_t index) { return std::max(index - first, last - index); });
    const auto middle = std::ranges::find_if(inside, [&](size_t index) { return is_clear(index); });
    if (middle != inside.end()) {
      refine(first, *middle, tries_all);
      refine(*middle, last, tries_all);
    } else if (change) {
      found_.changes.push_back(*change);
    }
  }

  // A crash on the way to another fault only hides what that build would have done.
  void search(bool tries_all) {
    for (const bool counts_crashes : {false, true}) {
      size_t first = 0;
      size_t last = builds_.size() - 1;
      const bool first_crashes = report(first).has_crashed;
      counts_crashes_ = report(last).has_crashed || first_crashes || counts_crashes;
      while (first < last && !is_clear(first)) ++first;
      while (first < last && !is_clear(last)) --last;
      if (first < last) refine(first, last, tries_all || !change_between(first, last));
      if (!found_.changes.empty()) return;
    }
  }

  const std::vector<std::string>& builds_;
  const BuildTest& test_;
  BuildTester tester_;
  std::map<size_t, BuildReport> reports_;
  HistoryBisection found_;
  bool counts_crashes_ = false;
  bool is_comparing_ = false;
};

}  // namespace

std::vector<std::string> expand_ranges(const std::vector<std::string>& builds) {
  std::vector<std::string> all;
  for (const std::string& word : builds) {
    const std::string name(text::until(word, " \t"));
    if (!name.starts_with("llvm@") || !text::contains(name, "..") || text::contains(name, "/")) {
      all.push_back(word);
      continue;
    }
    const std::string plain = text::replaced(name, "..llvm@", "..");
    const int first = text::leading_number(text::after(plain, "@")).value_or(0);
    const int last = text::leading_number(text::after(plain, "..")).value_or(0);
    if (plain != fmt::format("llvm@{}..{}", first, last) || std::min(first, last) < 1 ||
        std::max(first, last) > kNewestConceivableRelease)
      throw InputError("{}: write a range of releases as in llvm@13..22", name);
    const int step = first <= last ? 1 : -1;
    for (int release = first; release != last + step; release += step)
      all.push_back(fmt::format("llvm@{}{}", release, word.substr(name.size())));
  }
  return all;
}

HistoryBisection bisect_builds(const std::vector<std::string>& builds, const BuildTest& test,
                               bool tries_all) {
  const std::vector<std::string> all = expand_ranges(builds);
  if (all.size() < 2) throw InputError("name at least two builds, or a range such as llvm@13..22");
  // A slip of the pen is no build to be skipped. Releases are installed only when their turn comes.
  for (const std::string& word : all) {
    if (!test.command && !word.starts_with("llvm@") && !fs::exists(text::until(word, " ")))
      Build::resolve(word);
  }
  return BuildSearch(all, test).run(tries_all);
}

}  // namespace lanediff
