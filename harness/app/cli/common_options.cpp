#include "cli/commands.h"

namespace lanediff {

const char* const kBuildsAndPaths = R"(
A build is one shell word:
  llc-19, clang-22, a path to either, or an LLVM build or install folder
  "llc-22 -O0 -global-isel"   any of those with flags
  llvm@17                     that release's llc, installed from conda-forge if the system lacks it
  x.hsaco, librocblas.so      code that is already built
A PATH is a case file, a kernel file, a folder that is searched for both, a compile_commands.json,
or a HIP program with a main. Launches are inferred for kernels that no case describes.

Exit status: 1 if any result is regressed, wrong or differs; else 2 for an error; else 3 for
undecided; else 0.)";

void add_jobs_option(CLI::App& command, JudgeOptions& options) {
  command.add_option("-j,--jobs", options.jobs, "How many cores to use (default: all)")
      ->option_text("N")
      ->check(CLI::Range(1, 4096));
}

CLI::Option* add_fail_on_option(CLI::App& command, JudgeOptions& options) {
  return command.add_option("--fail-on", options.fail_on, "Only these verdicts affect the exit status")
      ->allow_extra_args(false)
      ->type_name("VERDICT,...")
      ->delimiter(',');
}

void add_report_options(CLI::App& command, JudgeOptions& options) {
  command.add_option("--json", options.json, "Also write the results as JSON; - is standard output")
      ->type_name("FILE");
  command.add_option("--junit", options.junit, "The same as JUnit XML, for a CI server")->type_name("FILE");
  command.add_option("--markdown", options.markdown, "A summary in Markdown")->type_name("FILE");
  command.add_option("--html", options.html, "A page that works offline, with each failure in full")
      ->type_name("FILE");
}

void add_batch_options(CLI::App& command, JudgeOptions& options) {
  const auto repeatable = [](CLI::Option* option) { return option->allow_extra_args(false); };
  repeatable(
      command.add_option("--target", options.targets, "Such as gfx900 or gfx90a:xnack+; may be repeated"))
      ->type_name("TARGET")
      ->delimiter(',');
  add_jobs_option(command, options);
  command.add_option("--filter", options.filter, "Only cases whose path or kernel name matches")
      ->type_name("REGEX");
  command.add_option("--shard", options.shard, "Only part I of N, counted from 1")->type_name("I/N");
  command
      .add_option("--run-line", options.run_line,
                  "Only this RUN line of an LLVM test; 0 takes no line's flags")
      ->option_text("N");
  command
      .add_option("--compile-timeout", options.compile_seconds,
                  "When a compiler counts as hung (default: 300)")
      ->option_text("SECONDS")
      ->check(CLI::Range(1, 1'000'000));
  command
      .add_option("--save-temps", options.temps_folder,
                  "Keep each build's IR, assembly, code object and commands there")
      ->type_name("DIR");
  add_fail_on_option(command, options);
  repeatable(command.add_option("--ignore", options.ignored_rules,
                                "Turn a checker's rule off; `doctor --rules` lists them"))
      ->type_name("RULE")
      ->delimiter(',');
  add_report_options(command, options);
}

void add_common_options(CLI::App& command, JudgeOptions& options, const std::string& examples) {
  add_batch_options(command, options);
  command.add_option("--device", options.device, "Where kernels run: emulator (the default), hip or vulkan")
      ->type_name("DEVICE");
  command.add_option("--gpu", options.gpu, "Which of the device's GPUs, counted from 0")->option_text("N");
  command.add_option("--repeat", options.repeats, "Run each launch on a GPU this often")
      ->option_text("N")
      ->check(CLI::Range(1, 10'000));
  command
      .add_option("--device-timeout", options.device_seconds,
                  "When a launch on a GPU is stopped (default: 60)")
      ->option_text("SECONDS")
      ->check(CLI::Range(1, 1'000'000));
  command
      .add_option("--max-steps", options.max_steps,
                  "Wave instructions for one launch (default: 250000000 for each workgroup)")
      ->option_text("N")
      ->check(CLI::Range(i64{1}, i64{1} << 62));
  command
      .add_option("--reference-steps", options.reference_steps,
                  "IR instructions that the IR interpreter may take for one launch (default: 10000000 for "
                  "each workgroup); 0 turns it off")
      ->option_text("N")
      ->check(CLI::Range(i64{0}, i64{1} << 62));
  command
      .add_option("--min-coverage", options.min_coverage,
                  "How much of a kernel inferred launches must run for a pass (default: 80%)")
      ->option_text("SHARE");
  command.add_option("--effort", options.effort, "Search N times as long for launches (default: 1)")
      ->option_text("N")
      ->check(CLI::Range(1U, kMostEffort));
  command
      .add_option("--hints", options.hints, "What you know of the kernels' launches; the rest is inferred")
      ->type_name("FILE");
  command
      .add_option("--save", options.save_folder, "Write each bare kernel's deciding launch there, as a case")
      ->type_name("DIR");
  command.footer("Examples:\n" + examples + '\n' + kBuildsAndPaths);
}

}  // namespace lanediff
