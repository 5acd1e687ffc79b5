#include "judge/excuses.h"

#include <fmt/core.h>

#include <algorithm>

#include "case/source_kind.h"
#include "judge/addresses.h"
#include "judge/oracle.h"
#include "judge/reference.h"

namespace lanediff {
namespace {

Doubt not_compared(const Buffer& buffer, std::string_view cause) {
  return {Reason::NotCompared, fmt::format("`{}` {}", buffer.name, cause)};
}

// Such a cause would explain any difference, so no launch that happens to show none may outweigh it.
void leave_to_chance(const Buffer& buffer, Remainder& remainder, std::string_view cause) {
  remainder.obstacle = {Reason::BuildsMayDiffer, not_compared(buffer, cause).text};
  remainder.set_aside(Difference(remainder.unexplained), *remainder.obstacle);
}

}  // namespace

void Remainder::set_aside(const Difference& elements, Doubt why) {
  if (!elements) return;
  if (elements.count > uncompared.count) doubt = std::move(why);
  uncompared.include(elements);
  unexplained = unexplained.without(uncompared);
}

Excuses::Excuses(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                 const Launch& launch, std::span<const Execution> executions)
    : compiled_case_(compiled_case), kernel_(kernel), launch_(launch), executions_(executions) {
  if (compiled_case.settings().device.kind == DeviceKind::Vulkan) vulkan_.emplace(compiled_case, launch);
}

bool Excuses::may_round() {
  if (!may_round_) may_round_ = compiled_case_.floats_may_vary(kernel_);
  return *may_round_;
}

RoundingProbe* Excuses::probe_of(const Execution& execution) {
  const CheckedRun* twin = execution.finished_twin();
  return twin == nullptr ? nullptr : &probes_.try_emplace(twin, *twin).first->second;
}

Difference Excuses::between_builds(size_t index, const Content& before, const Content& after) const {
  const Buffer& buffer = launch_.buffers[index];
  Difference difference = differing_elements(buffer, before.bytes, after.bytes);
  if (!after.execution->is_emulated || before.execution->emulated() == after.execution->emulated())
    return difference;
  difference.include(sort_addresses(buffer, image_addresses(buffer, after.bytes), before.bytes,
                                    AddressBook::of(before.execution->emulated()->dispatch().program),
                                    after.bytes,
                                    AddressBook::of(after.execution->emulated()->dispatch().program))
                         .other);
  return difference;
}

void Excuses::vouch_for_driver(size_t index, const Content& found, Remainder& remainder) {
  const ReferenceRun* meaning = vulkan_ && remainder.unexplained ? &vulkan_->meaning() : nullptr;
  if (meaning == nullptr || !meaning->finished()) return;
  const Buffer& buffer = launch_.buffers[index];
  const Oracle oracle(*meaning, index, buffer);
  auto [wrong, open] = oracle.assess(found.bytes);
  open.include(oracle.undefined());
  remainder.unexplained = {};
  remainder.set_aside(
      open, not_compared(buffer, "depends on rounding, on undefined values or on the order of atomics"));
  if (!wrong) return;
  remainder.obstacle = {Reason::BuildsMayDiffer,
                        fmt::format("{} are not what RADV's IR gives, which cannot convict a driver; give it "
                                    "`expect`, or compare two drivers",
                                    share_of_buffer(buffer, wrong.count))};
  remainder.set_aside(wrong, *remainder.obstacle);
}

// A real device has addresses of its own, in the words where the emulator has its.
Difference Excuses::by_addresses(size_t index, const Content& wanted, const Content& found,
                                 Remainder& remainder, const ReferenceModule* module) const {
  if (!remainder.unexplained) return {};
  const CheckedRun* twin = found.execution->finished_twin();
  const CheckedRun* other = wanted.execution != nullptr ? wanted.execution->finished_twin() : nullptr;
  if (twin == nullptr || (other == nullptr && module == nullptr)) return {};
  const Buffer& buffer = launch_.buffers[index];
  const SortedAddresses sorted = sort_addresses(
      buffer, remainder.unexplained, other != nullptr ? other->run().buffers[index] : wanted.bytes,
      other != nullptr ? AddressBook::of(other->dispatch().program) : AddressBook::of(*module),
      twin->run().buffers[index], AddressBook::of(twin->dispatch().program));
  remainder.unexplained = remainder.unexplained.without(sorted.same);
  remainder.set_aside(
      sorted.unnamed,
      not_compared(buffer, "holds addresses of constants, LDS or the stack, which each build chooses"));
  return sorted.other;
}

void Excuses::by_rounding(size_t index, const Content& wanted, const Content& found, Remainder& remainder) {
  const Buffer& buffer = launch_.buffers[index];
  if (!remainder.unexplained) return;
  if (buffer.tolerance || buffer.absolute_tolerance != 0) {
    const Difference beyond = compare_elements(buffer.type, wanted.bytes, found.bytes,
                                               buffer.tolerance.value_or(0), buffer.absolute_tolerance);
    remainder.unexplained = remainder.unexplained.where([&](u64 element) { return beyond.has(element); });
  }
  if (!remainder.unexplained || buffer.tolerance == 0.0) return;
  if (vulkan_) {
    remainder.unexplained = vulkan_->beyond_rounding(index, wanted.bytes, found.bytes, remainder.unexplained);
  } else {
    by_sensitivity(index, wanted, found, remainder);
  }
}

bool Excuses::is_source_unknown() const {
  const std::optional<SourceKind> kind = source_kind(compiled_case_.subject().source);
  return kind == SourceKind::CodeObject || kind == SourceKind::Assembly;
}

Difference Excuses::moved_by_fusing(size_t index, const Content& wanted, const Content& found) {
  const Buffer& buffer = launch_.buffers[index];
  std::vector<const Bytes*> unfused;
  Difference moved;
  for (const Content* content : {&wanted, &found}) {
    RoundingProbe* probe = probe_of(*content->execution);
    if (probe == nullptr || probe->unfused(index) == nullptr) return {};
    // The emulator speaks for a real device only where it gives the same values.
    if (differing_elements(buffer, content->bytes, content->execution->emulated()->run().buffers[index]))
      return {};
    unfused.push_back(probe->unfused(index));
    moved.include(differing_elements(buffer, content->bytes, *unfused.back()));
  }
  return moved.without(differing_elements(buffer, *unfused[0], *unfused[1]));
}

// Machine code does not show which of its fused multiply-adds the source asked for.
void Excuses::doubt_split_fma(size_t index, const Content& wanted, const Content& found,
                              const Difference& elements, Remainder& remainder) {
  if (!elements || wanted.execution == nullptr || wanted.execution == found.execution ||
      !asks_for_fma(compiled_case_, kernel_))
    return;
  const Difference moved = moved_by_fusing(index, wanted, found);
  if (!moved) return;
  // A build that fuses there has split nothing.
  const Difference fused =
      differing_elements(launch_.buffers[index], found.bytes, *probe_of(*found.execution)->unfused(index));
  if (!elements.where([&](u64 element) { return moved.has(element) && !fused.has(element); })) return;
  remainder.obstacle = {Reason::BuildsMayDiffer,
                        not_compared(launch_.buffers[index],
                                     "differs in all its digits by what the builds fuse, and "
                                     "AFTER may have split an `fma` that the source asks for")
                            .text};
}

void Excuses::by_contraction(size_t index, const Content& wanted, const Content& found,
                             Remainder& remainder) {
  const Buffer& buffer = launch_.buffers[index];
  if (!remainder.unexplained || wanted.execution == found.execution || buffer.tolerance == 0.0 || vulkan_ ||
      !(is_source_unknown() || may_round()))
    return;
  const Difference moved = moved_by_fusing(index, wanted, found);
  const Difference fused = remainder.unexplained.where([&](u64 element) { return moved.has(element); });
  doubt_split_fma(index, wanted, found, fused, remainder);
  remainder.set_aside(fused, not_compared(buffer, "depends on which products and sums a build fuses"));
}

void Excuses::by_sensitivity(size_t index, const Content& wanted, const Content& found,
                             Remainder& remainder) {
  const Buffer& buffer = launch_.buffers[index];
  const CheckedRun* twin = found.execution->finished_twin();
  const bool is_unknown = wanted.execution != nullptr && is_source_unknown();
  const bool reorders_sums = twin != nullptr && twin->run().has_used_atomics && is_float(buffer.type);
  if (!is_unknown && !reorders_sums && !buffer.tolerance && !may_round()) return;

  std::vector<RoundingProbe*> probes;
  if (wanted.execution != nullptr) probes.push_back(probe_of(*wanted.execution));
  probes.push_back(probe_of(*found.execution));
  if (std::ranges::count(probes, nullptr) != 0) {
    if (!is_float(buffer.type)) return;
    remainder.obstacle = {
        Reason::BuildsMayDiffer,
        fmt::format("the floats of `{}` differ, and the emulator cannot run the code to tell "
                    "how far rounding moves them; set `tolerance`",
                    buffer.name)};
    return remainder.set_aside(Difference(remainder.unexplained), *remainder.obstacle);
  }
  if (probes.front() == probes.back()) probes.resize(1);
  const double tolerance = buffer.is_type_guessed || buffer.tolerance ? 0 : default_tolerance(buffer.type);
  RoundingSorted sorted =
      sort_by_rounding(probes, index, buffer, wanted.bytes, found.bytes, remainder.unexplained, tolerance);
  remainder.unexplained = std::move(sorted.unexplained);
  doubt_split_fma(index, wanted, found, sorted.swamped, remainder);
  remainder.set_aside(sorted.swamped,
                      not_compared(buffer, "differs, but rounding alone can change all its digits"));
}

// The checkers have a finding for each of these, which is weighed by itself.
void Excuses::by_instability(size_t index, const Content& wanted, const Content& found,
                             Remainder& remainder) const {
  const Buffer& buffer = launch_.buffers[index];
  for (const Execution* execution : {wanted.execution, found.execution}) {
    const Examination& examination = execution->examination;
    const auto unstable = examination.unstable.find(index);
    if (unstable == examination.unstable.end()) continue;
    // A few other orders show only some of the elements that a race decides.
    const bool is_raced =
        std::ranges::count(examination.findings, FindingKind::Race, &Finding::kind) != 0 &&
        2 * remainder.unexplained.without(unstable->second).count <= remainder.unexplained.count;
    remainder.set_aside(is_raced ? Difference(remainder.unexplained) : unstable->second,
                        not_compared(buffer, "depends on a race or on unwritten state"));
  }
}

// Beside inline assembly the outline's values mean nothing, but its poison is likely the kernel's.
void Excuses::by_poison(size_t index, Remainder& remainder) {
  if (!is_reference_asked(compiled_case_)) return;
  if (!outline_) outline_ = run_outline(compiled_case_, kernel_, launch_);
  if (!outline_->finished() || index >= outline_->buffers.size()) return;
  const Buffer& buffer = launch_.buffers[index];
  remainder.set_aside(Oracle(*outline_, index, buffer).undefined(),
                      not_compared(buffer, "differs where the IR may store poison"));
}

void Excuses::by_chance(size_t index, const Content& wanted, const Content& found, Standard standard,
                        Remainder& remainder) {
  const Buffer& buffer = launch_.buffers[index];
  const bool is_oracle = standard != Standard::OtherRun;
  if (remainder.unexplained && !is_oracle) by_instability(index, wanted, found, remainder);
  if (remainder.unexplained && !is_oracle) by_poison(index, remainder);
  if (!remainder.unexplained) return;
  if (vulkan_) {
    if (std::optional<std::string> excuse = vulkan_->excuse(
            *found.execution, wanted.execution, index, remainder.unexplained, wanted.bytes, found.bytes)) {
      remainder.obstacle = {Reason::BuildsMayDiffer, std::move(*excuse)};
      remainder.set_aside(Difference(remainder.unexplained), *remainder.obstacle);
    }
    return;
  }
  std::vector<const CheckedRun*> twins;
  for (const Execution& execution : executions_) {
    const CheckedRun* twin = execution.finished_twin();
    if (twin != nullptr && std::ranges::count(twins, twin) == 0) twins.push_back(twin);
  }
  if (twins.empty()) return;
  if (!is_oracle &&
      std::ranges::all_of(twins, [](const CheckedRun* twin) { return twin->run().has_read_environment; }))
    return leave_to_chance(buffer, remainder, "differs, and the kernel reads a clock or a hardware id");
  if (!scheduling_) scheduling_.emplace(twins);
  const bool is_explained = scheduling_->explains(index, remainder.unexplained, wanted.bytes, standard);
  const bool is_shuffled =
      twins.back()->run().has_used_atomics && are_shuffled(buffer, wanted.bytes, found.bytes);
  // A queue that atomics fill may hold its items in any order. A few reruns need not hit on the other
  // build's.
  if (is_explained && is_shuffled) {
    remainder.unexplained = {};
  } else if (is_explained || (is_shuffled && !is_oracle)) {
    leave_to_chance(buffer, remainder, "depends on scheduling: on the order of waves, workgroups or atomics");
  }
}

}  // namespace lanediff
