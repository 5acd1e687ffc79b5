#include "judge/order_witness.h"

#include <algorithm>

#include "explain/location.h"
#include "judge/describe.h"
#include "judge/oracle.h"
#include "judge/wave_traces.h"

namespace lanediff {
namespace {

using Proof = order::Suspect::Proof;
using Suspects = std::span<const order::Suspect* const>;

class OrderWitness {
 public:
  OrderWitness(const CheckedRun& subject, const order::Trace& trace, const ReferenceRun* reference,
               Examination& found)
      : subject_(subject), trace_(trace), reference_(reference), found_(found) {}

  // One run clears them all. Otherwise halving finds the one that shows.
  void weigh(Suspects suspects) {
    std::optional<Change> change = change_from(suspects);
    while (change && suspects.size() > 1) {
      Suspects half = suspects.first(suspects.size() / 2);
      std::optional<Change> smaller = change_from(half);
      if (!smaller) smaller = change_from(half = suspects.subspan(half.size()));
      if (!smaller) break;
      suspects = half;
      change = std::move(smaller);
    }
    if (!change) return;
    if (*change) return report(suspects, *change);
    if (!found_.obstacle) found_.obstacle = change->obstacle;
  }

 private:
  static std::vector<Reordering> reorderings_of(Suspects suspects) {
    std::vector<Reordering> all;
    for (const order::Suspect* suspect : suspects) all.push_back(suspect->reordering);
    return all;
  }

  bool is_reversed() const { return trace_.schedule.reverses_workgroups; }

  static bool hangs(const Change& change) {
    const Stop::Kind stop = change.rerun.stop.kind;
    return change.ends_differently && (stop == Stop::Kind::Repeating || stop == Stop::Kind::StepLimit);
  }

  std::optional<Change> change_from(Suspects suspects) const {
    const std::vector<Reordering> reorderings = reorderings_of(suspects);
    Disturbance disturbance = trace_.schedule;
    disturbance.reorderings = reorderings;
    Change change = change_under(subject_, disturbance, &trace_.run);
    const Proof proof = suspects.front()->proof;
    if (change.obstacle || hangs(change)) return change;
    if (proof == Proof::Hang) return std::nullopt;
    // With as many steps, no other order of atomics is behind the change.
    if (proof == Proof::Use && change && change.rerun.steps == trace_.run.steps) return change;
    if (reference_ == nullptr) drop_rounding(change, subject_);
    for (size_t i = 0; reference_ != nullptr && i < change.buffers.size(); ++i) {
      if (!change.buffers[i]) continue;
      const Oracle oracle(*reference_, i, subject_.dispatch().launch.buffers[i]);
      Difference wrong = oracle.assess(change.rerun.buffers[i]).wrong;
      // In reverse, the run that is traced may be the one that goes wrong.
      if (is_reversed()) wrong.include(oracle.assess(trace_.run.buffers[i]).wrong);
      change.buffers[i] = change.buffers[i].where([&](u64 element) { return wrong.has(element); });
    }
    return change ? std::optional(std::move(change)) : std::nullopt;
  }

  void report(Suspects suspects, const Change& change) {
    const order::Suspect& suspect = *suspects.front();
    order::Conflict conflict = suspect.conflict;
    if (hangs(change) && suspect.reordering.stale_cache != 0) {
      conflict.rule = &order::kStaleSpin;
      conflict.source_fault = suspect.hang_fault;
    }
    if (subject_.ignores(*conflict.rule)) return;
    Finding finding = finding_of(subject_.dispatch(), order::alarm_of(conflict, subject_.dispatch()));
    const size_t own_steps = finding.trace.size();
    const std::optional<WavePlace> own_wave = finding.wave;
    note_conditions(finding, subject_, trace_.schedule);
    if (suspect.proof != Proof::Use && !is_reversed())
      add_proof(finding, subject_, {.reorderings = reorderings_of(suspects)}, change, change.first_buffer(),
                "in order", "reordered");
    // The two accesses are the cause. The chain from the wrong store would only lead back to them.
    finding.trace.resize(own_steps);
    finding.wave = own_wave;
    found_.findings.push_back(std::move(finding));
  }

  const CheckedRun& subject_;
  const order::Trace& trace_;
  const ReferenceRun* reference_;
  Examination& found_;
};

}  // namespace

void witness_memory_order(const CheckedRun& subject, const ReferenceRun* reference, Examination& found) {
  for (const order::Trace& trace : subject.order_traces()) {
    if (trace.is_cut_short && !found.obstacle)
      found.obstacle = {
          Reason::Unsupported,
          "the waves share too much global memory for the rules of memory order to follow the whole launch"};
    // What the kernel may have caused must not hide what the compiler has.
    std::map<std::tuple<SourceFault, SourceFault, Proof, std::string_view>,
             std::vector<const order::Suspect*>>
        alike;
    for (const order::Suspect& suspect : trace.suspects)
      alike[{suspect.conflict.source_fault, suspect.hang_fault, suspect.proof, suspect.conflict.rule->name}]
          .push_back(&suspect);
    for (const auto& [kind, suspects] : alike) {
      const auto says_it = [&, &conflict = suspects.front()->conflict](const Finding& finding) {
        return finding.rule == conflict.rule->name && finding.source_fault == conflict.source_fault;
      };
      if (std::ranges::none_of(found.findings, says_it))
        OrderWitness(subject, trace, reference, found).weigh(suspects);
    }
  }
}

}  // namespace lanediff
