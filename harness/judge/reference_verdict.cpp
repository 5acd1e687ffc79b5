// What the reference's run means for a verdict, on any device.

#include <fmt/core.h>

#include "judge/decision.h"
#include "judge/reference.h"

namespace lanediff {
namespace {

using End = ReferenceRun::End;

u64 count_flags(const std::vector<std::vector<bool>>& buffers) {
  u64 count = 0;
  for (const std::vector<bool>& flags : buffers) count += std::ranges::count(flags, true);
  return count;
}

ReferenceReport report_of(const ReferenceRun& run) {
  using Outcome = ReferenceReport::Outcome;
  ReferenceReport report{.message = run.message, .steps = run.steps};
  switch (run.end) {
    case End::Undefined: report.outcome = Outcome::Undefined; break;
    case End::Trapped: report.outcome = Outcome::Trapped; break;
    case End::Unknown: report.outcome = Outcome::Unknown; break;
    case End::StepLimit: report.outcome = Outcome::StepLimit; break;
    case End::Finished:
      report.outcome = run.open_choice ? Outcome::Open : Outcome::Defined;
      report.message = run.open_choice.value_or("");
      report.undefined_bytes = count_flags(run.undefined);
      report.unsettled_bytes = count_flags(run.unsettled);
  }
  return report;
}

bool changes_only_undefined_bytes(const ReferenceRun& run, const Launch& launch) {
  for (size_t i = 0; i < launch.buffers.size(); ++i) {
    for (size_t at = 0; at < run.buffers[i].size(); ++at) {
      const bool is_undefined = !run.undefined[i].empty() && run.undefined[i][at];
      if (!is_undefined && run.buffers[i][at] != launch.buffers[i].initial[at]) return false;
    }
  }
  return true;
}

// Leaves standing only what no kernel can cause, and what `stands` picks.
template <class Stands>
void take_back_blame(Result& result, std::string reason, Stands stands) {
  const auto is_sure = [&](const Finding& finding) {
    return !finding.may_be_the_kernels() || stands(finding);
  };
  std::set<std::string> old;
  std::set<std::string> present;
  for (const Finding& finding : result.findings) {
    if (is_sure(finding)) (finding.side == Side::Before ? old : present).insert(finding.signature());
  }
  if (present.empty()) {
    result.verdict = Verdict::Undecided;
    result.reason = std::move(reason);
    return;
  }
  if (result.verdict != Verdict::Regressed || std::ranges::includes(old, present))
    result.verdict = Verdict::Wrong;
  std::ranges::remove_copy_if(result.findings, std::back_inserter(result.notes), is_sure);
  std::erase_if(result.findings, std::not_fn(is_sure));
}

}  // namespace

void take_back_blame(Result& result, std::string reason) {
  take_back_blame(result, std::move(reason), [](const Finding&) { return false; });
}

void weigh_reference(Result& result, const ReferenceRun& run, const Launch& launch) {
  result.reference = report_of(run);
  const auto is_hang = [](const Finding& finding) { return finding.kind == FindingKind::Hang; };
  const bool has_kernels_fault = std::ranges::any_of(result.findings, &Finding::may_be_the_kernels);
  if (run.end == End::Undefined) {
    take_back_blame(result, "undefined behaviour in the kernel: " + run.message);
  } else if (run.end == End::Trapped) {
    take_back_blame(result, run.message);
  } else if (run.open_choice && has_kernels_fault && !is_expected(launch) && run.finished()) {
    take_back_blame(result, "correct builds may differ, because " + *run.open_choice);
  } else if (run.end == End::StepLimit && result.verdict == Verdict::Wrong && !is_expected(launch) &&
             std::ranges::any_of(result.findings, is_hang)) {
    take_back_blame(result, "the kernel itself may never end: " + run.message, std::not_fn(is_hang));
  } else if (result.verdict == Verdict::Pass && result.reference->undefined_bytes != 0 &&
             changes_only_undefined_bytes(run, launch)) {
    take_back_blame(result, "nothing stored but poison and undef, which are not compared");
  }
}

}  // namespace lanediff
