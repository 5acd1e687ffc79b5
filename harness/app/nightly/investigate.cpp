#include "nightly/investigate.h"

#include <fmt/format.h>

#include <utility>

#include "bisect/passes.h"
#include "case/case_folder.h"
#include "case/text.h"
#include "reduce/reduce.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::seconds;

// The time left is shared as if among at most this many, so that a flood of faults still gives a few answers.
constexpr size_t kMostSharers = 4;
// Ends the account of a first search that its share of the time was too short for.
constexpr std::string_view kToBeTriedAgain = " The next night tries once more.";

seconds share_of_time(Clock::time_point deadline, size_t sharers) {
  return std::max(seconds(1),
                  std::chrono::duration_cast<seconds>(deadline - Clock::now()) / static_cast<i64>(sharers));
}

// One bug fails many tests. So each case's first fault comes before the same case on other targets.
std::vector<size_t> queue_of(std::span<const Result> results, std::span<const TestState> states) {
  std::vector<std::tuple<bool, Standing, size_t, size_t>> ranked;
  std::map<std::string, size_t> counts;
  for (size_t i = 0; i < results.size(); ++i) {
    const Track& track = states[i].track;
    if (track.fails_the_night() && is_fault(results[i].verdict) && !results[i].passed_on_retry &&
        (!track.investigation.was_made() || track.investigation.account.ends_with(kToBeTriedAgain)))
      ranked.emplace_back(track.investigation.was_made(), track.standing, counts[results[i].case_file]++, i);
  }
  std::ranges::sort(ranked);
  std::vector<size_t> queue;
  queue.reserve(ranked.size());
  for (const auto& entry : ranked) queue.push_back(std::get<3>(entry));
  return queue;
}

// What judges one result again.
struct Retrial {
  Case subject;
  std::optional<Target> target;
  JudgeSettings settings;
};

class Retrials {
 public:
  Retrials(const std::vector<MatrixJob>& jobs, unsigned threads) : jobs_(jobs), threads_(threads) {}

  // Throws InputError where this machine lacks what a shard's had.
  Retrial of(const Result& result) {
    const auto& [tasks, settings] = prepared(result);
    if (settings.builds.empty()) throw InputError("the code is already built");
    const auto task = std::ranges::find_if(tasks, [&](const Task& one) {
      return one.file == result.case_file && (!one.target || one.target->id() == result.target) &&
             (!one.run_line || name_of(case_of(one)) == result.name);
    });
    if (task == tasks.end()) throw InputError("{}: is not in the job's suites here", result.case_file);
    Retrial retrial{task->in_project ? *task->in_project : load_case(task->file), task->target, settings};
    retrial.settings.run.threads = threads_;
    // A baseline that is wrong too is no guide.
    if (result.verdict == Verdict::Wrong) retrial.settings.builds = {settings.builds.back()};
    if (!retrial.subject.launch && !result.kernel.empty())
      retrial.settings.selects = [kernel = result.kernel](const std::string& name) { return name == kernel; };
    return retrial;
  }

 private:
  using Prepared = std::pair<std::vector<Task>, JudgeSettings>;

  const Prepared& prepared(const Result& result) {
    for (const MatrixJob& job : jobs_) {
      if (job.config.name != result.job || job.config.device != result.device) continue;
      if (!prepared_.contains(&job)) prepared_.emplace(&job, Prepared(job.find_tasks(), job.make_settings()));
      return prepared_.at(&job);
    }
    throw InputError("the config has no job {}", result.job);
  }

  const std::vector<MatrixJob>& jobs_;
  unsigned threads_;
  std::map<const MatrixJob*, Prepared> prepared_;
};

// A search that fails is told of, and must not cost the night its report.
void attempt(Investigation& found, const char* failure, const std::function<std::string()>& search) {
  std::string account;
  try {
    account = search();
  } catch (const std::exception& error) {
    account = fmt::format("{}: {}", failure, text::until(error.what(), "\n"));
  }
  found.account += (found.account.empty() || account.empty() ? "" : " ") + account;
}

std::string folder_name(const Result& result, size_t number) {
  std::string name = fmt::format("{}-{:.60}-{}", number, result.name, result.target);
  std::ranges::replace_if(name, [](u8 letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

}  // namespace

size_t investigate(std::span<const Result> results, std::span<TestState> states,
                   const std::vector<MatrixJob>& jobs, const SearchOptions& options) {
  const Clock::time_point deadline = Clock::now() + options.budget;
  const std::vector<size_t> queue = queue_of(results, states);
  Retrials retrials(jobs, options.threads);
  for (size_t done = 0; done < queue.size(); ++done) {
    if (Clock::now() >= deadline) return queue.size() - done;
    const Result& result = results[queue[done]];
    Investigation& found = states[queue[done]].track.investigation;
    const bool is_first_try = !std::exchange(found, {.reduced_case = found.reduced_case}).was_made();
    bool was_cut_short = false;
    const Clock::time_point own_deadline =
        Clock::now() + share_of_time(deadline, std::min(kMostSharers, queue.size() - done));
    attempt(found, "Not bisected", [&] {
      const auto [subject, target, settings] = retrials.of(result);
      const PassBisection bisection =
          bisect_passes(subject, target, settings, share_of_time(own_deadline, 2));
      found.culprit = bisection.culprit.value_or("");
      was_cut_short = bisection.ran_out_of_time && !bisection.culprit;
      return bisection.account;
    });
    attempt(found, "Not reduced", [&] {
      const auto [subject, target, settings] = retrials.of(result);
      const CaseFolder folder =
          CaseFolder::first_free(options.folder / folder_name(result, done + 1), CaseWriter::Reduce);
      const Reduction reduction = reduce(subject, target, settings,
                                         {.folder = folder.path(), .budget = share_of_time(own_deadline, 1)});
      found.reduced_case = reduction.case_file;
      return fmt::format("Reduced from {} lines of IR to {}{}.", reduction.before.lines,
                         reduction.after.lines, reduction.ran_out_of_time ? ", when time ran out" : "");
    });
    if (was_cut_short && is_first_try) found.account += kToBeTriedAgain;
  }
  return 0;
}

}  // namespace lanediff
