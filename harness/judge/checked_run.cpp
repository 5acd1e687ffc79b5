#include "judge/checked_run.h"

#include "checks/checkers.h"

namespace lanediff {
namespace {

constexpr u64 kHangFactor = 100;
// Junk may rightly send a loop round many more times, as when it is the divisor of an unused division.
constexpr u64 kLeastRerunSteps = 10'000'000;

}  // namespace

CheckedRun::CheckedRun(const LoadedKernel& kernel, const Launch& launch, const RunSettings& settings,
                       const SourceOrder* sharing)
    : CheckedRun(std::make_shared<const Program>(kernel.code), *kernel.kernel, launch, settings, sharing) {
  executed_ = program_->executed();
}

CheckedRun::CheckedRun(std::shared_ptr<const Program> program, const Kernel& kernel, const Launch& launch,
                       const RunSettings& settings, const SourceOrder* sharing)
    : settings_(settings),
      program_(std::move(program)),
      dispatch_(*program_, kernel, launch, settings.source),
      threads_(settings.threads) {
  Alarms alarms(settings.ignored_rules);
  order::SharingMap map(dispatch_);
  const bool checks_order =
      !std::ranges::all_of(order::kRules, [&](const Rule* rule) { return alarms.ignores(*rule); });
  const auto make_observers = [&] {
    Observers observers = make_checkers(dispatch_, alarms);
    if (checks_order) observers.push_back(map.make_observer());
    return observers;
  };
  run_ = run_on_emulator(dispatch_,
                         {.limits = settings.limits, .make_observers = make_observers, .threads = threads_});
  if (run_.finished()) check_memory_order(map, sharing, alarms);
  alarms_ = alarms.all();
}

void CheckedRun::check_memory_order(order::SharingMap& map, const SourceOrder* sharing, Alarms& alarms) {
  const auto has_order = [](const std::vector<Sharing>& bytes) {
    return std::ranges::any_of(
        bytes, [](Sharing one) { return one == Sharing::Ordered || one == Sharing::Collected; });
  };
  const bool atomics_count =
      sharing != nullptr && (!sharing->sequential.empty() || std::ranges::any_of(sharing->bytes, has_order));
  order::SharingMap::Pages pages = map.shared_pages(atomics_count);
  if (pages.is_rough) {
    map.refine();
    run_on_emulator(dispatch_,
                    {.limits = settings_.limits, .make_observers = map.recorders(), .threads = threads_});
    pages = map.shared_pages(atomics_count);
  }
  if (pages.shared.empty()) return;
  order_traces_ = order::trace_memory_order(dispatch_, settings_.limits, std::move(pages), sharing, alarms);
  // What waves share makes a run on several threads depend on chance.
  run_ = order_traces_.front().run;
  threads_ = 1;
}

RunOptions CheckedRun::options(const Disturbance& disturbance) const {
  RunOptions options{.disturbance = disturbance, .limits = settings_.limits};
  if (run_.finished()) {
    options.limits.workgroup = std::min(
        options.limits.workgroup, std::max(kLeastRerunSteps, kHangFactor * run_.longest_workgroup_steps));
  }
  return options;
}

Run CheckedRun::rerun(const Disturbance& disturbance) const {
  RunOptions threaded = options(disturbance);
  threaded.threads = threads_;
  // Beside a run that used up its steps, only a far shorter one proves anything.
  if (run_.stop.kind == Stop::Kind::StepLimit) {
    threaded.limits = {threaded.limits.workgroup / kHangFactor + 1, threaded.limits.launch / kHangFactor + 1};
  }
  return run_on_emulator(dispatch_, threaded);
}

std::optional<CheckedRun::ChangedBuffers> CheckedRun::buffers_changed_by(
    const Disturbance& disturbance) const {
  Run again = rerun(disturbance);
  if (!again.finished()) return std::nullopt;
  ChangedBuffers changed;
  for (size_t i = 0; i < again.buffers.size(); ++i) {
    if (again.buffers[i] != run_.buffers[i]) changed[i] = std::move(again.buffers[i]);
  }
  return changed;
}

bool CheckedRun::dwarfs(const StepLimits& limits, const Run& ended) {
  return ended.finished() && ended.steps <= limits.launch / kHangFactor &&
         ended.longest_workgroup_steps <= limits.workgroup / kHangFactor;
}

}  // namespace lanediff
