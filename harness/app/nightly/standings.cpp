#include "nightly/standings.h"

#include <fmt/ranges.h>

#include "case/case.h"
#include "nightly/known_failures.h"
#include "reports/outline.h"

namespace lanediff {
namespace {

constexpr size_t kRecentNights = 10;
// A fault that comes and is mended makes two.
constexpr size_t kTurnsOfAFlakyTest = 3;

char letter_of(Verdict verdict) {
  return is_good(verdict) ? '.' : is_fault(verdict) ? 'X' : verdict == Verdict::Error ? 'E' : '?';
}

size_t turns_in(const std::string& recent) {
  size_t turns = 0;
  for (size_t i = 1; i < recent.size(); ++i) turns += (recent[i] == '.') != (recent[i - 1] == '.') ? 1 : 0;
  return turns;
}

bool was_failing(const TestState& state) {
  return state.track.fails_the_night() || state.track.standing == Standing::Known;
}

bool is_only_for_wrong(const Excuse& excuse) {
  const auto has = [&](Verdict verdict) { return excuse.signatures.contains(std::string(name_of(verdict))); };
  return has(Verdict::Wrong) && !has(Verdict::Regressed);
}

// A file that cannot be read or compiled has a result with no kernel, and perhaps with no target, in place of
// those of its kernels.
bool stands_for(const TestKey& whole, const TestKey& part) {
  return whole.kernel.empty() && (whole.target.empty() || whole.target == part.target);
}

template <class Map>
auto tests_of_same_file(Map& tests, const TestKey& key) {
  return std::ranges::subrange(tests.lower_bound({key.job, key.device, key.case_file}),
                               tests.lower_bound({key.job, key.device, key.case_file + '\0'}));
}

class Weigher {
 public:
  Weigher(std::span<const Result> results, u64 night, const Past& past, const NightlyConfig& config)
      : results_(results), night_(night), past_(past), config_(config) {}

  Standings run() && {
    for (size_t i = 0; i < results_.size(); ++i) weigh(results_[i], key_for(i));
    for (size_t i = 0; i < results_.size(); ++i) flag_if_listed(i);
    for (const auto& [key, state] : past_.tests) {
      if (state.night + 1 == night_ && !places_.contains(key)) account_for(key, state);
    }
    for (const KnownFailure& entry : config_.known) {
      if (!matched_.contains(&entry))
        all_.remarks.push_back(fmt::format("The known failure on line {} matches no result: {}", entry.line,
                                           entry.case_pattern));
    }
    return std::move(all_);
  }

 private:
  const TestKey& key_for(size_t index) {
    const Result& result = results_[index];
    TestKey key{result.job, result.device, fs::path(result.case_file).lexically_normal(), result.target,
                is_toml_file(result.case_file) ? "" : result.kernel};
    while (!places_.try_emplace(key, index).second) ++key.twin;
    return all_.keys.emplace_back(std::move(key));
  }

  const TestState& last_of(const TestKey& key) const {
    static const TestState never;
    const auto found = past_.tests.find(key);
    return found == past_.tests.end() ? never : found->second;
  }

  bool replaces_decided_tests(const TestKey& key) const {
    return key.kernel.empty() &&
           std::ranges::any_of(tests_of_same_file(past_.tests, key), [&](const auto& old) {
             return stands_for(key, old.first) && old.second.was_ever_decided &&
                    old.second.night > last_of(key).night;
           });
  }

  // A whole file and its parts inherit from each other, or breaking or mending the file would count as a
  // first meeting.
  Excuse excuse_of(const TestKey& key) const {
    const TestState& last = last_of(key);
    Excuse excuse = last.excuse;
    if (!excuse.signatures.empty()) return excuse;
    for (const auto& [other, state] : tests_of_same_file(past_.tests, key)) {
      if (state.night <= last.night || (!stands_for(key, other) && !stands_for(other, key))) continue;
      excuse.signatures.insert(state.excuse.signatures.begin(), state.excuse.signatures.end());
      excuse.entries.insert(state.excuse.entries.begin(), state.excuse.entries.end());
    }
    return excuse;
  }

  void weigh(const Result& result, const TestKey& key) {
    const TestState& last = last_of(key);
    TestState state{.night = night_,
                    .verdict = result.verdict,
                    .signatures = signatures_of(result),
                    .extents = extents_of(result)};
    state.was_ever_decided = last.was_ever_decided || is_good(result.verdict) || is_fault(result.verdict) ||
                             replaces_decided_tests(key);
    Track& track = state.track;
    track.recent = last.track.recent.substr(last.track.recent.size() == kRecentNights ? 1 : 0) +
                   letter_of(result.verdict);
    track.is_flaky = result.passed_on_retry || turns_in(track.recent) >= kTurnsOfAFlakyTest;

    const std::vector<const KnownFailure*> entries = entries_about(result, config_);
    matched_.insert(entries.begin(), entries.end());
    state.excuse = renewed(excuse_of(key), entries, last, state);
    // The judge tells a new wrong element from an old one in the same buffer, which the signature does not.
    const bool is_regressed = result.verdict == Verdict::Regressed;
    const bool has_worsened = is_regressed && is_only_for_wrong(state.excuse);
    const Signatures open =
        unexcused(state.signatures, entries, has_worsened ? Signatures{} : state.excuse.signatures);
    const Signatures grown = outgrown(result, open, entries, last, state);
    const bool is_as_before = was_failing(last) && (grown.empty() || last.track.fails_the_night()) &&
                              std::ranges::includes(last.signatures, state.signatures) &&
                              !(is_regressed && last.verdict == Verdict::Wrong);

    if (is_good(result.verdict)) {
      track.standing = was_failing(last) ? Standing::Mended : Standing::Passing;
    } else if (open.empty() && grown.empty()) {
      track.standing = Standing::Known;
      track.remark = entries.front()->reason;
    } else if (result.verdict == Verdict::Undecided && !state.was_ever_decided) {
      track.standing = Standing::Undecided;
    } else {
      track.standing = is_as_before ? Standing::Failing : Standing::New;
      if (open.empty()) {
        track.remark = fmt::format("as a known failure, but there is now more of {}", fmt::join(grown, ", "));
      } else if (!entries.empty()) {
        track.remark = fmt::format("as a known failure, but not for {}{}", fmt::join(open, ", "),
                                   has_worsened ? " that the baseline lacks" : "");
      }
    }
    if (!is_good(result.verdict)) needed_.insert(entries.begin(), entries.end());
    if (is_as_before && !is_good(result.verdict)) track.investigation = last.track.investigation;
    const bool goes_on = track.standing == last.track.standing ? track.standing != Standing::New
                                                               : track.standing == Standing::Failing;
    track.since = goes_on && last.night != 0 ? last.track.since : night_;
    all_.states.push_back(std::move(state));
  }

  // An entry may cover tests that never failed. They are flagged only once it excuses nothing at all.
  void flag_if_listed(size_t index) {
    TestState& state = all_.states[index];
    if (!is_good(state.verdict)) return;
    for (const KnownFailure* entry : entries_about(results_[index], config_)) {
      if (needed_.contains(entry) && state.excuse.signatures.empty()) continue;
      state.track.standing = Standing::KnownPasses;
      state.track.remark = entry->reason;
    }
  }

  // A test of last night that has no result tonight.
  void account_for(const TestKey& key, const TestState& last) {
    if (key.case_file == config_.case_of_jobs()) {
      if (std::ranges::count(results_, key.job, &Result::job) != 0)
        all_.remarks.push_back(fmt::format("The job {} runs again.", key.job));
      return;
    }
    std::vector<TestState*> heirs;
    for (const auto& [other, index] : tests_of_same_file(places_, key)) {
      if (stands_for(other, key) && !is_good(all_.states[index].verdict)) return;
      if (stands_for(key, other)) heirs.push_back(&all_.states[index]);
    }
    if (heirs.empty()) {
      all_.gone.push_back(label_of({.case_file = key.case_file,
                                    .kernel = key.kernel,
                                    .target = key.target,
                                    .device = key.device,
                                    .job = key.job}));
    }
    const auto passes = [](const TestState* heir) { return heir->track.standing == Standing::Passing; };
    if (const auto heir = std::ranges::find_if(heirs, passes); was_failing(last) && heir != heirs.end())
      (*heir)->track.standing = Standing::Mended;
  }

  std::span<const Result> results_;
  u64 night_;
  const Past& past_;
  const NightlyConfig& config_;
  std::map<TestKey, size_t> places_;
  // The entries about any result, and those about one that is not good.
  std::set<const KnownFailure*> matched_;
  std::set<const KnownFailure*> needed_;
  Standings all_;
};

}  // namespace

Standings weigh_results(std::span<const Result> results, u64 night, const Past& past,
                        const NightlyConfig& config) {
  return Weigher(results, night, past, config).run();
}

}  // namespace lanediff
