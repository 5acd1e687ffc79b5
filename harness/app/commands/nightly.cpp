#include "commands/nightly.h"

#include <fmt/format.h>

#include "commands/output.h"
#include "commands/plan.h"
#include "commands/progress.h"
#include "commands/reproduce.h"
#include "nightly/attempt.h"
#include "nightly/known_failures.h"
#include "nightly/night_recorder.h"
#include "nightly/slurm.h"
#include "reports/escape.h"
#include "reports/outline.h"
#include "reports/terminal.h"
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/cache_space.h"

namespace lanediff {
namespace {

void tell(const std::string& news) { fmt::print(stderr, "{}\n", printable(news)); }

JudgeOptions options_of(const JobConfig& job) {
  JudgeOptions options;
  options.paths = job.suites;
  options.targets = job.targets;
  options.device = job.device;
  options.filter = job.filter;
  options.ignored_rules = job.ignored_rules;
  options.max_steps = job.max_steps;
  options.reference_steps = job.reference_steps;
  options.min_coverage = job.min_coverage;
  options.effort = job.effort.value_or(options.effort);
  options.hints = job.hints;
  options.compile_seconds = job.compile_seconds.value_or(options.compile_seconds);
  options.device_seconds = job.device_seconds.value_or(options.device_seconds);
  options.repeats = job.repeats.value_or(options.repeats);
  options.gpu = job.gpu.value_or(options.gpu);
  options.builds = job.builds;
  options.only_scans = job.only_scans;
  if (job.built_baseline) options.built_baseline = with_environment(*job.built_baseline);
  return options;
}

// A variable that is not set stops only the job that needs it.
JudgeOptions options_with_builds(const JobConfig& job) {
  JudgeOptions options = options_of(job);
  for (std::string& word : options.builds) word = with_environment(word);
  return options;
}

std::vector<MatrixJob> matrix_of(const NightlyConfig& config) {
  const std::string change_folder = shell_line({"cd", config.file.parent_path()}) + " && ";
  std::vector<MatrixJob> jobs;
  jobs.reserve(config.jobs.size());
  for (const JobConfig& job : config.jobs) {
    jobs.push_back({job, [&job] { return tasks_of(options_of(job)); },
                    [&job] { return settings_of(options_with_builds(job)); },
                    [&job, change_folder](const Task& task, const Result& result) {
                      if (result.verdict == Verdict::Pass) return std::string();
                      return change_folder + reproducing_command(options_with_builds(job), task, result);
                    }});
  }
  return jobs;
}

// Paths in the config, and so the names in the history, must not depend on where lanediff was started.
NightlyConfig enter_config(NightlyOptions& options) {
  NightlyConfig config = read_nightly_config(options.config);
  if (options.folder) config.folder = fs::absolute(*options.folder);
  std::error_code error;
  if (const fs::path real = fs::weakly_canonical(config.folder, error); !error) config.folder = real;
  make_paths_absolute(options.common);
  if (!text::environment_value("LANEDIFF_CACHE").empty()) setenv("LANEDIFF_CACHE", cache_root().c_str(), 1);
  fs::current_path(config.file.parent_path());
  return config;
}

JudgeOptions reports_in(const fs::path& folder) {
  JudgeOptions files;
  files.json = folder / "results.json";
  files.junit = folder / "junit.xml";
  files.markdown = folder / "summary.md";
  files.html = folder / "report.html";
  return files;
}

Report judge_here(const NightlyConfig& config, const JudgeOptions& options, const Attempt& attempt) {
  const std::string started = utc_now();
  if (attempt.resumes()) tell("Resuming a run that did not finish");
  Progress progress;
  const auto show = [&](size_t done, size_t total) { progress.show(done, total); };
  MatrixRun run =
      judge_matrix(config, matrix_of(config), {shard_of(options), jobs_of(options), attempt.name(), show});
  progress.hide();
  tell(fmt::format("{} of {} results were reused", run.reused, run.report.results.size()));
  run.report.started = started;
  return std::move(run.report);
}

void finish(const NightlyConfig& config, const Attempt& attempt) {
  attempt.finish();
  if (!trim_cache(config.cache_bytes)) tell("Another run is using the cache, so it is trimmed later");
}

int run_shard(const NightlyConfig& config, const JudgeOptions& options) {
  if (!options.json) throw InputError("--shard needs --json FILE, for `lanediff merge --nightly` to read");
  const Attempt attempt(config.folder, shard_of(options));
  check_outputs(options);
  const Report report = judge_here(config, options, attempt);
  std::FILE* const stream = text_stream(options);
  for (size_t i = 0; i < report.results.size(); ++i) {
    if (!is_good(report.results[i].verdict))
      fmt::print(stream, "{}\n", diagnostic_of(report, i, wants_colour(stream)));
  }
  fmt::print(stream, "{}", terminal_summary(report.results));
  write_outputs(options, report);
  finish(config, attempt);
  return exit_code_without_history(report.results, config);
}

int run_night(const NightlyConfig& config, const JudgeOptions& options,
              const std::function<std::vector<Result>(const Attempt&)>& obtain_results) {
  const Attempt attempt(config.folder, std::nullopt);
  check_outputs(options);
  check_outputs(reports_in(config.folder));
  const NightRecorder recorder(config);
  const int status = recorder.conclude(obtain_results(attempt), matrix_of(config), jobs_of(options),
                                       [&](const Report& report) {
                                         write_outputs(reports_in(config.folder), report);
                                         std::FILE* const stream = text_stream(options);
                                         fmt::print(stream, "{}", night_text(report, wants_colour(stream)));
                                         write_outputs(options, report);
                                       });
  tell("The reports are in " + config.folder.string());
  finish(config, attempt);
  return status;
}

std::vector<Result> merge_shards(const NightlyConfig& config, std::vector<ReportPart> shards) {
  for (const ReportPart& part : shards) {
    if (!part.report.shard || !is_shard_of(*part.report.shard, config))
      throw InputError("{}: was not made by `lanediff nightly --shard` with the jobs of {}", part.origin,
                       config.file.string());
  }
  return merge_reports(std::move(shards));
}

}  // namespace

int run_nightly(NightlyOptions options) {
  discard_old_shard(options.common);
  const NightlyConfig config = enter_config(options);
  if (options.common.shard) return run_shard(config, options.common);
  return run_night(config, options.common, [&](const Attempt& attempt) {
    return options.uses_slurm ? merge_shards(config, run_shards_on_slurm(config, tell))
                              : judge_here(config, options.common, attempt).results;
  });
}

int conclude_nightly(NightlyOptions options, std::vector<ReportPart> shards) {
  const NightlyConfig config = enter_config(options);
  std::vector<Result> results = merge_shards(config, std::move(shards));
  return run_night(config, options.common, [&](const Attempt&) { return std::move(results); });
}

}  // namespace lanediff
