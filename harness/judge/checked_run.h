#pragma once

#include "checks/order/memory_order.h"
#include "emulator/run.h"
#include "judge/elements.h"

namespace lanediff {

struct RunSettings {
  StepLimits limits;
  std::set<std::string> ignored_rules;
  unsigned threads = 1;
  // Of the launch that is run.
  SourceBounds source;
};

// One build's kernel, launched and run once with the checkers on. Everything else is a rerun of this.
class CheckedRun {
 public:
  // `sharing` is what the IR says of the launch, if it is known. Throws InputError and Unsupported.
  CheckedRun(const LoadedKernel& kernel, const Launch& launch, const RunSettings& settings,
             const SourceOrder* sharing = nullptr);
  // With a program that many launches share, so that its code is decoded once. It leaves executed() empty.
  CheckedRun(std::shared_ptr<const Program> program, const Kernel& kernel, const Launch& launch,
             const RunSettings& settings, const SourceOrder* sharing = nullptr);

  const Dispatch& dispatch() const { return dispatch_; }
  const Run& run() const { return run_; }
  const std::vector<Alarm>& alarms() const { return alarms_; }
  // None where its waves share nothing.
  const std::vector<order::Trace>& order_traces() const { return order_traces_; }
  bool ignores(const Rule& rule) const { return settings_.ignored_rules.contains(std::string(rule.name)); }
  const StepLimits& limits() const { return settings_.limits; }
  // By the first run, as Program::executed gives them.
  const std::vector<u64>& executed() const { return executed_; }

  // For a rerun with no checkers, on one thread, as explanations need. After a first run that ended, it gets
  // only as many steps as it takes to call it a hang.
  RunOptions options(const Disturbance& disturbance = {}) const;
  Run rerun(const Disturbance& disturbance) const;
  // By their indices, the buffers that a rerun leaves otherwise than the first run. Nothing if it does not
  // end.
  using ChangedBuffers = std::map<size_t, Bytes>;
  std::optional<ChangedBuffers> buffers_changed_by(const Disturbance& disturbance) const;

  // Whether a run that used up these limits counts as a hang beside one that ended.
  static bool dwarfs(const StepLimits& limits, const Run& ended);

 private:
  void check_memory_order(order::SharingMap& map, const SourceOrder* sharing, Alarms& alarms);

  const RunSettings& settings_;
  std::shared_ptr<const Program> program_;
  Dispatch dispatch_;
  Run run_;
  std::vector<Alarm> alarms_;
  std::vector<order::Trace> order_traces_;
  unsigned threads_;
  std::vector<u64> executed_;
};

}  // namespace lanediff
