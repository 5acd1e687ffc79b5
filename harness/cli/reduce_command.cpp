#include <fmt/format.h>
#include <unistd.h>

#include "cli/search_options.h"
#include "reduce/reduce.h"
#include "reports/bisection.h"

namespace lanediff {
namespace {

constexpr double kDefaultMinutes = 4;
constexpr std::chrono::seconds kBisectionBudget{30};

int execute(FailureOptions& options, const std::string& folder) {
  const ChosenFailure chosen = choose_failure(options);
  ReduceOptions how{.folder = folder, .budget = options.budget(), .bisection_budget = kBisectionBudget};
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  if (is_terminal)
    how.on_progress = [](const CaseSize& size) {
      fmt::print(stderr, "\r\033[K{} lines, {} work-items\r", size.lines, size.work_items);
    };
  const Reduction reduction = reduce(chosen.failure.subject, {}, chosen.settings, how);
  if (is_terminal) fmt::print(stderr, "\033[K");
  write_search_report(options.judge, terminal_report(reduction), json_report(reduction));
  return reduction.obstacle ? kUndecidedExitCode : 0;
}

}  // namespace

void add_reduce_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<FailureOptions>(FailureOptions{.minutes = kDefaultMinutes});
  const auto folder = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("reduce", "Shrink a failing case to one that can be filed");
  command->add_option("-o,--output", *folder, "Where case.toml, kernel.ll and report.md go")
      ->required()
      ->type_name("DIR");
  add_failure_options(*command, *options, R"(Examples:
  lanediff reduce llvm@15 kernels/miscompiles/temporal-xor-sunk -o reduced
  lanediff reduce llvm@15 kernels/miscompiles/temporal-xor-sunk --good llvm@13 -o reduced

Exit status: 0 if the case was reduced; 2 for an error, or a case that passes; 3 if it is undecided, or the
reference cannot run it.)");
  command->callback([=, &exit_code] { exit_code = run_search([&] { return execute(*options, *folder); }); });
}

}  // namespace lanediff
