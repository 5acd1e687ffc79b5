#include "judge/device_values.h"

#include "judge/decision.h"
#include "judge/describe.h"
#include "judge/reference_values.h"
#include "judge/scheduling.h"
#include "judge/vulkan_latitude.h"
#include "support/error.h"

namespace lanediff {
namespace {

// One of a side's repeats, where it differs from what it is held against.
struct Deviation {
  Difference difference;
  const Bytes* found = nullptr;
  size_t repeats = 0;
};

enum class Standard : u8 { Expected, Reference, OtherRun };

class DeviceValueJudge {
 public:
  DeviceValueJudge(std::span<DeviceSide> sides, const Trial& trial, const std::optional<std::string>& kernel,
                   const Launch& launch, const ReferenceRun* reference)
      : sides_(sides),
        trial_(trial),
        kernel_(kernel),
        launch_(launch),
        reference_(reference != nullptr && reference->finished() ? reference : nullptr),
        floats_may_vary_(trial.floats_may_vary(kernel, launch)) {}

  DeviceValues run() && {
    for (size_t i = 0; i < launch_.buffers.size(); ++i) {
      if (trial_.settings().uses_expected && launch_.buffers[i].expected) {
        against_truth(i, *launch_.buffers[i].expected, Standard::Expected);
      } else if (reference_ != nullptr) {
        against_truth(i, reference_->buffers[i], Standard::Reference);
      } else if (sides_.front().finished() && sides_.back().finished()) {
        against_first_run(i);
      }
    }
    return std::move(values_);
  }

 private:
  double tolerance(const Buffer& buffer) const { return tolerance_of(buffer, floats_may_vary_); }

  // The same code on the emulator, which tells who stores an element, and whether scheduling decides it.
  // Empty where it cannot run there.
  std::span<const Contestant> emulated() {
    if (emulated_) return *emulated_;
    emulated_.emplace();
    try {
      for (const Compiled& one : trial_.compiled()) {
        Contestant& side = emulated_->emplace_back();
        if (one.code.empty()) continue;
        side.subject =
            std::make_unique<Subject>(find_kernel(one.code, kernel_), launch_, trial_.settings().run);
      }
    } catch (const Unsupported&) {
      emulated_->clear();
    }
    scheduling_.emplace(*emulated_);
    return *emulated_;
  }

  bool is_left_to_chance(size_t index, const Bytes& wanted, const Bytes& found, bool is_expected) {
    const Buffer& buffer = launch_.buffers[index];
    const auto reads_clock = [](const Contestant& side) {
      return side.finished() && side.subject->run().has_read_environment;
    };
    if (emulated().empty()) return false;
    if (!is_expected && std::ranges::all_of(emulated(), reads_clock)) {
      values_.obstacle = depends_on_environment(buffer);
    } else if (scheduling_->explains(index, wanted, found, tolerance(buffer), is_expected)) {
      values_.obstacle = depends_on_scheduling(buffer);
    } else {
      return false;
    }
    return true;
  }

  Difference wrong_elements(size_t index, const Bytes& wanted, const Bytes& found, Standard standard) {
    const Buffer& buffer = launch_.buffers[index];
    if (reference_ == nullptr) return compare_elements(buffer.type, wanted, found, tolerance(buffer));
    if (standard == Standard::Expected)
      return compare_elements(buffer.type, with_undefined_bytes_of(*reference_, index, wanted, found), found,
                              tolerance(buffer));
    ReferenceContrast contrast =
        contrast_with_reference(*reference_, index, buffer, found, tolerance(buffer));
    const bool builds_agree =
        sides_.size() == 2 && std::ranges::all_of(sides_, [&](const DeviceSide& side) {
          return side.finished() &&
                 !compare_elements(buffer.type, side.run->outputs.front()[index], found, tolerance(buffer));
        });
    if (contrast.open && !builds_agree) values_.obstacle = why_open(*reference_, buffer);
    return std::move(contrast.wrong);
  }

  Deviation deviation(const DeviceSide& side, size_t index, const Bytes& wanted, Standard standard) {
    const bool is_expected = standard != Standard::OtherRun;
    Deviation first;
    if (!side.finished()) return first;
    for (const std::vector<Bytes>& outputs : side.run->outputs) {
      Difference difference = wrong_elements(index, wanted, outputs[index], standard);
      if (difference && first.repeats++ == 0) first = {std::move(difference), &outputs[index], 1};
    }
    if (!first.difference) return first;
    if (trial_.settings().device.kind != DeviceKind::Vulkan)
      return is_left_to_chance(index, wanted, *first.found, is_expected) ? Deviation{} : first;
    const std::optional<std::string> excuse = latitude_.excuse(side, is_expected ? nullptr : &sides_.front(),
                                                               index, first.difference, wanted, *first.found);
    if (excuse) values_.obstacle = excuse;
    return excuse ? Deviation{} : first;
  }

  Finding mismatch(size_t side, const Contrast& contrast, const Deviation& deviation, std::string_view what) {
    const Buffer& buffer = launch_.buffers[contrast.buffer];
    Finding finding{
        .side = sides_[side].side,
        .rule = "value",
        .argument = buffer.name,
        .message = fmt::format("{} {}", share_of_buffer(buffer, contrast.difference.count), what)};
    if (!emulated().empty() && emulated()[side].finished()) {
      const Subject& subject = *emulated()[side].subject;
      finding.wave_size = subject.dispatch().wave_size;
      add_store_story(finding, subject, {}, contrast);
      const bool is_alike = !compare_elements(buffer.type, contrast.found,
                                              subject.run().buffers[contrast.buffer], tolerance(buffer));
      finding.details.push_back(
          {"traced", is_alike ? "on the emulator, which gives the same values"
                              : "on the emulator, which gives other values than the device"});
    } else {
      const u64 first = contrast.difference.first;
      finding.details.push_back(
          {"first", fmt::format("{}[{}]: {} {}, {} {}", buffer.name, first, contrast.other_label,
                                element_text(buffer.type, contrast.other, first), contrast.found_label,
                                element_text(buffer.type, contrast.found, first))});
    }
    if (const size_t repeats = sides_[side].run->outputs.size(); repeats > 1)
      finding.details.push_back({"repeats", fmt::format("in {} of {} runs", deviation.repeats, repeats)});
    return finding;
  }

  void against_truth(size_t index, const Bytes& truth, Standard standard) {
    const char* label = standard == Standard::Expected ? "expected" : "reference";
    std::vector<Deviation> wrong;
    for (size_t i = 0; i < sides_.size(); ++i) {
      const Deviation& found = wrong.emplace_back(deviation(sides_[i], index, truth, standard));
      if (!found.difference) continue;
      sides_[i].findings.push_back(mismatch(i, {index, found.difference, *found.found, truth, label}, found,
                                            found.difference.count == 1 ? "is wrong" : "are wrong"));
    }
    values_.has_new_wrong_elements |=
        wrong.front().difference && wrong.back().difference.without(wrong.front().difference);
  }

  // A build that differs from itself is compared with no other.
  void against_first_run(size_t index) {
    const auto compare = [&](size_t side, size_t with, std::string first_label, std::string label,
                             std::string_view what) {
      const Bytes& first = sides_[with].run->outputs.front()[index];
      const Deviation found = deviation(sides_[side], index, first, Standard::OtherRun);
      if (!found.difference) return false;
      values_.disagreements.push_back(mismatch(
          side, {index, found.difference, *found.found, first, std::move(first_label), std::move(label)},
          found, what));
      if (side != with) values_.disagreements.back().side = Side::Both;
      return true;
    };
    bool varies = false;
    for (size_t i = 0; i < sides_.size(); ++i)
      varies |= compare(i, i, "first", "later", "vary from run to run");
    if (!varies && sides_.size() == 2) compare(1, 0, "before", "after", "differ between the builds");
  }

  std::span<DeviceSide> sides_;
  const Trial& trial_;
  const std::optional<std::string>& kernel_;
  const Launch& launch_;
  const ReferenceRun* reference_;
  bool floats_may_vary_;
  std::optional<std::vector<Contestant>> emulated_;
  std::optional<SchedulingProbe> scheduling_;
  VulkanLatitude latitude_{trial_, launch_};
  DeviceValues values_;
};

}  // namespace

DeviceValues weigh_device_values(std::span<DeviceSide> sides, const Trial& trial,
                                 const std::optional<std::string>& kernel, const Launch& launch,
                                 const ReferenceRun* reference) {
  return DeviceValueJudge(sides, trial, kernel, launch, reference).run();
}

}  // namespace lanediff
