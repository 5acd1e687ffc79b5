#include "nightly/night_keeper.h"

#include <fmt/chrono.h>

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

// Such a job would otherwise pass for ever, having tested nothing.
std::set<std::string> jobs_with_nothing_decided(const Standings& standings) {
  std::map<std::string, bool> has_decided;
  for (size_t i = 0; i < standings.keys.size(); ++i)
    has_decided[standings.keys[i].job] |= standings.states[i].track.standing != Standing::Undecided;
  std::set<std::string> jobs;
  for (const auto& [job, decided] : has_decided) {
    if (!decided) jobs.insert(job);
  }
  return jobs;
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

NightKeeper::NightKeeper(const NightlyConfig& config)
    : config_(config),
      history_(config.folder / "history.sqlite"),
      started_(fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)))) {}

int NightKeeper::conclude(std::vector<Result> results, const std::vector<MatrixJob>& jobs, unsigned threads,
                          const std::function<void(const Report&)>& publish) const {
  add_idle_jobs(results, config_);
  const Past past = history_.read();
  const u64 number = past.nights.empty() ? 1 : past.nights.back().number + 1;
  Standings standings = weigh_results(results, number, past, config_.known);
  Night night{.trend = past.nights, .gone = standings.gone, .remarks = standings.remarks};

  NightTotals totals = totals_of(standings);
  totals.number = number;
  totals.started = started_;
  for (const std::string& job : jobs_with_nothing_decided(standings)) {
    night.remarks.push_back(fmt::format("The job {} decided nothing, which fails the night.", job));
    if (totals.exit_code == 0) totals.exit_code = kUndecided;
  }
  night.trend.push_back(totals);

  const fs::path reduced = config_.folder / "reduced" / fmt::format("night-{}", number);
  // What a killed run left.
  fs::remove_all(reduced);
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
