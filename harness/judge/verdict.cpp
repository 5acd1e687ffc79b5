#include "judge/verdict.h"

#include <fmt/core.h>

#include "judge/decision.h"
#include "judge/reference_values.h"

namespace lanediff {
namespace {

// One IR instruction may become a long loop, as a wide division or a copy does.
constexpr u64 kStepsPerIrStep = 10'000;

class Arbiter {
 public:
  Arbiter(std::span<Contestant> sides, const Launch& launch, const ValueRules& rules)
      : sides_(sides), launch_(launch), rules_(rules) {
    for (size_t i = 0; i < sides.size(); ++i) weigh_early_stop(sides[i], sides[sides.size() - 1 - i]);
    for (Contestant& side : sides) drop_junk_in_undefined_bytes(side.evidence);
    values_ = weigh_values(sides, launch, rules);
  }

  Decision decide() const { return sides_.size() == 1 ? decide_alone() : decide_pair(); }
  const ValueEvidence& values() const { return values_; }

 private:
  // Whether the reference ran the kernel to its end, by the one path that every correct build takes.
  bool is_cleared() const { return rules_.finished_reference() != nullptr && !rules_.reference->open_choice; }

  void drop_junk_in_undefined_bytes(Evidence& evidence) const {
    if (rules_.finished_reference() == nullptr) return;
    for (const auto& [index, elements] : evidence.unstable) {
      const Buffer& buffer = launch_.buffers[index];
      if (!are_all_undefined(*rules_.reference, index, buffer, elements)) continue;
      std::erase_if(evidence.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::UndefinedLane && finding.argument == buffer.name;
      });
    }
  }

  // A trap or the step limit is a fault only beside something that shows the kernel can end.
  void weigh_early_stop(Contestant& side, const Contestant& other) const {
    if (!side.subject) return;
    const Subject& subject = *side.subject;
    const std::string& message = subject.run().stop.message;
    if (side.stopped_by(Stop::Kind::Trapped) && (other.finished() || is_expected(launch_) || is_cleared())) {
      side.evidence.findings.push_back(finding_of_stop(subject, FindingKind::Mismatch, "trap", message));
    } else if (side.stopped_by(Stop::Kind::StepLimit) && other.subject &&
               Subject::dwarfs(subject.options().limits, other.subject->run())) {
      side.evidence.findings.push_back(finding_of_stop(
          subject, FindingKind::Hang, {},
          fmt::format("{}, and the other build ended after {}", message, other.subject->run().steps)));
    } else if (side.stopped_by(Stop::Kind::StepLimit) && is_cleared() && !rules_.reference->is_contended &&
               rules_.reference->steps <=
                   std::min(subject.options().limits.workgroup, subject.options().limits.launch) /
                       kStepsPerIrStep) {
      side.evidence.findings.push_back(
          finding_of_stop(subject, FindingKind::Hang, {},
                          fmt::format("{}, and the reference ended after {} IR instructions", message,
                                      rules_.reference->steps)));
    }
  }

  // What keeps a side with no finding from being cleared.
  std::optional<std::string> obstacle_to_clearing(const Contestant& side) const {
    if (side.evidence.obstacle) return obstacle_of(side.side, *side.evidence.obstacle);
    if (values_.obstacle) return values_.obstacle;
    if (!side.subject || !side.subject->run().has_stored)
      return "nothing stored: the kernel wrote to no buffer";
    return std::nullopt;
  }

  Decision decide_alone() const {
    const std::vector<Finding>& faults = sides_[0].evidence.findings;
    const auto is_undefined_output = [&](const Finding& finding) {
      return finding.kind == FindingKind::UndefinedLane && may_be_the_kernels_own(finding);
    };
    if (!faults.empty() && rules_.is_compiled && std::ranges::all_of(faults, is_undefined_output)) {
      return {Verdict::Undecided,
              "the source itself may leave those bytes undefined; `expect` or a second build would tell"};
    }
    const auto is_unordered = [&](const Finding& finding) {
      return (finding.kind == FindingKind::Race || finding.kind == FindingKind::MissingWait) &&
             may_be_the_kernels_own(finding);
    };
    if (!faults.empty() && is_cleared() && std::ranges::all_of(faults, is_unordered))
      return {Verdict::Undecided,
              "the kernel leaves some of its accesses unordered, so the result depends on scheduling"};
    if (!faults.empty()) return {Verdict::Wrong};
    const std::optional<std::string> obstacle = obstacle_to_clearing(sides_[0]);
    return {obstacle ? Verdict::Undecided : Verdict::Pass, obstacle};
  }

  // Faults that a correct compiler also makes of a faulty kernel, unless something clears this one.
  bool may_be_the_kernels_own(const Finding& finding) const {
    if (!finding.may_be_the_kernels()) return false;
    switch (finding.kind) {
      case FindingKind::Race: return !is_cleared() || rules_.reference->is_contended;
      // The reference does not know whether a flag was set with a release.
      case FindingKind::MissingWait:
        return !is_cleared() || rules_.reference->has_bare_barrier || finding.rule == "store-at-flag";
      case FindingKind::OutOfBounds: return !is_expected(launch_) && !is_cleared();
      case FindingKind::UndefinedLane: return !is_expected(launch_, finding.argument) && !is_cleared();
      default: return false;
    }
  }

  bool is_shared(const Finding& finding) const {
    const Contestant& before = sides_[0];
    if (before.has(finding.signature())) return true;
    // A run ends at its first fault, and two builds may order their accesses differently.
    return finding.kind == FindingKind::OutOfBounds && before.stopped_by(Stop::Kind::OutOfBounds) &&
           also_faults(*before.subject, sides_[1].subject->run().stop.fault);
  }

  // The emulator runs in order, so a broken timing rule changes no value, and explains no difference.
  bool is_blamed_for_disagreements(const Contestant& side) const {
    const auto is_mismatch = [](const Finding& finding) { return finding.kind == FindingKind::Mismatch; };
    return std::ranges::any_of(side.evidence.findings, is_mismatch) ||
           std::ranges::all_of(values_.disagreements,
                               [&](const auto& one) { return side.evidence.unstable.contains(one.buffer); });
  }

  Decision decide_pair() const {
    const Contestant& before = sides_[0];
    const Contestant& after = sides_[1];
    const std::vector<Finding>& faults = after.evidence.findings;
    return decide_between(
        {.faults = faults,
         .before_is_wrong = !before.evidence.findings.empty(),
         .obstacle_before = obstacle_to_clearing(before),
         .obstacle_after = obstacle_to_clearing(after),
         .before_cut_short =
             before.evidence.obstacle && !before.finished() ? obstacle_to_clearing(before) : std::nullopt,
         .has_new_fault = !std::ranges::all_of(faults, [&](const Finding& one) { return is_shared(one); }),
         .has_new_wrong_elements = values_.has_new_wrong_elements,
         .may_all_be_the_kernels =
             std::ranges::all_of(faults, [&](const Finding& one) { return may_be_the_kernels_own(one); }),
         .has_disagreements = !values_.disagreements.empty(),
         .before_explains_disagreements = is_blamed_for_disagreements(before)});
  }

  std::span<Contestant> sides_;
  const Launch& launch_;
  const ValueRules& rules_;
  ValueEvidence values_;
};

}  // namespace

void decide(Result& result, std::span<Contestant> sides, const Launch& launch, const ValueRules& rules) {
  const Arbiter arbiter(sides, launch, rules);
  auto [verdict, reason] = arbiter.decide();
  result.verdict = verdict;
  result.reason = std::move(reason);
  // AFTER's come first.
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    for (auto [from, to] :
         {std::pair{&side->evidence.findings, &result.findings}, {&side->evidence.notes, &result.notes}}) {
      for (Finding& finding : *from) {
        finding.side = side->side;
        to->push_back(finding);
      }
    }
  }
  const bool blames_before = verdict == Verdict::Fixed;
  for (const ValueEvidence::Disagreement& disagreement : arbiter.values().disagreements) {
    result.findings.push_back(finding_of(disagreement, sides[blames_before ? 0 : 1],
                                         sides[blames_before ? 1 : 0],
                                         blames_before || verdict == Verdict::Regressed));
  }
}

}  // namespace lanediff
