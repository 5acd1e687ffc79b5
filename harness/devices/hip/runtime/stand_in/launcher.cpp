#include "devices/hip/runtime/stand_in/launcher.h"

#include <algorithm>
#include <cfenv>

#include "checks/checkers.h"
#include "devices/hip/runtime/common/element_types.h"
#include "devices/hip/runtime/stand_in/follow_junk.h"
#include "judge/decide.h"
#include "judge/gather.h"
#include "judge/wave_traces.h"
#include "result/report.h"
#include "support/error.h"

namespace lanediff::hip {
namespace {

// A program built with fast math flushes denormals, and any may round otherwise or trap.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&programs_); }

 private:
  std::fenv_t programs_{};
};

Bytes read_in_place(u64 address, u64 size) { return {pointer_to(address), pointer_to(address + size)}; }

bool has_left_the_snapshot(const Run& run) {
  return run.stop.kind == Stop::Kind::OutOfBounds && run.stop.fault.rule == BoundsRule::Global;
}

class LoadWatcher final : public Observer {
 public:
  LoadWatcher(const Site& stop, bool& has_loaded_late) : stop_(stop), has_loaded_late_(has_loaded_late) {}

  void accessing(const Wave& wave, const Instruction&, const Access& access) override {
    has_loaded_late_ |= access.space == Access::Space::Global && access.reads() &&
                        wave.workgroup == stop_.workgroup && wave.registers.clock > stop_.clock / 2;
  }

 private:
  const Site& stop_;
  bool& has_loaded_late_;
};

// Whether a kernel that repeats itself reads global memory as it does so.
bool keeps_loading(const CheckedRun& subject) {
  bool has_loaded_late = false;
  RunOptions options = subject.options();
  options.make_observers = one_observer<LoadWatcher>(subject.run().stop.site, has_loaded_late);
  run_on_emulator(subject.dispatch(), options);
  return has_loaded_late;
}

Status status_after(const Stop& stop) {
  switch (stop.kind) {
    case Stop::Kind::Finished: return Status::Success;
    case Stop::Kind::OutOfBounds: return Status::IllegalAddress;
    case Stop::Kind::Trapped: return Status::LaunchFailure;
    case Stop::Kind::Repeating:
    case Stop::Kind::StepLimit: return Status::LaunchTimeOut;
    default: return Status::NotSupported;
  }
}

}  // namespace

Launcher::Launcher(const HostedSettings& settings, DeviceMemory& memory, Reporter& reporter)
    : settings_{.ignored_rules = settings.ignored_rules, .threads = settings.threads},
      memory_(memory),
      reporter_(reporter) {
  settings_.limits.workgroup = settings.workgroup_steps.value_or(settings_.limits.workgroup);
  settings_.limits.launch = settings.launch_steps.value_or(settings_.limits.launch);
  if (settings.capture) capturer_.emplace(*settings.capture, reporter);
}

void Launcher::forget(const Module& module) {
  for (const Kernel& kernel : module.code->kernels()) records_.erase(&kernel);
}

Status Launcher::launch(const KernelCall& call, const Target& target, bool has_company) {
  const DefaultFloatEnvironment environment;
  Status status = Status::NotSupported;
  const Result heading = heading_of(call.function, target);
  reporter_.during_launch(heading, [&] {
    try {
      status = run_and_report(call, target, has_company);
    } catch (const std::runtime_error&) {
      reporter_.report(result_of_exception(heading));
    }
  });
  return status;
}

std::unique_ptr<Launcher::Attempt> Launcher::run_within_reach(const KernelCall& call, Record& record,
                                                              Reach reach, RunSettings settings) const {
  auto attempt = std::make_unique<Attempt>(std::move(settings));
  while (true) {
    attempt->snapshot = take_snapshot(call, memory_.map(), read_in_place, reach);
    // Junk is followed by comparing runs, which threads would blur.
    if (memory_.junk.first_origin(attempt->snapshot.launch)) attempt->settings.threads = 1;
    attempt->subject = std::make_shared<const CheckedRun>(record.program, *call.function.kernel,
                                                          attempt->snapshot.launch, attempt->settings);
    if (!has_left_the_snapshot(attempt->subject->run()) || reach == Reach::Everything) return attempt;
    attempt->subject.reset();
    if (!attempt->snapshot.is_partial) reach = std::max(reach, Reach::Regions);
    reach = static_cast<Reach>(static_cast<int>(reach) + 1);
    record.reach = reach;
  }
}

LaunchEvidence Launcher::gather(Attempt& attempt, Xnack xnack, bool has_company) const {
  const CheckedRun& subject = *attempt.subject;
  const Stop& stop = subject.run().stop;
  Launch& launch = attempt.snapshot.launch;
  const auto is_race = [](const Alarm& alarm) { return alarm.rule->kind == FindingKind::Race; };
  if (std::ranges::any_of(subject.alarms(), is_race) ||
      (!subject.order_traces().empty() && !subject.order_traces().front().suspects.empty()))
    assign_element_types(launch, subject.dispatch().kernel, subject.run().buffers);

  const auto is_shared = [&](const Buffer& buffer) {
    return memory_.map().find(buffer.address)->is_shared_with_host();
  };
  if (stop.kind == Stop::Kind::Repeating && (has_company || std::ranges::any_of(launch.buffers, is_shared)) &&
      keeps_loading(subject)) {
    return {.builds = {{}},
            .obstacle = Doubt{Reason::Unsupported,
                              "the kernel may be waiting for the host or another stream, and "
                              "lanediff runs one at a time"}};
  }
  LaunchEvidence evidence{.builds = {evidence_of(execution_of(attempt.subject, xnack))}};
  for (const Buffer& buffer : launch.buffers) {
    if (!evidence.builds[0].findings.empty() &&
        is_declared_as_structs(buffer, launch, subject.dispatch().kernel))
      evidence.source.padded.insert(buffer.name);
  }
  return evidence;
}

Status Launcher::run_and_report(const KernelCall& call, const Target& target, bool has_company) {
  const Module& module = *call.function.module;
  Record& record = records_[call.function.kernel];
  if (!record.program)
    record.program = std::make_shared<const Program>(module.code, module.base, module.image);
  const bool captures = capturer_ && capturer_->wants(call.function);
  // As on a GPU, XNACK is off unless it is asked for.
  const Xnack xnack = xnack_of(target, *module.code) == Xnack::On ? Xnack::On : Xnack::Off;

  RunSettings settings = settings_;
  if (captures || volume(call.grid) < kLeastWorkgroupsForThreads) settings.threads = 1;
  // With XNACK off, a restart could give only a note, and each costs a run.
  for (const Rule* rule : all_rules()) {
    if (xnack == Xnack::Off && rule->kind == FindingKind::XnackReplay)
      settings.ignored_rules.emplace(rule->name);
  }
  std::unique_ptr<Attempt> attempt;
  LaunchEvidence evidence;
  while (true) {
    if (!record.takes_shortcuts) settings.threads = 1;
    const Reach least = captures ? Reach::Pointers : record.takes_shortcuts ? Reach::Near : Reach::Regions;
    attempt = run_within_reach(call, record, std::max(record.reach, least), settings);
    evidence = gather(*attempt, xnack, has_company);
    // Threads and windows are shortcuts to `pass`. Anything else comes from a run that can be repeated
    // exactly.
    if (decide_launch(evidence, Question::Program).gravity == Gravity::Pass ||
        (settings.threads == 1 && !attempt->snapshot.is_partial))
      break;
    record.takes_shortcuts = false;
  }
  std::set<std::string> with_junk;
  for (const Finding& finding : evidence.builds[0].findings) {
    if (finding.kind == FindingKind::UndefinedLane) with_junk.insert(finding.argument);
  }
  const Result heading = heading_of(call.function, target);
  if (attempt->subject->run().finished())
    follow_junk(*attempt->subject, heading, evidence, memory_, reporter_);
  Result result = decided(heading, {.question = Question::Program, .launches = {std::move(evidence)}});
  // It grows with each launch, and is slow to count.
  if (std::has_single_bit(++record.launches) || reporter_.is_news(result))
    result.coverage = record.program->coverage();
  if (is_fault(result.verdict) && reporter_.is_news(result)) {
    add_wave_traces(result.findings, *attempt->subject);
    keep_wave_trace(result);
  }
  reporter_.report(result);

  const Run& run = attempt->subject->run();
  Launch& launch = attempt->snapshot.launch;
  deliver(launch, run);
  if (captures)
    capturer_->save(call.function, target, std::move(launch), run.buffers, memory_.map(), run.finished(),
                    run.has_stored, with_junk);
  return status_after(run.stop);
}

void Launcher::deliver(const Launch& launch, const Run& run) const {
  for (size_t i = 0; i < launch.buffers.size(); ++i) {
    const Buffer& buffer = launch.buffers[i];
    write_changes(pointer_to(buffer.address), buffer.initial, run.buffers[i],
                  memory_.map().find(buffer.address)->is_shared_with_host());
  }
  for (const auto& [is_error, text] : run.printed)
    std::fwrite(text.data(), 1, text.size(), is_error ? stderr : stdout);
  if (!run.printed.empty()) std::fflush(stdout);
}

}  // namespace lanediff::hip
