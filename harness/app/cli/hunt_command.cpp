#include "cli/commands.h"
#include "commands/hunt.h"

namespace lanediff {

void add_hunt_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<HuntCommandOptions>();
  CLI::App* command =
      app.add_subcommand("hunt", "Generate kernels, check them, and bisect and reduce those that fail");
  command->add_option("BUILD", options->common.builds.front(), "The build to judge")
      ->required()
      ->type_name("");
  command->add_option("--minutes", options->minutes, "How long (default: 10)")
      ->option_text("N")
      ->check(CLI::Range(0.001, 1e6));
  command->add_option("--count", options->kernels, "Stop after this many kernels")
      ->option_text("N")
      ->check(CLI::PositiveNumber);
  command->add_option("--causes", options->causes, "Stop after this many causes")
      ->option_text("N")
      ->check(CLI::PositiveNumber);
  command->add_option("--seed", options->seed, "The kernels are those of `generate` (default: the time)")
      ->option_text("N")
      ->check(CLI::NonNegativeNumber);
  command->add_option("-o,--output", options->folder, "Where failures are kept (default: lanediff-hunt)")
      ->type_name("DIR");
  add_common_options(
      *command, options->common,
      "  lanediff hunt llvm@15 --minutes 5\n  lanediff hunt \"llc-22 -global-isel\" --target gfx942");
  for (const char* unused :
       {"--shard", "--filter", "--save", "--save-temps", "--effort", "--hints", "--run-line"})
    command->remove_option(command->get_option(unused));
  command->callback([options, &exit_code] { exit_code = run_hunt(*options); });
}

}  // namespace lanediff
