#include "cli/commands.h"
#include "commands/compare_program.h"
#include "commands/judge.h"
#include "support/error.h"

namespace lanediff {
namespace {

std::pair<CLI::App*, std::shared_ptr<JudgeOptions>> add_command(CLI::App& app, int& exit_code,
                                                                const std::string& name,
                                                                const std::string& job, size_t builds,
                                                                const std::string& examples) {
  const auto options = std::make_shared<JudgeOptions>();
  options->builds.resize(builds);
  CLI::App* command = app.add_subcommand(name, job);
  const auto add_word = [&](const char* label, auto& value, const char* help) {
    command->add_option(label, value, help)->required()->type_name("");
  };
  if (builds == 2) add_word("BEFORE", options->builds.front(), "The build to compare against");
  add_word(builds == 2 ? "AFTER" : "BUILD", options->builds.back(), "The build to judge");
  add_word("PATH", options->paths, "Cases, kernel files or folders");
  add_common_options(*command, *options, examples);
  command->callback([options, &exit_code] { exit_code = run_judge(*options); });
  return {command, options};
}

}  // namespace

void add_judge_commands(CLI::App& app, int& exit_code,
                        const std::optional<std::vector<std::string>>& program) {
  const auto [compare, of_compare] = add_command(
      app, exit_code, "compare", "Build with both, run both, compare every lane", 2,
      "  lanediff compare llvm@13 llvm@15 kernels/miscompiles/temporal-xor-sunk\n"
      "  lanediff compare \"clang-22 -O0\" \"clang-22 -O3\" kernels/hip --target gfx90a --json results.json\n"
      "  lanediff compare old/librocblas.so new/librocblas.so -- PROGRAM ARGS...");
  if (program) {
    compare->get_option("PATH")->required(false);
    compare->callback([options = of_compare, &program, &exit_code] {
      if (program->empty()) throw InputError("a program must follow --");
      exit_code = run_compare_program(*options, *program);
    });
  }
  add_command(app, exit_code, "check",
              "Judge one build by expected values, the IR interpreter and the checkers", 1,
              "  lanediff check ~/llvm-project/build kernels --target gfx900 --target gfx942\n"
              "  lanediff check clang-19 kernels/hip --filter 'sort|scan' --fail-on wrong");
  const auto [run, options] =
      add_command(app, exit_code, "run", "Run once with the checkers on", 1,
                  "  lanediff run llc-22 kernels/miscompiles/udiv64-float-shrink --print out");
  options->uses_expected = false;
  run->add_option("--print", options->printed_buffer,
                  "Put this buffer alone on standard output, one number a line")
      ->type_name("ARG");
}

}  // namespace lanediff
