#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "judge/judge.h"

namespace lanediff {

// Failing kernels that are put down to the same pass.
struct Cause {
  // The pass, else the stage or the finding. It names the cause's folder.
  std::string name;
  std::optional<std::string> culprit;
  u64 kernels = 0;
  // Each of them, as it was generated.
  std::vector<fs::path> cases;
  std::optional<fs::path> reduced;
  // Of the reduced case, if there is one.
  Result result;
};

// Sorts failing kernels by cause. A build that fails often would leave no time to search, so they wait in a
// folder until there is time for them. Safe to share between threads.
class Triage {
 public:
  using Clock = std::chrono::steady_clock;
  // Writes the kernel's case into a folder of its own under this one, and returns the case file.
  using Keep = std::function<fs::path(const fs::path& folder)>;

  Triage(const JudgeSettings& settings, fs::path folder, unsigned jobs, Clock::time_point deadline,
         std::function<void(const Cause&)> on_cause)
      : settings_(settings),
        folder_(std::move(folder)),
        jobs_(jobs),
        deadline_(deadline),
        on_cause_(std::move(on_cause)) {}

  void add(Result failure, const Keep& keep);
  // Sorts one waiting kernel, and says whether it did. While there is a search to go on with, that gets at
  // least half of the threads and, unless the finding is new, of the time.
  bool sort_one(bool is_search_over);
  // Those that are complete.
  size_t cause_count() const { return reported_; }
  // When no thread is sorting any more. The kernels that still wait make up one of them.
  std::vector<Cause> finish();

 private:
  std::optional<Result> take_next(bool is_search_over);
  Cause diagnose(const Result& failure);
  // Returns whether it is the cause's first kernel.
  bool file_under(const Cause& found);
  void reduce_first(const std::string& name);
  std::chrono::seconds budget() const;

  const JudgeSettings& settings_;
  const fs::path folder_;
  const unsigned jobs_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point deadline_;
  const std::function<void(const Cause&)> on_cause_;
  std::mutex mutex_;
  // The first `new_findings_` have a signature that no earlier kernel had.
  std::deque<Result> waiting_;
  size_t new_findings_ = 0;
  std::set<std::string> signatures_;
  std::map<std::string, Cause> causes_;
  unsigned sorters_ = 0;
  Clock::duration spent_{};
  std::atomic<size_t> reported_ = 0;
};

}  // namespace lanediff
