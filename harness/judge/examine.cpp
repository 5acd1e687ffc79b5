#include "judge/examine.h"

#include <fmt/core.h>

#include "explain/location.h"
#include "judge/describe.h"

namespace lanediff {
namespace {

// Each costs a run.
constexpr size_t kMaxRestarts = 64;

void weigh_stop(const CheckedRun& subject, Examination& found) {
  const Stop& stop = subject.run().stop;
  switch (stop.kind) {
    case Stop::Kind::Finished: break;
    case Stop::Kind::OutOfBounds: {
      Finding finding =
          finding_of_stop(subject, FindingKind::OutOfBounds, std::string(name_of(stop.fault.rule)));
      finding.argument = stop.fault.buffer;
      if (!kernel_can_cause(stop.fault.rule)) finding.source_fault = SourceFault::None;
      found.findings.push_back(std::move(finding));
      break;
    }
    case Stop::Kind::Repeating: found.findings.push_back(finding_of_stop(subject, FindingKind::Hang)); break;
    case Stop::Kind::Trapped:
      found.findings.push_back(finding_of_stop(subject, FindingKind::Mismatch, "trap"));
      break;
    case Stop::Kind::StepLimit: found.obstacle = {Reason::StepLimit, stop.message}; break;
    case Stop::Kind::Unsupported: found.obstacle = {Reason::Unsupported, stop.message}; break;
  }
}

// Whether a rerun that says `kind` would be believed. A run that stopped early has no outputs to change.
bool can_witness(const CheckedRun& subject, FindingKind kind) {
  const Stop::Kind stop = subject.run().stop.kind;
  return stop == Stop::Kind::Finished ||
         (kind == FindingKind::UndefinedLane && stop != Stop::Kind::Unsupported);
}

}  // namespace

// A code object before v4 cannot say "any", and always states a setting.
Xnack xnack_of(const Target& asked, const CodeObject& code) {
  const std::optional<bool> is_on = asked.xnack ? asked.xnack : code.target().xnack;
  return !is_on ? Xnack::Any : *is_on ? Xnack::On : Xnack::Off;
}

Finding finding_of_stop(const CheckedRun& subject, FindingKind kind, std::string rule) {
  Finding finding = new_finding(subject, kind, std::move(rule), subject.run().stop.message);
  finding.source_fault = SourceFault::Ending;
  add_stop_story(finding, subject, {}, subject.run().stop);
  return finding;
}

Examination examine(const CheckedRun& subject, Xnack xnack, const ReferenceRun* reference) {
  Examination found;
  weigh_stop(subject, found);
  std::map<FindingKind, const Alarm*> first_suspicions;
  std::set<Restart> restarts;
  for (const Alarm& alarm : subject.alarms()) {
    // Every release leaves these in most kernels, which is of interest only where XNACK is on.
    if (alarm.weight == Alarm::Weight::Note && alarm.rule->kind == FindingKind::XnackReplay &&
        xnack != Xnack::On)
      continue;
    if (alarm.weight != Alarm::Weight::Suspicion) {
      (alarm.weight == Alarm::Weight::Note ? found.notes : found.findings)
          .push_back(finding_of(subject.dispatch(), alarm));
    } else if (!can_witness(subject, alarm.rule->kind)) {
      continue;
    } else if (!alarm.restart) {
      first_suspicions.emplace(alarm.rule->kind, &alarm);
    } else if (restarts.insert(*alarm.restart).second && restarts.size() <= kMaxRestarts) {
      witness_restart(subject, alarm, xnack != Xnack::Off, found);
    }
  }
  if (xnack != Xnack::Off && restarts.size() > kMaxRestarts) {
    found.obstacle = {Reason::Unsupported,
                      fmt::format("{} clauses overwrite their sources, and only {} were restarted",
                                  restarts.size(), kMaxRestarts)};
  }
  for (const auto& [kind, suspicion] : first_suspicions) {
    (kind == FindingKind::Race ? witness_race : witness_unwritten_state)(subject, *suspicion, found);
  }
  if (subject.run().finished()) witness_memory_order(subject, reference, found);
  return found;
}

bool also_faults(const CheckedRun& subject, const OutOfBounds& fault) {
  struct Found {};
  RunOptions options = subject.options();
  options.on_fault = [&](const OutOfBounds& other) {
    if (other.rule == fault.rule && other.buffer == fault.buffer) throw Found{};
  };
  try {
    run_on_emulator(subject.dispatch(), options);
    return false;
  } catch (const Found&) {
    return true;
  }
}

}  // namespace lanediff
