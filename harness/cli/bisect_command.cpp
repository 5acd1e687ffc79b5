#include <fmt/format.h>

#include "bisect/builds.h"
#include "bisect/git.h"
#include "bisect/passes.h"
#include "cli/output.h"
#include "cli/plan.h"
#include "cli/reproduce.h"
#include "cli/search_options.h"
#include "reports/bisection.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr double kDefaultMinutes = 30;

constexpr const char* kHistoryHelp = R"(
With --test, a line of shell takes the place of the case. It finds the build in $1 and its program in
$LANEDIFF_COMPILER, and exits with 0 if that is good, with 125 if it cannot tell, and otherwise if it is bad.

Exit status: 0 if the place is found; 2 for an error; 3 if nothing changes, or what could not be judged hides
the place.)";

struct PassesOptions {
  FailureOptions failure{.minutes = kDefaultMinutes};
  bool lists_experiments = false;
};

struct HistoryOptions {
  JudgeOptions judge;
  std::optional<std::string> test;
  // For `builds`: the PATH, unless there is a test, and then the builds.
  std::vector<std::string> words;
  bool tries_all = false;
  GitRange range;
};

int search_passes(PassesOptions& options) {
  const auto [task, failure, settings] = choose_failure(options.failure);
  const PassBisection found = bisect_passes(failure.subject, {}, settings, options.failure.budget());
  const std::string next = found.stage == "source" ? ""
                                                   : reduce_command(options.failure.judge, task,
                                                                    failure.result, options.failure.source);
  write_search_report(options.failure.judge, terminal_report(found, next, options.lists_experiments),
                      json_report(found, next));
  return found.stage && !found.ran_out_of_time ? 0 : kUndecidedExitCode;
}

BuildTest test_of(const HistoryOptions& options) {
  if (options.test.has_value() != options.judge.paths.empty())
    throw InputError("name a case, or a command with --test, but not both");
  check_outputs(options.judge);
  BuildTest test{.settings = settings_of(options.judge), .command = options.test};
  test.settings.run.threads = jobs_of(options.judge);
  if (!options.test) test.tasks = tasks_of(options.judge);
  // A case that cannot be read should not cost a build of LLVM.
  for (const Task& task : test.tasks) {
    if (!task.in_project) read_file(load_case(task.file).source);
  }
  test.on_step = [stream = text_stream(options.judge)](const Experiment& step) {
    fmt::print(stream, "{}", terminal_report(step));
    std::fflush(stream);
  };
  return test;
}

int report(const HistoryOptions& options, const HistoryBisection& found) {
  write_search_report(options.judge, terminal_report(found), json_report(found));
  return found.culprit ? 0 : kUndecidedExitCode;
}

int search_builds(HistoryOptions& options) {
  if (!options.test) {
    options.judge.paths = {options.words.front()};
    options.words.erase(options.words.begin());
  }
  return report(options, bisect_builds(options.words, test_of(options), options.tries_all));
}

void add_passes(CLI::App& bisect, int& exit_code) {
  const auto options = std::make_shared<PassesOptions>();
  CLI::App* command = bisect.add_subcommand("passes", "Name the pass that breaks a case");
  add_failure_options(*command, options->failure, R"(Examples:
  lanediff bisect passes llvm@15 kernels/miscompiles/temporal-xor-sunk

Exit status: 0 if a pass or a stage is named; 2 for an error, or a case that passes; otherwise 3.)");
  command->add_flag("-v,--verbose", options->lists_experiments, "List every experiment");
  command->callback([=, &exit_code] { exit_code = run_search([&] { return search_passes(*options); }); });
}

CLI::App* add_history(CLI::App& bisect, HistoryOptions& options, const char* name, const char* job,
                      const std::string& examples) {
  CLI::App* command = bisect.add_subcommand(name, job);
  command->add_option("--test", options.test, "Your own test, in place of a case")->type_name("CMD");
  add_search_options(*command, options.judge, "Examples:\n" + examples + '\n' + kHistoryHelp);
  return command;
}

void add_builds(CLI::App& bisect, int& exit_code) {
  const auto options = std::make_shared<HistoryOptions>();
  CLI::App* command =
      add_history(bisect, *options, "builds", "Find where the verdict changes in an ordered list of builds",
                  "  lanediff bisect builds kernels/miscompiles/temporal-xor-sunk llvm@13..22\n"
                  "  lanediff bisect builds --test './check.sh \"$LANEDIFF_COMPILER\"' nightlies/*");
  command->add_option("PATH_AND_BUILDS", options->words, "A PATH, then builds or ranges such as llvm@13..22")
      ->required()
      ->type_name("");
  command->add_flag("--all", options->tries_all, "Try every build, even where the ends of the list differ");
  command->callback([=, &exit_code] { exit_code = search_builds(*options); });
}

void add_git(CLI::App& bisect, int& exit_code) {
  const auto options = std::make_shared<HistoryOptions>();
  GitRange& range = options->range;
  CLI::App* command = add_history(
      bisect, *options, "git", "Find the commit",
      "  lanediff bisect git --repo ~/llvm-project --good llvmorg-13-init --bad llvmorg-15-init \\\n"
      "    --make 'cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release && ninja -C build llc' \\\n"
      "    --compiler build/bin/llc kernels/miscompiles/temporal-xor-sunk");
  command->add_option("CASE", options->judge.paths, "The case that fails at the bad commit")->type_name("");
  command->add_option("--repo", range.repository, "The repository, which is only read")
      ->required()
      ->type_name("DIR");
  command->add_option("--good", range.good, "A commit that passes")->required()->type_name("COMMIT");
  command->add_option("--bad", range.bad, "A commit that fails; if it is the older, the mend is sought")
      ->required()
      ->type_name("COMMIT");
  command->add_option("--make", range.make, "A line of shell that builds, at the top of a work tree")
      ->required()
      ->type_name("CMD");
  command->add_option("--compiler", range.compiler, "What it builds, from there, with any flags")
      ->type_name("PATH");
  command
      ->add_option("--work", range.work_folder,
                   "Where the work tree and compilers are kept (default: the cache)")
      ->type_name("DIR");
  command->add_flag("--rebuild", range.rebuilds, "Forget what earlier runs built, or could not build");
  command->callback(
      [=, &exit_code] { exit_code = report(*options, bisect_git(options->range, test_of(*options))); });
}

}  // namespace

void add_bisect_commands(CLI::App& app, int& exit_code) {
  CLI::App* bisect =
      app.add_subcommand("bisect", "Find the pass, the build or the commit that breaks a case");
  bisect->require_subcommand(1);
  add_passes(*bisect, exit_code);
  add_builds(*bisect, exit_code);
  add_git(*bisect, exit_code);
}

}  // namespace lanediff
