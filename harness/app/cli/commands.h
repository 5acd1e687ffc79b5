#pragma once

#include <CLI/CLI.hpp>

#include "commands/options.h"

// Each command is a file. It runs in its CLI11 callback, sets `exit_code`, and may throw InputError.
namespace lanediff {

// `compare`, `check` and `run`.
// `program` is what follows `--` in a `compare`.
void add_judge_commands(CLI::App& app, int& exit_code,
                        const std::optional<std::vector<std::string>>& program);
void add_scan_command(CLI::App& app, int& exit_code);
void add_trace_command(CLI::App& app, int& exit_code);
void add_exec_command(CLI::App& app, int& exit_code);
void add_generate_command(CLI::App& app, int& exit_code);
void add_nightly_command(CLI::App& app, int& exit_code);
void add_merge_command(CLI::App& app, int& exit_code);
void add_bisect_commands(CLI::App& app, int& exit_code);
void add_reduce_command(CLI::App& app, int& exit_code);
void add_hunt_command(CLI::App& app, int& exit_code);
void add_doctor_command(CLI::App& app, int& exit_code);

// The flags of every command that judges kernels, and the foot of its help.
void add_common_options(CLI::App& command, JudgeOptions& options, const std::string& examples);
// Some of them, for commands that take no others.
void add_batch_options(CLI::App& command, JudgeOptions& options);
void add_jobs_option(CLI::App& command, JudgeOptions& options);
CLI::Option* add_fail_on_option(CLI::App& command, JudgeOptions& options);
void add_report_options(CLI::App& command, JudgeOptions& options);
// What a build and a PATH are, and the exit codes.
extern const char* const kBuildsAndPaths;

}  // namespace lanediff
