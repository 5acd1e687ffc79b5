#include "cli/command_line.h"

#include "cli/commands.h"
#include "reports/terminal.h"

namespace lanediff {

int run_command_line(int argc, const char* const* argv) {
  constexpr int kError = 2;
  CLI::App app(
      "lanediff catches miscompiles in LLVM's AMDGPU backend. It builds a kernel, runs it on a "
      "checking\nemulator, and compares every lane.",
      "lanediff");
  app.set_version_flag("--version", "lanediff " LANEDIFF_VERSION);
  app.require_subcommand(0, 1);

  app.footer(std::string("Examples:\n"
                         "  lanediff compare llvm@13 llvm@15 kernels/miscompiles/temporal-xor-sunk\n"
                         "  lanediff check clang-22 kernels/hip --target gfx942\n"
                         "  lanediff compare --help\n") +
             kBuildsAndPaths);

  int exit_code = 0;
  // CLI11 would take these words for more paths.
  std::optional<std::vector<std::string>> program;
  const auto* const dashes = std::find(argv, argv + argc, std::string_view("--"));
  if (dashes != argv + argc && argv[1] == std::string_view("compare")) {
    program.emplace(dashes + 1, argv + argc);
    argc = static_cast<int>(dashes - argv);
  }
  add_judge_commands(app, exit_code, program);
  add_scan_command(app, exit_code);
  add_trace_command(app, exit_code);
  add_bisect_commands(app, exit_code);
  add_reduce_command(app, exit_code);
  add_exec_command(app, exit_code);
  add_generate_command(app, exit_code);
  add_nightly_command(app, exit_code);
  add_merge_command(app, exit_code);
  add_hunt_command(app, exit_code);
  add_doctor_command(app, exit_code);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kError;
  } catch (const std::exception& error) {
    std::cerr << "lanediff: " << printable(error.what()) << '\n';
    return kError;
  }
  if (!app.get_subcommands().empty()) return exit_code;
  std::cerr << app.help();
  return kError;
}

}  // namespace lanediff
