#include "cli/commands.h"
#include "commands/exec.h"

namespace lanediff {

void add_exec_command(CLI::App& app, int& exit_code) {
  const auto options = std::make_shared<ExecOptions>();
  CLI::App* command =
      app.add_subcommand("exec", "Run an unmodified HIP program on the emulator, with the checkers on");
  command->add_option("PROGRAM", options->words, "The program and its arguments, after --")
      ->required()
      ->type_name("");
  command->positionals_at_end();
  CLI::Option* capture =
      command->add_option("--capture", options->capture_folder, "Save each distinct launch there, as a case")
          ->type_name("DIR");
  command->add_option("--capture-limit", options->capture_limit, "At most this many launches of one kernel")
      ->option_text("N")
      ->check(CLI::PositiveNumber)
      ->needs(capture);
  command
      ->add_flag("--capture-expected", options->saves_expected,
                 "Save what each launch stored as its `expect`")
      ->needs(capture);
  add_common_options(*command, options->common, "");
  for (const char* unused :
       {"--shard", "--compile-timeout", "--min-coverage", "--effort", "--hints", "--run-line",
        "--reference-steps", "--save", "--save-temps", "--repeat", "--gpu", "--device-timeout"}) {
    if (CLI::Option* option = command->get_option_no_throw(unused)) command->remove_option(option);
  }
  command->get_option("--filter")->description("Capture only kernels whose name matches")->needs(capture);
  command->footer(R"(Examples:
  lanediff exec -- ./solver input.mtx
  lanediff exec --target gfx90a:xnack+ --capture cases -- ./solver input.mtx
  lanediff exec --device hip --capture cases -- ./solver input.mtx

Exit status: 1 for a finding; else 2 for an error; else 3 if something could not be run; else the
program's own.)");
  command->callback([options, &exit_code] { exit_code = run_exec(*options); });
}

}  // namespace lanediff
