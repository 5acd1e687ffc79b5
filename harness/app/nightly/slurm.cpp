#include "nightly/slurm.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <regex>
#include <set>
#include <thread>

#include "case/text.h"
#include "reports/escape.h"
#include "reports/json.h"
#include "support/error.h"
#include "support/process.h"
#include "support/replace_file.h"
#include "support/temporary_name.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

using Clock = std::chrono::steady_clock;
using text::Words;

constexpr std::chrono::milliseconds kFirstPause{500};
constexpr std::chrono::milliseconds kLongestPause{30'000};
// A controller that restarts keeps its jobs.
constexpr std::chrono::minutes kLongestSilence{10};

// Defaults in the user's environment could hide a job from squeue, or make scancel ask.
ProcessResult run_slurm(Words words) {
  Words cleaned{"env"};
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (text::starts_with_any(*setting, {"SQUEUE_", "SCANCEL_"}))
      text::append(cleaned, {"-u", std::string(text::until(*setting, "="))});
  }
  if (cleaned.size() > 1) words.insert(words.begin(), cleaned.begin(), cleaned.end());
  return run_process({.words = words});
}

// The folder may hold the user's own files too.
fs::path cleared_of_last_run(const fs::path& folder) {
  make_folder(folder);
  remove_leftovers(folder);
  const std::regex log(R"(shard-\d+-job-\d+\.log)");
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (fs::is_regular_file(file) && std::regex_match(file.filename().string(), log)) fs::remove(file);
  }
  return folder;
}

class JobArray {
 public:
  JobArray(const NightlyConfig& config, const std::function<void(const std::string&)>& tell)
      : config_(config),
        tell_(tell),
        name_("lanediff-" + digest(config.folder.string()).substr(0, 12)),
        user_(fmt::format("--user={}", getuid())),
        logs_(cleared_of_last_run(config.folder / "slurm")),
        results_(logs_) {}

  std::vector<ReportPart> run() && {
    // The array of a run that was killed may have had other compilers. What it finished is in the cache.
    run_slurm({"scancel", user_, "--name=" + name_});
    std::set<u32> missing;
    for (u32 index = 1; index <= config_.slurm.shards; ++index) missing.insert(index);
    for (u32 round = 0; round <= config_.slurm.resubmissions && !missing.empty(); ++round) {
      const std::string job = submit(missing);
      tell_(fmt::format("Slurm job {} runs shard{} {} of {}{}", job, missing.size() > 1 ? "s" : "",
                        fmt::join(missing, ","), config_.slurm.shards, round > 0 ? " again" : ""));
      wait();
      collect(missing);
    }
    if (!missing.empty()) {
      throw InputError("shard{} {} of {} gave no results, though submitted {} times; the logs are in {}",
                       missing.size() > 1 ? "s" : "", fmt::join(missing, ","), config_.slurm.shards,
                       config_.slurm.resubmissions + 1, logs_.string());
    }
    return std::move(parts_);
  }

 private:
  std::string script() const {
    const std::string command =
        shell_line({fs::read_symlink("/proc/self/exe"), "nightly", config_.file, "--folder", config_.folder,
                    "--jobs", std::to_string(config_.slurm.cpus)});
    return fmt::format(
        "#!/bin/sh\nexec {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --json {}/\"$SLURM_ARRAY_TASK_ID\"\n",
        command, config_.slurm.shards, shell_line({results_.path()}));
  }

  std::string submit(const std::set<u32>& shards) const {
    Words words{"sbatch", fmt::format("--cpus-per-task={}", config_.slurm.cpus)};
    const auto has_real_device = [](const JobConfig& job) { return job.device != "emulator"; };
    if (config_.slurm.gpus != 0 && std::ranges::any_of(config_.jobs, has_real_device))
      words.push_back(fmt::format("--gres=gpu:{}", config_.slurm.gpus));
    text::append(words, config_.slurm.flags);
    text::append(words, {"--parsable", "--job-name=" + name_,
                         fmt::format("--array={}", fmt::join(shards, ",")), "--chdir=" + logs_.string(),
                         "--output=shard-%a-job-%A.log", results_.write("shard.sh", script())});
    const ProcessResult sbatch = run_slurm(words);
    const std::vector<std::string_view> lines = text::lines(sbatch.output);
    if (!sbatch.succeeded() || lines.empty())
      throw InputError("Slurm refused `{}`:\n{}", shell_line(words), text::trimmed(sbatch.output));
    return std::string(text::until(lines.back(), ";"));
  }

  void wait() const {
    Clock::time_point last_answer = Clock::now();
    for (auto pause = kFirstPause;; pause = std::min(pause * 9 / 8, kLongestPause)) {
      std::this_thread::sleep_for(pause);
      const ProcessResult queue =
          run_slurm({"squeue", "--noheader", "--all", "--format=job:%i", user_, "--name=" + name_});
      if (queue.succeeded() && !text::contains(queue.output, "job:")) return;
      if (queue.succeeded()) last_answer = Clock::now();
      if (Clock::now() - last_answer > kLongestSilence)
        throw InputError("squeue has failed for {} minutes:\n{}", kLongestSilence.count(),
                         text::trimmed(queue.output));
    }
  }

  // A shard's file appears whole or not at all. Listing the folder makes a network file system look again.
  void collect(std::set<u32>& missing) {
    for (const fs::path& file : fs::directory_iterator(results_.path())) {
      const u32 index = text::leading_number(file.filename().string()).value_or(0);
      if (!missing.contains(index)) continue;
      try {
        parts_.push_back({file, read_json_report(read_file(file), file)});
        missing.erase(index);
      } catch (const InputError& error) {
        tell_(error.what());
      }
    }
  }

  const NightlyConfig& config_;
  const std::function<void(const std::string&)>& tell_;
  std::string name_;
  std::string user_;
  fs::path logs_;
  // Its name is new, so that no shard of an earlier run can write there.
  TemporaryFolder results_;
  std::vector<ReportPart> parts_;
};

}  // namespace

std::vector<ReportPart> run_shards_on_slurm(const NightlyConfig& config,
                                            const std::function<void(const std::string&)>& tell) {
  return JobArray(config, tell).run();
}

}  // namespace lanediff
