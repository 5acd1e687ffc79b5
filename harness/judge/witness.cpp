#include "judge/witness.h"

#include <fmt/core.h>

#include <algorithm>

#include "explain/location.h"
#include "explain/replay.h"
#include "judge/describe.h"
#include "judge/sensitivity.h"
#include "judge/wave_traces.h"

namespace lanediff {
namespace {

void mark_unstable(const Change& change, Examination& found) {
  for (size_t i = 0; i < change.buffers.size(); ++i) {
    if (change.buffers[i]) found.unstable[i].include(change.buffers[i]);
  }
}

bool is_proof(const Change& change, Examination& found) {
  if (change.obstacle && !found.obstacle) found.obstacle = change.obstacle;
  return static_cast<bool>(change);
}

}  // namespace

bool add_proof(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance,
               const Change& change, size_t buffer, const std::string& first_label,
               const std::string& rerun_label) {
  if (!change.ends_differently) {
    return add_store_story(finding, subject, disturbance,
                           {buffer, change.buffers[buffer], change.rerun.buffers[buffer],
                            subject.run().buffers[buffer], first_label, rerun_label});
  }
  finding.details.push_back({"witness", fmt::format("{}, {}; {}, {}", first_label, outcome_of(subject.run()),
                                                    rerun_label, outcome_of(change.rerun))});
  return change.rerun.finished() ? add_stop_story(finding, subject, {}, subject.run().stop)
                                 : add_stop_story(finding, subject, disturbance, change.rerun.stop);
}

size_t Change::first_buffer() const {
  return std::ranges::find_if(buffers, &Difference::operator bool) - buffers.begin();
}

void drop_rounding(Change& change, const CheckedRun& subject) {
  RoundingProbe probe(subject);
  for (size_t i = 0; i < change.buffers.size(); ++i) {
    if (!change.buffers[i]) continue;
    change.buffers[i] =
        sort_by_rounding(std::array{&probe}, i, subject.dispatch().launch.buffers[i],
                         subject.run().buffers[i], change.rerun.buffers[i], change.buffers[i], 0)
            .unexplained;
  }
}

bool Change::alters_outputs() const { return std::ranges::any_of(buffers, &Difference::operator bool); }

Change change_under(const CheckedRun& subject, const Disturbance& disturbance, const Run* baseline) {
  const Run& first = baseline != nullptr ? *baseline : subject.run();
  Change change{.rerun = subject.rerun(disturbance)};
  const Run& rerun = change.rerun;
  const StepLimits limits = subject.options().limits;
  const auto is_out_of_steps = [](const Run& run) { return run.stop.kind == Stop::Kind::StepLimit; };
  if (first.finished() && rerun.finished()) {
    const std::vector<Buffer>& buffers = subject.dispatch().launch.buffers;
    for (size_t i = 0; i < buffers.size(); ++i)
      change.buffers.push_back(differing_elements(buffers[i], first.buffers[i], rerun.buffers[i]));
  } else if (rerun.stop.kind == Stop::Kind::Unsupported ||
             (is_out_of_steps(rerun) && !CheckedRun::dwarfs(limits, first))) {
    change.obstacle = {is_out_of_steps(rerun) ? Reason::StepLimit : Reason::Unsupported,
                       "in a rerun, " + rerun.stop.message};
  } else if (is_out_of_steps(first)) {
    change.ends_differently = CheckedRun::dwarfs(limits, rerun);
  } else {
    change.ends_differently = first.stop.kind != rerun.stop.kind || first.stop.message != rerun.stop.message;
  }
  return change;
}

void witness_unwritten_state(const CheckedRun& subject, const Alarm& suspicion, Examination& found) {
  const std::vector<Buffer>& buffers = subject.dispatch().launch.buffers;
  for (const Junk junk : {Junk{Junk::Kind::Zeros}, Junk{Junk::Kind::Ones}, Junk{Junk::Kind::Random, 2}}) {
    const Disturbance disturbance{.junk = junk};
    const Change change = change_under(subject, disturbance);
    if (!is_proof(change, found)) continue;
    const auto report = [&](std::string message, std::optional<size_t> buffer) {
      Finding finding = new_finding(subject, FindingKind::UndefinedLane, std::string(suspicion.rule->name),
                                    std::move(message));
      finding.source_fault = suspicion.rule->source_fault;
      if (buffer) finding.argument = buffers[*buffer].name;
      if (!add_proof(finding, subject, disturbance, change, buffer.value_or(0),
                     "with " + Junk{}.description(), "with " + junk.description())) {
        // The junk took a way that the chain does not follow, such as a branch.
        finding.trace.push_back({"suspect",
                                 locate(subject.dispatch(), *suspicion.site.instruction),
                                 {},
                                 "the first read of something unwritten: " +
                                     (suspicion.reg ? register_name(*suspicion.reg) : "memory")});
      }
      found.findings.push_back(std::move(finding));
    };
    if (change.ends_differently)
      return report("how the kernel ends depends on registers or memory that were never written",
                    std::nullopt);
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (!change.buffers[i] || found.unstable.contains(i)) continue;
      report(share_of_buffer(buffers[i], change.buffers[i].count) +
                 " depend on registers or memory that were never written",
             i);
    }
    mark_unstable(change, found);
  }
}

void witness_race(const CheckedRun& subject, const Alarm& suspicion, Examination& found) {
  std::vector<std::pair<Disturbance, const char*>> schedules{
      {{.wave_order = WaveOrder::Reverse}, "in reverse"},
      {{.wave_order = WaveOrder::Interleaved}, "interleaved"}};
  if (subject.dispatch().subtarget().has(Feature::GFX12Insts)) {
    for (const WaveOrder order : {WaveOrder::Forward, WaveOrder::Reverse})
      schedules.emplace_back(Disturbance{.wave_order = order, .yields_at_signal = true},
                             "with some held up after the barrier's signal");
  }
  for (const auto& [disturbance, wording] : schedules) {
    Change change = change_under(subject, disturbance);
    if (subject.run().has_used_atomics) drop_rounding(change, subject);
    if (!is_proof(change, found)) continue;
    Finding finding = finding_of(subject.dispatch(), suspicion);
    add_proof(finding, subject, disturbance, change, change.first_buffer(), "with waves in order", wording);
    found.findings.push_back(std::move(finding));
    mark_unstable(change, found);
    return;
  }
}

void witness_restart(const CheckedRun& subject, const Alarm& suspicion, bool may_restart,
                     Examination& found) {
  const Disturbance disturbance{.restart = suspicion.restart};
  const Change change = change_under(subject, disturbance);
  if (may_restart ? !is_proof(change, found) : !change) return;
  Finding finding = finding_of(subject.dispatch(), suspicion);
  if (const std::optional<Replay> replay = explain_replay(subject.dispatch(), subject.options(disturbance))) {
    finding.lanes = replay->lanes;
    finding.details.push_back(
        {"address", fmt::format("{} loads from {:#x}, and after the restart from {:#x}", replay->lane,
                                replay->first_address, replay->second_address)});
  }
  const size_t own_steps = finding.trace.size();
  const std::optional<WavePlace> own_wave = finding.wave;
  add_proof(finding, subject, disturbance, change, change.first_buffer(), "undisturbed", "restarted");
  // The clause is the cause. The chain from the wrong store would only lead back to it.
  finding.trace.resize(own_steps);
  finding.wave = own_wave;
  note_conditions(finding, subject, disturbance);
  (may_restart ? found.findings : found.notes).push_back(std::move(finding));
}

}  // namespace lanediff
