#include "cli/search_options.h"

#include <fmt/format.h>

#include "cli/output.h"
#include "cli/plan.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {

std::chrono::seconds FailureOptions::budget() const {
  return std::chrono::ceil<std::chrono::seconds>(std::chrono::duration<double>(minutes * 60));
}

void add_search_options(CLI::App& command, JudgeOptions& options, const std::string& footer) {
  add_common_options(command, options, "");
  for (const char* name : {"--shard", "--fail-on", "--save", "--junit", "--html", "--markdown"}) {
    if (CLI::Option* option = command.get_option_no_throw(name)) command.remove_option(option);
  }
  command.footer(footer);
}

void add_failure_options(CLI::App& command, FailureOptions& options, const std::string& footer) {
  command.add_option("BUILD", options.build, "The build that fails")->required()->type_name("");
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

ChosenFailure choose_failure(FailureOptions& options) {
  options.judge.builds = {options.build};
  if (options.good) options.judge.builds.insert(options.judge.builds.begin(), *options.good);
  check_outputs(options.judge);
  JudgeSettings settings = settings_of(options.judge);
  auto [task, failure] = find_failure(tasks_of(options.judge), settings, options.source);
  return {std::move(task), std::move(failure), for_experiments(settings)};
}

void write_search_report(const JudgeOptions& options, const std::string& text, const std::string& json) {
  fmt::print(text_stream(options), "{}", text);
  if (options.json == "-") fmt::print("{}", json);
  if (std::fflush(stdout) != 0)
    throw InputError("cannot write to standard output: {}", std::generic_category().message(errno));
  if (options.json && options.json != "-") write_report_file("--json", *options.json, json);
}

int run_search(const std::function<int()>& command) {
  try {
    return command();
  } catch (const Unsupported& obstacle) {
    fmt::print(stderr, "lanediff: {}\n", printable(obstacle.what()));
    return kUndecidedExitCode;
  }
}

}  // namespace lanediff
