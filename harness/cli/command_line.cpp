#include <CLI/CLI.hpp>

#include "cli/options.h"

namespace lanediff {
namespace {

constexpr int kUsageError = 2;

constexpr const char* kBuildsAndPaths = R"(
A build is one shell word:
  llc-19, clang-22, a path to either, or an LLVM build or install folder
  "llc-22 -O0 -global-isel"   any of those with flags
  llvm@17                     that release's llc, installed from conda-forge if the system lacks it
  x.hsaco, librocblas.so      code that is already built
A PATH is a case file, a kernel file, or a folder that is searched for both.

Exit status: 1 if any result is regressed, wrong or differs; else 2 for an error; else 3 for
undecided; else 0.)";

void add_common_options(CLI::App& command, JudgeOptions& options, const std::string& examples) {
  const auto repeatable = [](CLI::Option* option) { return option->allow_extra_args(false); };
  repeatable(
      command.add_option("--target", options.targets, "Such as gfx900 or gfx90a:xnack+; may be repeated"))
      ->type_name("TARGET")
      ->delimiter(',');
  command.add_option("--device", options.device, "Where kernels run (default: emulator)")
      ->type_name("DEVICE");
  command.add_option("-j,--jobs", options.jobs, "How many cores to use (default: all)")
      ->option_text("N")
      ->check(CLI::Range(1, 4096));
  command.add_option("--filter", options.filter, "Only cases whose path or kernel name matches")
      ->type_name("REGEX");
  command.add_option("--shard", options.shard, "Only part I of N, counted from 1")->type_name("I/N");
  command
      .add_option("--max-steps", options.max_steps,
                  "Wave instructions for one launch (default: 250000000 for each workgroup)")
      ->option_text("N")
      ->check(CLI::Range(i64{1}, i64{1} << 62));
  command
      .add_option("--compile-timeout", options.compile_seconds,
                  "When a compiler counts as hung (default: 300)")
      ->option_text("SECONDS")
      ->check(CLI::Range(1, 1'000'000));
  repeatable(command.add_option("--fail-on", options.fail_on, "Only these verdicts affect the exit status"))
      ->type_name("VERDICT,...")
      ->delimiter(',');
  repeatable(command.add_option("--ignore", options.ignored_rules,
                                "Turn a checker's rule off; `doctor --rules` lists them"))
      ->type_name("RULE")
      ->delimiter(',');
  command.add_option("--json", options.json, "Also write the results as JSON; - is standard output")
      ->type_name("FILE");
  command.footer("Examples:\n" + examples + '\n' + kBuildsAndPaths);
}

}  // namespace

std::variant<Exit, JudgeOptions, DoctorOptions> parse_command_line(int argc, const char* const* argv) {
  CLI::App app(
      "lanediff catches miscompiles in LLVM's AMDGPU backend. It builds a kernel, runs it on a "
      "checking\nemulator, and compares every lane.",
      "lanediff");
  app.set_version_flag("--version", "lanediff " LANEDIFF_VERSION);
  app.require_subcommand(0, 1);

  JudgeOptions judge;
  std::string first_build;
  std::string second_build;
  const auto add_judging_command = [&](const std::string& name, const std::string& job, bool has_two_builds,
                                       const std::string& examples) {
    CLI::App* command = app.add_subcommand(name, job);
    command
        ->add_option(has_two_builds ? "BEFORE" : "BUILD", first_build,
                     has_two_builds ? "The build to compare against" : "The build to judge")
        ->required()
        ->type_name("");
    if (has_two_builds)
      command->add_option("AFTER", second_build, "The build to judge")->required()->type_name("");
    command->add_option("PATH", judge.paths, "Cases, kernel files or folders")->required()->type_name("");
    add_common_options(*command, judge, examples);
    return command;
  };
  const CLI::App* compare = add_judging_command(
      "compare", "Build with both, run both, compare every lane", true,
      "  lanediff compare llvm@13 llvm@15 kernels/miscompiles/temporal-xor-sunk\n"
      "  lanediff compare \"clang-22 -O0\" \"clang-22 -O3\" kernels/hip --target gfx90a --json results.json");
  add_judging_command("check", "Judge one build by expected values and the checkers", false,
                      "  lanediff check ~/llvm-project/build kernels --target gfx900 --target gfx942\n"
                      "  lanediff check clang-19 kernels/hip --filter 'sort|scan' --fail-on wrong");
  CLI::App* run =
      add_judging_command("run", "Run once with the checkers on", false,
                          "  lanediff run llc-22 kernels/miscompiles/udiv64-float-shrink --print out");
  run->add_option("--print", judge.printed_buffer,
                  "Put this buffer alone on standard output, one number a line")
      ->type_name("ARG");

  DoctorOptions doctor_options;
  CLI::App* doctor =
      app.add_subcommand("doctor", "List the compilers and devices found, and how to get what is missing");
  doctor
      ->add_option("--isa", doctor_options.isa_target,
                   "List each opcode as exact, approximate or unsupported")
      ->type_name("TARGET");
  doctor->add_flag("--rules", doctor_options.lists_rules, "List the checkers' rules");
  doctor->footer("Examples:\n  lanediff doctor\n  lanediff doctor --isa gfx942");
  app.footer(std::string("Examples:\n"
                         "  lanediff compare llvm@13 llvm@15 kernels/miscompiles/temporal-xor-sunk\n"
                         "  lanediff check clang-22 kernels/hip --target gfx942\n"
                         "  lanediff compare --help\n") +
             kBuildsAndPaths);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return Exit{app.exit(error) == 0 ? 0 : kUsageError};
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return Exit{kUsageError};
  }
  if (doctor->parsed()) return doctor_options;
  judge.builds = compare->parsed() ? std::vector{first_build, second_build} : std::vector{first_build};
  judge.uses_expected = !run->parsed();
  return judge;
}

}  // namespace lanediff
