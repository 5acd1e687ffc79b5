#include "nightly/matrix.h"

#include <fmt/ranges.h>

#include "nightly/kept_results.h"
#include "support/error.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

// A result's place is its job's number, then its task's.
constexpr unsigned kTaskBits = 32;
constexpr u64 kPlaceOfJobError = low_bits(kTaskBits);

std::string digest_of_jobs(const NightlyConfig& config) {
  std::string text;
  for (const JobConfig& job : config.jobs) {
    text += fmt::format("{}|{}|{}|{}|{}|{}\n", job.name, fmt::join(job.builds, "\t"), job.device,
                        fmt::join(job.targets, "\t"), fmt::join(job.suites, "\t"), job.filter.value_or(""));
    if (job.only_scans) text += fmt::format("scan {}\n", job.built_baseline.value_or(""));
  }
  return digest(text);
}

// What else changes a verdict.
std::string limits_of(const JobConfig& job) {
  const auto shown = [](const std::optional<u64>& limit) { return limit ? std::to_string(*limit) : ""; };
  const std::string search =
      job.effort || job.hints
          ? fmt::format("|{}|{}", job.effort.value_or(1), job.hints ? read_text_file(*job.hints) : "")
          : "";
  return fmt::format("{}|{}|{}{}{}\n", fmt::join(job.ignored_rules, "\t"), shown(job.max_steps),
                     shown(job.reference_steps), job.min_coverage ? '|' + *job.min_coverage : "", search);
}

// The reduced cases of earlier nights are no part of a suite that merely happens to hold them.
bool is_stray(const fs::path& file, const JobConfig& job, const fs::path& reduced) {
  const auto is_of_a_night = [&](const fs::path& path) {
    return fs::absolute(path).lexically_normal().lexically_relative(reduced).string().starts_with("night-");
  };
  return is_of_a_night(file) && std::ranges::none_of(job.suites, is_of_a_night);
}

struct JobPlan {
  std::vector<Task> tasks;
  std::vector<u64> places;
  // In any shard.
  bool has_captures = false;
  std::optional<std::string> obstacle;
};

class MatrixJudge {
 public:
  MatrixJudge(const NightlyConfig& config, const MatrixOptions& options)
      : config_(config), options_(options), shard_(options.shard.value_or(Shard{})) {}

  MatrixRun run(const std::vector<MatrixJob>& jobs) && {
    std::vector<JobPlan> plans;
    plans.reserve(jobs.size());
    for (const MatrixJob& job : jobs) plans.push_back(plan(job, plans.size()));
    for (size_t i = 0; i < jobs.size(); ++i) {
      judge(jobs[i], plans[i]);
      if (plans[i].obstacle)
        add(job_error(config_, jobs[i].config, *plans[i].obstacle), i << kTaskBits | kPlaceOfJobError);
    }
    shard_.plan = digest_of_jobs(config_) + digest(all_tasks_);
    if (options_.shard) run_.report.shard = std::move(shard_);
    return std::move(run_);
  }

 private:
  JobPlan plan(const MatrixJob& job, u64 number) try {
    JobPlan plan;
    u64 index = 0;
    all_tasks_ += limits_of(job.config);
    for (Task& task : job.find_tasks()) {
      if (is_stray(task.file, job.config, config_.folder / "reduced")) continue;
      // A project's files are named in full, and its folder may differ between machines.
      all_tasks_ += (task.in_project ? task.file.filename() : task.file).string() + '\n';
      plan.has_captures |= is_capture(task);
      // Small jobs would otherwise all go to the first shards.
      if (shard_.takes(number + index)) {
        plan.tasks.push_back(std::move(task));
        plan.places.push_back(number << kTaskBits | index);
      }
      ++index;
    }
    total_ += plan.tasks.size();
    return plan;
  } catch (const InputError& error) {
    return {.obstacle = error.what()};
  }

  void judge(const MatrixJob& job, JobPlan& plan) {
    if (plan.tasks.empty()) return;
    JudgeSettings settings;
    try {
      settings = job.make_settings();
    } catch (const InputError& error) {
      plan.obstacle = error.what();
      return;
    }
    KeptResults kept(job, options_.attempt, plan.has_captures);
    size_t next = 0;
    const auto take = [&](std::vector<Result> results) {
      for (Result& result : results) {
        result.job = job.config.name;
        result.command = job.command_for(plan.tasks[next], result);
        add(std::move(result), plan.places[next]);
      }
      ++next;
    };
    judge_all(
        plan.tasks, std::move(settings), options_.threads, take,
        [&](size_t done) { options_.on_progress(done_ + done, total_); },
        [&](const Task& task, const JudgeSettings& own) { return kept.find_or_judge(task, own); });
    done_ += plan.tasks.size();
    run_.reused += kept.reused();
  }

  void add(Result result, u64 place) {
    run_.report.results.push_back(std::move(result));
    shard_.places.push_back(place);
  }

  const NightlyConfig& config_;
  const MatrixOptions& options_;
  Shard shard_;
  // Shards that found other files, or judged them otherwise, must not be merged.
  std::string all_tasks_;
  size_t total_ = 0;
  size_t done_ = 0;
  MatrixRun run_;
};

}  // namespace

MatrixRun judge_matrix(const NightlyConfig& config, const std::vector<MatrixJob>& jobs,
                       const MatrixOptions& options) {
  return MatrixJudge(config, options).run(jobs);
}

bool is_shard_of(const Shard& shard, const NightlyConfig& config) {
  return shard.plan.starts_with(digest_of_jobs(config));
}

Result job_error(const NightlyConfig& config, const JobConfig& job, std::string reason) {
  return {.case_file = config.case_of_jobs(),
          .name = job.name,
          .device = job.device,
          .builds = job.builds.empty() ? std::vector{job.suites.front()} : job.builds,
          .verdict = Verdict::Error,
          .reason = std::move(reason),
          .reason_code = Reason::BadInput,
          .job = job.name};
}

}  // namespace lanediff
