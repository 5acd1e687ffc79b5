#include "judge/on_device.h"

#include "devices/hip_device.h"
#include "devices/vulkan_device.h"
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
        is_known_to_end_(reference_ends_ || std::ranges::any_of(launch.buffers, [](const Buffer& one) {
                           return one.expected.has_value();
                         })) {
    for (size_t i = 0; i < sides.size(); ++i) weigh_end(sides[i], sides[sides.size() - 1 - i]);
    values_ = weigh_device_values(sides, trial, kernel, launch, reference);
  }

  void decide(Result& result) const {
    std::tie(result.verdict, result.reason) = decision();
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
    if (side.obstacle && sides_.size() == 1) return side.obstacle;
    if (side.obstacle)
      return fmt::format("{}: {}", side.side == Side::Before ? "BEFORE" : "AFTER", *side.obstacle);
    if (values_.obstacle) return values_.obstacle;
    if (std::ranges::equal(side.run->outputs.front(), launch_.buffers, {}, {}, &Buffer::initial))
      return "nothing stored: the kernel changed no buffer";
    return std::nullopt;
  }

  std::pair<Verdict, std::optional<std::string>> decision() const {
    const DeviceSide& before = sides_.front();
    const DeviceSide& after = sides_.back();
    const bool is_pair = sides_.size() == 2;
    if (after.findings.empty()) {
      if (!values_.disagreements.empty()) return {Verdict::Differs, {}};
      std::optional<std::string> obstacle = obstacle_to_clearing(after);
      if (!obstacle && before.findings.empty()) obstacle = obstacle_to_clearing(before);
      return {obstacle                  ? Verdict::Undecided
              : before.findings.empty() ? Verdict::Pass
                                        : Verdict::Fixed,
              obstacle};
    }
    if (!is_pair) return {Verdict::Wrong, {}};
    const bool has_new_fault = std::ranges::any_of(
        after.findings, [&](const Finding& finding) { return !before.has(finding.signature()); });
    if (has_new_fault && before.run && !before.finished())
      return {Verdict::Wrong,
              "the fault may be older than the change, because BEFORE did not run to its end"};
    if (has_new_fault || values_.has_new_wrong_elements) return {Verdict::Regressed, {}};
    if (!values_.disagreements.empty()) return {Verdict::Differs, {}};
    if (after.findings.front().kind == FindingKind::OutOfBounds && !is_known_to_end_)
      return {Verdict::Undecided, "both builds have the same out-of-bounds, which may be the kernel's own"};
    return {Verdict::Wrong, {}};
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
