#include "commands/compare_program.h"

#include <fmt/format.h>

#include <csignal>
#include <future>
#include <thread>

#include "case/text.h"
#include "checks/checkers.h"
#include "code_object/source_name.h"
#include "commands/judge.h"
#include "commands/output.h"
#include "commands/plan.h"
#include "devices/hip/launch/run_hosted.h"
#include "judge/captures.h"
#include "judge/decide.h"
#include "judge/library_judge.h"
#include "reports/escape.h"
#include "reports/terminal.h"
#include "support/error.h"
#include "support/stop_signal.h"

namespace lanediff {
namespace {

// In the order of their launches.
std::vector<fs::path> captures_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (text::leading_number(entry.filename().string())) files.push_back(entry / "case.toml");
  }
  std::ranges::sort(files);
  return files;
}

class ProgramComparison {
 public:
  // `on_stop` is called where a signal comes while sources are judged, and must not return.
  ProgramComparison(const JudgeOptions& options, const text::Words& program,
                    std::function<void(const ProgramComparison&)> on_stop)
      : options_(options), program_(program), settings_(settings_of(options)), on_stop_(std::move(on_stop)) {
    const auto built = std::ranges::count_if(settings_.builds, &Build::is_prebuilt);
    if (options.paths.empty() && built != 2)
      throw InputError(
          "a compiler needs the library's source: name it, or its compile_commands.json, before --");
    if (options.shard)
      throw InputError("--shard: a program is run whole; give it a part of its work instead");
    if (options.paths.empty() && settings_.device.kind != DeviceKind::Emulator)
      throw InputError("--device {}: save the launches with `exec --capture`, and compare on those",
                       options.device);
    for (const std::string& path : options.paths) {
      if (!fs::exists(path)) throw InputError("{}: no such file or folder", path);
    }
  }

  // Returns false if it was stopped.
  bool run(const std::optional<Target>& target) {
    const TemporaryFolder folder;
    const size_t known = results_.size();
    const HostedRun run = options_.paths.empty() ? run_on_libraries(target, folder.path())
                                                 : run_on_sources(target, folder.path());
    // Libraries launch kernels that return at once.
    idle_kernels_ +=
        std::erase_if(results_, [](const Result& one) { return one.reason_code == Reason::NothingStored; });
    // Such as a launch that could not be captured, or a call that the runtime lacks.
    for (const Result& result : run.results) {
      const auto is_its = [&](const Result& judged) {
        return judged.kernel == result.kernel && judged.verdict != Verdict::Pass;
      };
      if (result.verdict == Verdict::Pass ||
          (!result.kernel.empty() && std::ranges::any_of(results_, is_its)))
        continue;
      const std::string cause =
          result.findings.empty() ? result.reason.value_or("") : result.findings.front().message;
      add({result.verdict == Verdict::Error ? Reason::BadInput : Reason::Unsupported,
           result.kernel.empty() ? cause : fmt::format("in the program's own `{}`: {}", result.name, cause)});
    }
    const bool is_stopped = run.process.was_stopped || StopSignal::has_come();
    if (is_stopped) {
      add({Reason::Stopped, "the run was stopped, so it is incomplete"});
    } else if (!run.process.succeeded()) {
      add({Reason::BadInput, "the program " + describe_end(run.process)});
    } else if (results_.size() == known) {
      add({Reason::NothingLaunched,
           "the program launched no kernel that both builds have and that stores anything, so nothing was "
           "compared"});
    }
    return !is_stopped;
  }

  const std::vector<Result>& results() const { return results_; }

  std::string account_of_left_out() const {
    u64 launches = 0;
    for (const auto& [kernel, count] : left_out_) launches += count;
    const auto counted = [](u64 count, std::string_view noun, std::string_view plural = "s") {
      return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
    };
    std::string account;
    if (launches != 0)
      account = fmt::format("Left out, because a build has no code for them: {} of {}, such as {}\n",
                            counted(launches, "distinct launch", "es"), counted(left_out_.size(), "kernel"),
                            printable(source_name(left_out_.begin()->first).substr(0, 80)));
    if (idle_kernels_ != 0)
      account += fmt::format("Left out, because neither build stores anything: {}\n",
                             counted(idle_kernels_, "kernel"));
    return account;
  }

 private:
  void add(Doubt doubt) {
    results_.push_back(unjudged({.case_file = program_.front(),
                                 .name = fs::path(program_.front()).filename(),
                                 .builds = options_.builds},
                                std::move(doubt)));
  }

  HostedRun run_program(const std::optional<Target>& target, CaptureSettings capture) const {
    // The other build may store where this one does not.
    capture.keeps_idle_launches = true;
    HostedSettings hosted{.target = target,
                          .workgroup_steps = options_.max_steps,
                          .launch_steps = options_.max_steps,
                          .threads = jobs_of(options_),
                          .capture = std::move(capture)};
    // The checkers have their turn when the launches are judged.
    for (const Rule* rule : all_rules()) hosted.ignored_rules.emplace(rule->name);
    return run_hosted({.words = program_}, HostedLibrary::StandIn, hosted, run_attached);
  }

  HostedRun run_on_libraries(const std::optional<Target>& target, const fs::path& folder) {
    // Linking an object file starts a child, which may not run beside the program.
    for (const auto& build : settings_.builds) build->compile({});
    LibraryJudge judge(settings_, program_.front());
    std::atomic<bool> has_ended = false;
    std::future<std::optional<Doubt>> draining =
        std::async(std::launch::async, [&] { return drain(folder, judge, has_ended); });
    const auto end = [&](void*) { has_ended = true; };
    const HostedRun run = [&] {
      const std::unique_ptr<void, decltype(end)> guard(this, end);
      return run_program(target, {.folder = folder, .filter = options_.filter, .is_queue = true});
    }();
    std::optional<Doubt> obstacle = draining.get();
    std::ranges::move(judge.results(), std::back_inserter(results_));
    for (const auto& [kernel, count] : judge.left_out()) left_out_[kernel] += count;
    if (obstacle) add(std::move(*obstacle));
    return run;
  }

  // After an error it only empties the queue, for which the program waits.
  std::optional<Doubt> drain(const fs::path& folder, LibraryJudge& judge,
                             const std::atomic<bool>& has_ended) const {
    // The thread that waits for the program passes signals on to it.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::optional<Doubt> obstacle;
    for (bool is_last = false; !is_last;) {
      is_last = has_ended;
      const std::vector<fs::path> captures = captures_in(folder);
      if (captures.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      for (const fs::path& capture : captures) {
        try {
          if (!obstacle) judge.add(capture);
        } catch (const std::exception&) {
          obstacle = doubt_of_exception(program_.front());
        }
        fs::remove_all(capture.parent_path());
      }
    }
    return obstacle;
  }

  HostedRun run_on_sources(const std::optional<Target>& target, const fs::path& folder) {
    const HostedRun run = run_program(target, {.folder = folder});
    const std::vector<fs::path> files = captures_in(folder);
    if (files.empty() || run.process.was_stopped) return run;
    const auto captures = std::make_shared<Captures>();
    for (const fs::path& file : files) captures->add(file);
    JudgeSettings settings = settings_;
    settings.infers_launches = false;
    const std::vector<Task> tasks =
        without_filtered_files(plan_tasks({options_.paths.begin(), options_.paths.end()},
                                          target_of_capture(load_case(files.front())), captures),
                               options_);
    const auto stop = [&](const Report& report) {
      results_.insert(results_.end(), report.results.begin(), report.results.end());
      fs::remove_all(folder);
      on_stop_(*this);
    };
    std::ranges::move(
        judge_tasks(options_, tasks, settings, {.on_progress = [](size_t, size_t) {}, .on_stop = stop})
            .results,
        std::back_inserter(results_));
    for (const std::string& kernel : captures->unclaimed()) ++left_out_[kernel];
    return run;
  }

  const JudgeOptions& options_;
  const text::Words& program_;
  const JudgeSettings settings_;
  std::function<void(const ProgramComparison&)> on_stop_;
  std::vector<Result> results_;
  u64 idle_kernels_ = 0;
  std::map<std::string, u64> left_out_;
};

std::string command_of(const JudgeOptions& options, const text::Words& program) {
  text::Words words{"lanediff", "compare"};
  text::append(words, options.builds);
  text::append(words, options.paths);
  for (const std::string& target : options.targets) text::append(words, {"--target", target});
  text::append(words, {"--save", "saved", "--"});
  text::append(words, program);
  return shell_line(words);
}

// Standard output is the program's. A library runs hundreds of kernels, so a plain pass is only counted.
void report(const ProgramComparison& comparison, const JudgeOptions& options, const text::Words& program) {
  std::vector<Result> results = comparison.results();
  for (Result& result : results) {
    result.next.clear();
    if (result.verdict == Verdict::Pass) continue;
    result.command = command_of(options, program);
    fmt::print(stderr, "{}", terminal_report(result, wants_colour(stderr)));
  }
  fmt::print(stderr, "{}{}", comparison.account_of_left_out(), terminal_summary(results));
  write_outputs(options, results);
}

}  // namespace

int run_compare_program(const JudgeOptions& options, const text::Words& program) {
  StopSignal::install();
  check_outputs(options);
  const std::optional<std::set<Verdict>> failing_verdicts = failing_verdicts_of(options);
  ProgramComparison comparison(options, program, [&](const ProgramComparison& so_far) {
    report(so_far, options, program);
    StopSignal::obey();
  });
  const StopSignal stop;
  for (const std::optional<Target>& target : targets_of(options)) {
    if (!comparison.run(target)) break;
  }
  report(comparison, options, program);
  return exit_code(comparison.results(), failing_verdicts);
}

}  // namespace lanediff
