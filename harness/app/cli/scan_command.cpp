#include "cli/commands.h"
#include "commands/judge.h"
#include "commands/plan.h"

namespace lanediff {

void add_scan_command(CLI::App& app, int& exit_code) {
  struct Words {
    JudgeOptions options;
    std::optional<std::string> build;
    std::optional<std::string> baseline;
  };
  const auto words = std::make_shared<Words>();
  CLI::App* command =
      app.add_subcommand("scan", "Check waits, hazards and clauses on every path, with no launch");
  command
      ->add_option("PATH", words->options.paths,
                   "Code objects, libraries, programs or folders; with --build, sources")
      ->required()
      ->type_name("");
  command->add_option("--build", words->build, "Compile the paths with this build first")->type_name("BUILD");
  command
      ->add_option("--baseline", words->baseline,
                   "Report what is new since this older PATH, or with --build since this build")
      ->type_name("OLD");
  add_batch_options(*command, words->options);
  command->footer(std::string("Examples:\n"
                              "  lanediff scan /opt/rocm/lib --target gfx942\n"
                              "  lanediff scan new/librocblas.so --baseline old/librocblas.so\n"
                              "  lanediff scan kernels/found/mfma-read-on-short-path --build llc-22\n") +
                  kBuildsAndPaths);
  command->callback([words, &exit_code] {
    make_scan(words->options, words->build, words->baseline);
    exit_code = run_judge(words->options);
  });
}

}  // namespace lanediff
