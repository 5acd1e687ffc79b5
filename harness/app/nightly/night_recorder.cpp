#include "nightly/night_recorder.h"

#include "nightly/investigate.h"
#include "nightly/standings.h"

namespace lanediff {
namespace {

constexpr int kUndecided = 3;

void add_idle_jobs(std::vector<Result>& results, const NightlyConfig& config) {
  std::set<std::pair<std::string, std::string>> busy;
  for (const Result& result : results) busy.emplace(result.job, result.device);
  for (const JobConfig& job : config.jobs) {
    if (!busy.contains({job.name, job.device}))
      results.push_back(job_error(config, job, "the job's suites and filter leave nothing to judge"));
  }
}

// The groups of tests, as `group_of` names them, in which none was ever decided or listed as known.
std::set<std::string> with_nothing_decided(const Standings& standings,
                                           std::string (*group_of)(const TestKey&)) {
  std::map<std::string, bool> has_decided;
  for (size_t i = 0; i < standings.keys.size(); ++i)
    has_decided[group_of(standings.keys[i])] |= standings.states[i].track.standing != Standing::Undecided;
  std::set<std::string> groups;
  for (const auto& [group, decided] : has_decided) {
    if (!decided) groups.insert(group);
  }
  return groups;
}

std::string job_on_device(const TestKey& key) {
  return key.device == "emulator" ? key.job : key.job + " on " + key.device;
}

std::string job_for_target(const TestKey& key) {
  return job_on_device(key) + (key.target.empty() ? "" : " for " + key.target);
}

NightTotals totals_of(const Standings& standings) {
  NightTotals totals;
  std::vector<Result> failing;
  for (const TestState& state : standings.states) {
    ++totals.verdicts[static_cast<size_t>(state.verdict)];
    if (state.track.fails_the_night()) failing.push_back({.verdict = state.verdict});
  }
  totals.exit_code = exit_code(failing);
  return totals;
}

}  // namespace

NightRecorder::NightRecorder(const NightlyConfig& config)
    : config_(config), history_(config.folder / "history.sqlite"), started_(utc_now()) {}

int NightRecorder::conclude(std::vector<Result> results, const std::vector<MatrixJob>& jobs, unsigned threads,
                            const std::function<void(const Report&)>& publish) const {
  add_idle_jobs(results, config_);
  const Past past = history_.read();
  const u64 number = past.nights.empty() ? 1 : past.nights.back().number + 1;
  Standings standings = weigh_results(results, number, past, config_);
  Night night{.trend = past.nights, .gone = standings.gone, .remarks = standings.remarks};

  NightTotals totals = totals_of(standings);
  totals.number = number;
  totals.started = started_;
  // Such a job would otherwise pass for ever, having tested nothing.
  const std::set<std::string> fruitless = with_nothing_decided(standings, job_on_device);
  for (const std::string& job : fruitless)
    night.remarks.push_back(fmt::format("The job {} decided nothing, which fails the night.", job));
  if (fruitless.empty()) {
    for (const std::string& part : with_nothing_decided(standings, job_for_target))
      night.remarks.push_back(fmt::format("The job {} decided nothing.", part));
  } else if (totals.exit_code == 0) {
    totals.exit_code = kUndecided;
  }
  night.trend.push_back(totals);

  const fs::path reduced = config_.folder / "reduced" / fmt::format("night-{}", number);
  if (const size_t left =
          investigate(results, standings.states, jobs, {reduced, config_.search_budget, threads});
      left != 0 && config_.search_budget.count() != 0) {
    night.remarks.push_back(
        fmt::format("Time ran out with {} not bisected or reduced; the next night goes on.", left));
  }

  for (const TestState& state : standings.states) night.tracks.push_back(state.track);
  publish({.results = std::move(results), .night = std::move(night)});
  history_.add_night(totals, standings.keys, standings.states);
  return totals.exit_code;
}

}  // namespace lanediff
