#include <fmt/format.h>

#include "cli/commands.h"
#include "commands/search.h"

namespace lanediff {
namespace {

constexpr double kBisectMinutes = 30;
constexpr double kReduceMinutes = 4;

constexpr const char* kHistoryHelp = R"(
With --test, a line of shell takes the place of the case. It finds the build in $1 and its program in
$LANEDIFF_COMPILER, and exits with 0 if that is good, with 125 if it cannot tell, and otherwise if it is bad.

Exit status: 0 if the place is found; 2 for an error; 3 if nothing changes, or what could not be judged hides
the place.)";

struct PassesOptions {
  FailureOptions failure{.minutes = kBisectMinutes};
  bool lists_experiments = false;
};

// The common flags, but for those that are about a report of many results.
void add_search_options(CLI::App& command, JudgeOptions& options, const std::string& footer) {
  add_common_options(command, options, "");
  for (const char* name :
       {"--shard", "--fail-on", "--save", "--save-temps", "--junit", "--html", "--markdown"}) {
    if (CLI::Option* option = command.get_option_no_throw(name)) command.remove_option(option);
  }
  command.footer(footer);
}

// Also BUILD and PATH. `options.minutes` holds the default.
void add_failure_options(CLI::App& command, FailureOptions& options, const std::string& footer) {
  command.add_option("BUILD", options.judge.builds.front(), "The build that fails")
      ->required()
      ->type_name("");
  command
      .add_option("PATH", options.judge.paths,
                  "A case, kernel file or program; of several, the first that fails")
      ->required()
      ->type_name("");
  command.add_option("--good", options.good, "A build that is right, to compare with")->type_name("BUILD");
  command.add_option("--source", options.source, "The source of a launch that was captured from built code")
      ->type_name("FILE");
  command
      .add_option("--minutes", options.minutes,
                  fmt::format("When to stop with what has been found (default: {})", options.minutes))
      ->option_text("N")
      ->check(CLI::Range(0.001, 1e6));
  add_search_options(command, options.judge, footer);
}

void add_passes(CLI::App& bisect, int& exit_code) {
  const auto options = std::make_shared<PassesOptions>();
  CLI::App* command = bisect.add_subcommand("passes", "Name the pass that breaks a case");
  add_failure_options(*command, options->failure, R"(Examples:
  lanediff bisect passes llvm@15 kernels/miscompiles/temporal-xor-sunk

Exit status: 0 if a pass or a stage is named; 2 for an error, or a case that passes; otherwise 3.)");
  command->add_flag("-v,--verbose", options->lists_experiments, "List every experiment");
  command->callback(
      [=, &exit_code] { exit_code = run_bisect_passes(options->failure, options->lists_experiments); });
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
  command->callback([=, &exit_code] { exit_code = run_bisect_builds(*options); });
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
  command->callback([=, &exit_code] { exit_code = run_bisect_git(*options); });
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

void add_reduce_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<FailureOptions>(FailureOptions{.minutes = kReduceMinutes});
  const auto folder = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("reduce", "Shrink a failing case to one that can be filed");
  command->add_option("-o,--output", *folder, "Where the case, its report, lit tests and host program go")
      ->required()
      ->type_name("DIR");
  add_failure_options(*command, *options, R"(Examples:
  lanediff reduce llvm@15 kernels/miscompiles/temporal-xor-sunk -o reduced
  lanediff reduce llvm@15 kernels/miscompiles/temporal-xor-sunk --good llvm@13 -o reduced

Exit status: 0 if the case was reduced; 2 for an error, or a case that passes; 3 if it is undecided, or the
IR interpreter cannot run it.)");
  command->callback([=, &exit_code] { exit_code = run_reduce(*options, *folder); });
}

}  // namespace lanediff
