#include "judge/examine.h"

#include <fmt/core.h>

#include "judge/describe.h"

namespace lanediff {
namespace {

// Each costs a run.
constexpr size_t kMaxRestarts = 64;

void weigh_stop(const Subject& subject, Evidence& evidence) {
  const Stop& stop = subject.run().stop;
  switch (stop.kind) {
    case Stop::Kind::Finished: break;
    case Stop::Kind::OutOfBounds:
      evidence.findings.push_back(
          finding_of_stop(subject, FindingKind::OutOfBounds, stop.fault.rule, stop.message));
      evidence.findings.back().argument = stop.fault.buffer;
      evidence.findings.back().kernel_can_cause = stop.fault.kernel_can_cause;
      break;
    case Stop::Kind::Repeating:
      evidence.findings.push_back(finding_of_stop(subject, FindingKind::Hang, {}, stop.message));
      break;

    default: evidence.obstacle = stop.message;
  }
}

// Whether a rerun that says `kind` would be believed. A run that stopped early has no outputs to change.
bool can_witness(const Subject& subject, FindingKind kind) {
  const Stop::Kind stop = subject.run().stop.kind;
  return stop == Stop::Kind::Finished ||
         (kind == FindingKind::UndefinedLane && stop != Stop::Kind::Unsupported);
}

}  // namespace

Finding finding_of_stop(const Subject& subject, FindingKind kind, std::string rule, std::string message) {
  Finding finding = new_finding(subject, kind, std::move(rule), std::move(message));
  add_stop_story(finding, subject, {}, subject.run().stop);
  return finding;
}

Evidence examine(const Subject& subject, bool is_xnack_on) {
  Evidence evidence;
  weigh_stop(subject, evidence);
  std::map<FindingKind, const Alarm*> first_suspicions;
  std::set<Restart> restarts;
  for (const Alarm& alarm : subject.alarms()) {
    // Every release leaves these in most kernels, which is of interest only where XNACK is on.
    if (alarm.weight == Alarm::Weight::Note && alarm.rule->kind == FindingKind::XnackReplay && !is_xnack_on)
      continue;
    if (alarm.weight != Alarm::Weight::Suspicion) {
      (alarm.weight == Alarm::Weight::Note ? evidence.notes : evidence.findings)
          .push_back(finding_of(subject, alarm));
    } else if (!can_witness(subject, alarm.rule->kind)) {
      continue;
    } else if (!alarm.restart) {
      first_suspicions.emplace(alarm.rule->kind, &alarm);
    } else if (restarts.insert(*alarm.restart).second && restarts.size() <= kMaxRestarts) {
      witness_restart(subject, alarm, is_xnack_on, evidence);
    }
  }
  if (is_xnack_on && restarts.size() > kMaxRestarts) {
    evidence.obstacle = fmt::format("{} clauses overwrite their sources, and only {} were restarted",
                                    restarts.size(), kMaxRestarts);
  }
  for (const auto& [kind, suspicion] : first_suspicions) {
    (kind == FindingKind::Race ? witness_race : witness_unwritten_state)(subject, *suspicion, evidence);
  }
  return evidence;
}

bool also_faults(const Subject& subject, const OutOfBounds& fault) {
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
