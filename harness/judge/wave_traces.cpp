#include "judge/wave_traces.h"

#include <fmt/format.h>

#include <ranges>

#include "explain/trace_wave.h"
#include "result/report.h"

namespace lanediff {
namespace {

constexpr u64 kStepsBefore = 200;
constexpr u64 kStepsAfter = 16;
// Each costs a run. Blame may set the first aside.
constexpr size_t kMostTraced = 3;

// What `last` reads in the register, or else leaves there.
std::string value_after(const WaveTrace& trace, const WaveStep& last, const std::string& name,
                        unsigned lane) {
  const auto first = std::ranges::find(trace.registers, name, &RegisterValue::name);
  if (first == trace.registers.end()) return "";
  const RegisterValue* value = &*first;
  for (const WaveStep& step : std::span(trace.steps.data(), &last + 1)) {
    const auto written = std::ranges::find(step.writes, name, &RegisterValue::name);
    const bool is_read_here =
        &step == &last && std::ranges::count(step.reads, name, &RegisterValue::name) != 0;
    if (written != step.writes.end() && !is_read_here) value = &*written;
  }
  return fmt::format("{}={:#x}", name, value->words[value->words.size() == 1 ? 0 : lane]);
}

// A checker knows only the end of the block in which it saw the instruction.
void place_own_steps(Finding& finding) {
  const WaveTrace& trace = *finding.wave_trace;
  const bool is_within_wave = finding.kind != FindingKind::Race && finding.kind != FindingKind::MemoryOrder;
  if (std::ranges::any_of(finding.trace, [](const TraceStep& one) { return one.step.has_value(); })) return;
  u64 latest = finding.wave->step.value_or(0);
  for (TraceStep& own : std::views::reverse(finding.trace)) {
    const auto steps = std::views::reverse(trace.steps);
    const auto found = std::ranges::find_if(
        steps, [&](const WaveStep& step) { return step.number <= latest && step.location == own.location; });
    if (found == steps.end()) return;
    own.step = found->number;
    own.value = value_after(trace, *found, finding.register_name, finding.wave->lane);
    if (&own == &finding.trace.back()) finding.wave->step = own.step;
    if (!is_within_wave) return;
    latest = found->number - 1;
  }
}

void add_wave_trace(Finding& finding, const CheckedRun& subject) {
  const RunOptions& options = finding.conditions->options;
  TraceRequest request{*finding.wave};
  // A wave that lacks a store is shown up to its end.
  const u64 step = finding.wave->step
                       ? *finding.wave->step
                       : trace_wave(subject.dispatch(), options, {request.place, request.to}, {}).steps;
  request.from = step - std::min(step, kStepsBefore) + 1;
  request.to = step + kStepsAfter;
  WaveTrace trace = record_wave_trace(subject.dispatch(), options, request);
  if (trace.steps.empty()) return;
  finding.wave_trace = std::make_shared<const WaveTrace>(std::move(trace));
  place_own_steps(finding);
}

}  // namespace

RunConditions::RunConditions(const CheckedRun& subject, const Disturbance& disturbance)
    : source(subject.dispatch().source),
      reorderings(disturbance.reorderings.begin(), disturbance.reorderings.end()),
      options(subject.options(disturbance)) {
  options.disturbance.reorderings = reorderings;
}

std::string RunConditions::description() const {
  const Disturbance& disturbance = options.disturbance;
  if (disturbance.restart) return "with the clause restarted, as after a page fault";
  if (!reorderings.empty()) return "with the access out of its turn";
  if (disturbance.reverses_workgroups) return "with the workgroups in reverse";
  if (disturbance.yields_at_signal) return "with some waves held up after the barrier's signal";
  if (disturbance.wave_order == WaveOrder::Reverse) return "with the waves in reverse";
  if (disturbance.wave_order == WaveOrder::Interleaved) return "with the waves interleaved";
  if (disturbance.junk.kind != Junk::Kind::Random)
    return fmt::format("with {} in unwritten state", disturbance.junk.description());
  return disturbance.junk.seed == Junk{}.seed ? "" : "with " + disturbance.junk.description();
}

void note_conditions(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance) {
  finding.conditions = std::make_shared<const RunConditions>(subject, disturbance);
}

void add_wave_traces(std::span<Finding> findings, const CheckedRun& subject) {
  size_t traced = 0;
  for (Finding& finding : findings) {
    if (!finding.wave) continue;
    if (!finding.conditions) note_conditions(finding, subject, {});
    if (traced++ < kMostTraced) add_wave_trace(finding, subject);
  }
}

const Finding* finding_to_trace(const Result& result) {
  const auto found = std::ranges::find_if(
      result.findings, [](const Finding& finding) { return finding.wave && finding.side != Side::Before; });
  return found == result.findings.end() ? nullptr : &*found;
}

void keep_wave_trace(Result& result) {
  const Finding* first = is_fault(result.verdict) ? finding_to_trace(result) : nullptr;
  if (first != nullptr && first->wave_trace) result.wave_trace = *first->wave_trace;
  for (std::vector<Finding>* findings : {&result.findings, &result.notes}) {
    for (Finding& finding : *findings) finding.wave_trace.reset();
  }
}

}  // namespace lanediff
