#include "cli/commands.h"
#include "commands/trace.h"

namespace lanediff {

void add_trace_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<TraceOptions>();
  CLI::App* command =
      app.add_subcommand("trace", "Print one wave's instructions as they ran, with their values");
  command->add_option("BUILD", options->judge.builds.front(), "The build to run")->required()->type_name("");
  command
      ->add_option("PATH", options->judge.paths,
                   "A case, kernel file or program; of several, the first that fails")
      ->required()
      ->type_name("");
  command->add_option("--good", options->good, "A build that is right, to compare with")->type_name("BUILD");
  const CLI::Range index(i64{0}, std::numeric_limits<i64>::max());
  command->add_option("--workgroup", options->workgroup, "Counted from 0 (default: the failing one)")
      ->option_text("N|X,Y,Z")
      ->allow_extra_args(false)
      ->delimiter(',')
      ->check(index);
  command->add_option("--wave", options->wave, "Within the workgroup, from 0 (default: the failing one)")
      ->option_text("N")
      ->check(index);
  command->add_option("--lane", options->lane, "Whose values to show (default: the failing one)")
      ->option_text("N")
      ->check(index);
  command->add_option("--from", options->from, "The first step to show, from 1; -1 is the wave's last")
      ->option_text("STEP");
  command->add_option("--to", options->to, "The last step to show")->option_text("STEP");
  add_common_options(*command, options->judge, "");
  for (const char* unused : {"--shard", "--fail-on", "--junit", "--html", "--markdown", "--device", "--gpu",
                             "--repeat", "--device-timeout"})
    command->remove_option(command->get_option(unused));
  command->get_option("--json")->description(
      "Write JSON with all lanes, in place of the text; - is standard output");
  command->footer(R"(Examples:
  lanediff trace llvm@15 kernels/miscompiles/temporal-xor-sunk --from -20
  lanediff trace clang-22 kernels/hip/reduce-sum --wave 1 --lane 5 --to 40

Exit status: 0 if the wave was traced, whatever the verdict; 2 for an error.)");
  command->callback([options, &exit_code] { exit_code = run_trace(*options); });
}

}  // namespace lanediff
