#include "judge/on_device.h"

#include "devices/hip_device.h"
#include "devices/vulkan_device.h"
#include "judge/decision.h"
#include "judge/device_values.h"
#include "reference/reference.h"

namespace lanediff {
namespace {

// A run that was stopped counts as a hang beside one that took this share of the time.
constexpr double kQuickShare = 0.1;

DeviceRun run_on_device(const Trial& trial, size_t build, const std::optional<std::string>& kernel,
                        const Launch& launch) {
  const DeviceSettings& device = trial.settings().device;
  if (const VulkanDriver* driver = trial.settings().builds[build]->vulkan_driver())
    return run_on_vulkan(*driver, *trial.shader(), launch, trial.subject().shader.subgroup_size, device);
  return run_on_hip(find_kernel(trial.compiled()[build].code, kernel), launch, device);
}

class DeviceArbiter {
 public:
  DeviceArbiter(std::span<DeviceSide> sides, const Trial& trial, const std::optional<std::string>& kernel,
                const Launch& launch, const ReferenceRun* reference)
      : sides_(sides),
        launch_(launch),
        time_limit_(trial.settings().device.time_limit),
        reference_ends_(reference != nullptr && reference->finished()),
        is_known_to_end_(reference_ends_ || is_expected(launch)) {
    for (size_t i = 0; i < sides.size(); ++i) weigh_end(sides[i], sides[sides.size() - 1 - i]);
    values_ = weigh_device_values(sides, trial, kernel, launch, reference);
  }

  void decide(Result& result) const {
    auto [verdict, reason] = decision();
    result.verdict = verdict;
    result.reason = std::move(reason);
    for (auto side = sides_.rbegin(); side != sides_.rend(); ++side) {
      for (const Finding& finding : side->findings) result.findings.emplace_back(finding).side = side->side;
    }
    result.findings.insert(result.findings.end(), values_.disagreements.begin(), values_.disagreements.end());
  }

 private:
  void weigh_end(DeviceSide& side, const DeviceSide& other) const {
    if (!side.run) return;
    const DeviceRun& run = *side.run;
    const auto report_if = [&](bool is_fault, FindingKind kind, std::string rule = {}) {
      if (!is_fault) side.obstacle = run.message;
      if (is_fault)
        side.findings.push_back(
            {.kind = kind, .rule = std::move(rule), .argument = run.buffer, .message = run.message});
    };
    switch (run.end) {
      case DeviceRun::End::Finished: return;
      case DeviceRun::End::CompilerCrashed: return report_if(true, FindingKind::CompilerCrash);
      case DeviceRun::End::Faulted: return report_if(true, FindingKind::OutOfBounds, "device");
      case DeviceRun::End::Trapped:
        return report_if(other.finished() || is_known_to_end_, FindingKind::Mismatch, "trap");
      case DeviceRun::End::Hung: return report_if(true, FindingKind::Hang);
      case DeviceRun::End::TimedOut:
        return report_if(
            reference_ends_ || (other.finished() && other.run->seconds <= kQuickShare * time_limit_.count()),
            FindingKind::Hang);
    }
  }

  std::optional<std::string> obstacle_to_clearing(const DeviceSide& side) const {
    if (side.obstacle) return obstacle_of(side.side, *side.obstacle);
    if (values_.obstacle) return values_.obstacle;
    if (side.finished() &&
        std::ranges::equal(side.run->outputs.front(), launch_.buffers, {}, {}, &Buffer::initial))
      return "nothing stored: the kernel changed no buffer";
    return std::nullopt;
  }

  // A build alone is its own BEFORE while it has no fault.
  Decision decision() const {
    const DeviceSide& before = sides_.front();
    const DeviceSide& after = sides_.back();
    if (sides_.size() == 1 && !after.findings.empty()) return {Verdict::Wrong};
    const bool has_new_fault = std::ranges::any_of(
        after.findings, [&](const Finding& finding) { return !before.has(finding.signature()); });
    const auto is_stray = [](const Finding& finding) { return finding.kind == FindingKind::OutOfBounds; };
    Standing standing{
        .faults = after.findings,
        .before_is_wrong = !before.findings.empty(),
        .obstacle_before = obstacle_to_clearing(before),
        .obstacle_after = obstacle_to_clearing(after),
        .has_new_fault = has_new_fault,
        .has_new_wrong_elements = values_.has_new_wrong_elements,
        .may_all_be_the_kernels = !is_known_to_end_ && std::ranges::all_of(after.findings, is_stray),
        .has_disagreements = !values_.disagreements.empty()};
    if (before.run && !before.finished()) standing.before_cut_short = "BEFORE did not run to its end";
    return decide_between(standing);
  }

  std::span<DeviceSide> sides_;
  const Launch& launch_;
  std::chrono::seconds time_limit_;
  bool reference_ends_;
  bool is_known_to_end_;
  DeviceValues values_;
};

}  // namespace

Result judge_on_device(const Trial& trial, const std::optional<std::string>& kernel, const Launch& launch,
                       const ReferenceRun* reference) {
  Result result = trial.heading();
  std::vector<DeviceSide> sides;
  for (size_t i = 0; i < trial.compiled().size(); ++i) {
    const Compiled& compiled = trial.compiled()[i];
    DeviceSide& side = sides.emplace_back(DeviceSide{.side = trial.side(i)});
    if (!compiled.code.empty()) result.kernel = find_kernel(compiled.code, kernel).kernel->name;
    if (compiled.crash) {
      side.findings.push_back(*compiled.crash);
    } else {
      side.run = run_on_device(trial, i, kernel, launch);
    }
  }
  DeviceArbiter(sides, trial, kernel, launch, reference).decide(result);
  if (trial.settings().take_outputs && sides.back().finished())
    trial.settings().take_outputs(launch, sides.back().run->outputs.front());
  return result;
}

}  // namespace lanediff
