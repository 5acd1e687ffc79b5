#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/plan.h"
#include "cli/progress.h"
#include "cli/reproduce.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

size_t buffer_named(const Launch& launch, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(launch.buffers.size());
  for (const Buffer& buffer : launch.buffers) names.push_back(buffer.name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError("--print {}: the case has no such buffer; it has: {}", name, fmt::join(names, ", "));
  return found - names.begin();
}

void print_buffer_of_run(JudgeSettings& settings, const std::string& name) {
  settings.inspect_launch = [&name](const Launch& launch) { buffer_named(launch, name); };
  settings.take_outputs = [&name](const Launch& launch, const std::vector<Bytes>& outputs) {
    const size_t index = buffer_named(launch, name);
    const ScalarType type = launch.buffers[index].type;
    for (size_t at = 0; at < outputs[index].size(); at += size_of(type))
      fmt::print("{}\n", decimal_text(type, &outputs[index][at]));
  };
}

int execute(const JudgeOptions& options) {
  discard_old_shard(options);
  check_outputs(options);
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options);
  const std::vector<Task> tasks = tasks_of(options);
  JudgeSettings settings = settings_of(options);
  if (options.printed_buffer) {
    if (tasks.size() != 1)
      throw InputError("--print needs one case on one target, and this names {}", tasks.size());
    print_buffer_of_run(settings, *options.printed_buffer);
  }

  std::FILE* const stream = text_stream(options);
  Report report{.shard = shard_of(options)};
  if (report.shard) report.shard->plan = plan_of(options);
  std::vector<Result>& results = report.results;
  Progress progress(tasks.size());
  size_t next = 0;
  const std::shared_ptr<const Build> last_build = settings.builds.back();
  const auto print_results = [&](std::vector<Result> of_task) {
    progress.hide();
    for (Result& result : of_task) {
      result.command = reproducing_command(options, tasks[next], result);
      result.next = bisect_command(options, tasks[next], result, *last_build);
      fmt::print(stream, "{}", terminal_report(result, wants_colour(stream)));
      results.push_back(std::move(result));
      if (std::optional<Shard>& shard = report.shard)
        shard->places.push_back(next * shard->count + shard->index - 1);
    }
    ++next;
    std::fflush(stream);
  };
  judge_all(tasks, std::move(settings), jobs_of(options), print_results,
            [&](size_t done) { progress.show(done); });
  if (results.empty() && !options.shard)
    throw InputError("--filter {}: no case or kernel matches", options.filter.value_or(""));
  if (results.size() != 1) fmt::print(stream, "{}", terminal_summary(results));

  write_outputs(options, report);
  return exit_code(results, failing_verdicts);
}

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
  command->callback([options, &exit_code] { exit_code = execute(*options); });
  return {command, options};
}

}  // namespace

void add_judge_commands(CLI::App& app, int& exit_code) {
  add_command(
      app, exit_code, "compare", "Build with both, run both, compare every lane", 2,
      "  lanediff compare llvm@13 llvm@15 kernels/miscompiles/temporal-xor-sunk\n"
      "  lanediff compare \"clang-22 -O0\" \"clang-22 -O3\" kernels/hip --target gfx90a --json results.json");
  add_command(app, exit_code, "check", "Judge one build by expected values, the reference and the checkers",
              1,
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
