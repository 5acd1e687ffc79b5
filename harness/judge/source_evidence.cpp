#include "judge/source_evidence.h"

#include <algorithm>

#include "case/source_kind.h"

namespace lanediff {
namespace {

using End = ReferenceRun::End;

}  // namespace

SourceEvidence source_evidence(const CompiledCase& compiled_case, const LaunchRequest& request,
                               const ReferenceRun* run, bool is_stand_in) {
  SourceEvidence source{.is_machine_code =
                            source_kind(compiled_case.subject().source) == SourceKind::Assembly};
  for (const Buffer& buffer : request.launch.buffers) {
    if (buffer.expected) source.expected.insert(buffer.name);
  }
  source.is_known_to_end = request.is_scouted || !source.expected.empty();
  if (run == nullptr) return source;

  source.is_defined = run->finished() && !run->open_choice && !is_stand_in;
  source.is_known_to_end |= source.is_defined;
  source.is_contended = run->is_contended;
  source.has_bare_barrier = run->has_bare_barrier;
  source.has_bare_flag = run->has_bare_flag;
  if (run->end == End::Undefined)
    source.fault = {Reason::UndefinedBehaviour, "undefined behaviour in the kernel: " + run->message};
  if (run->end == End::Trapped) source.fault = {Reason::Trapped, run->message};
  if (run->finished() && run->open_choice && source.expected.empty())
    source.latitude = {Reason::BuildsMayDiffer, "correct builds may differ, because " + *run->open_choice};
  return source;
}

bool stores_only_undefined_bytes(const ReferenceRun& run, const Launch& launch) {
  if (count_flags(run.undefined) == 0) return false;
  for (size_t i = 0; i < launch.buffers.size(); ++i) {
    for (size_t at = 0; at < run.buffers[i].size(); ++at) {
      const bool is_undefined = !run.undefined[i].empty() && run.undefined[i][at];
      if (!is_undefined && run.buffers[i][at] != launch.buffers[i].initial[at]) return false;
    }
  }
  return true;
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
      report.message = run.open_choice.value_or(run.message);
      report.undefined_bytes = count_flags(run.undefined);
      report.unsettled_bytes = count_flags(run.unsettled);
  }
  return report;
}

}  // namespace lanediff
