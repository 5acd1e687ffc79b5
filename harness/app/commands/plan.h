#pragma once

// Checks the user's options, and turns them into what the judge takes. All of these throw InputError.

#include "commands/options.h"
#include "judge/batch.h"
#include "result/report.h"

namespace lanediff {

// With a build, the baseline is a build too.
void make_scan(JudgeOptions& options, const std::optional<std::string>& build,
               const std::optional<std::string>& baseline);
// With none named, one that is left open.
std::vector<std::optional<Target>> targets_of(const JudgeOptions& options);
// A filter that names files of a project spares it the compiling of the others.
std::vector<Task> without_filtered_files(std::vector<Task> tasks, const JudgeOptions& options);
// Each case on each target, or this shard's part of them.
std::vector<Task> tasks_of(const JudgeOptions& options);
// Nothing without --shard.
std::optional<Shard> shard_of(const JudgeOptions& options);
// Stands for the whole run that the options' shard is part of, on any machine.
std::string plan_of(const JudgeOptions& options);
JudgeSettings settings_of(const JudgeOptions& options);
std::optional<std::set<Verdict>> failing_verdicts_of(const JudgeOptions& options);
unsigned jobs_of(const JudgeOptions& options);

}  // namespace lanediff
