#pragma once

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
  // The first few, as they were generated.
  std::vector<fs::path> cases;
  std::optional<fs::path> reduced;
  // Of the reduced case, if there is one.
  Result result;
};

// Sorts failing kernels by cause. A build that fails often would leave no time to search, so once half of it
// has gone here, only a kernel with a new finding is still bisected. Safe to share between threads.
class Triage {
 public:
  using Clock = std::chrono::steady_clock;
  // Writes the kernel's case under a folder, and returns the case file.
  using Keep = std::function<fs::path(const fs::path& folder)>;

  Triage(const JudgeSettings& settings, fs::path folder, unsigned jobs, Clock::time_point deadline,
         std::function<void(const Cause&)> on_cause)
      : settings_(settings),
        folder_(std::move(folder)),
        jobs_(jobs),
        deadline_(deadline),
        on_cause_(std::move(on_cause)) {}

  void add(const Result& failure, const Keep& keep);
  // Those that are complete, without the one for kernels that were not bisected.
  size_t cause_count() const { return reported_; }
  std::vector<Cause> causes() const;

 private:
  bool is_worth_bisecting(const Result& failure);
  // Returns whether it is the cause's first kernel.
  bool file_under(const Cause& found, const Keep& keep);
  void reduce_first(const std::string& name);
  std::chrono::seconds budget(std::chrono::seconds least, std::chrono::seconds most) const;

  const JudgeSettings& settings_;
  const fs::path folder_;
  const unsigned jobs_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point deadline_;
  const std::function<void(const Cause&)> on_cause_;
  mutable std::mutex mutex_;
  std::set<std::string> signatures_;
  std::map<std::string, Cause> causes_;
  Clock::duration spent_{};
  std::atomic<size_t> reported_ = 0;
};

}  // namespace lanediff
