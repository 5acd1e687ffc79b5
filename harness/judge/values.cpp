#include "judge/values.h"

#include <fmt/core.h>

#include "judge/decision.h"
#include "judge/describe.h"
#include "judge/reference_values.h"
#include "judge/scheduling.h"

namespace lanediff {
namespace {

constexpr const char* kValueRule = "value";

class ValueJudge {
 public:
  ValueJudge(std::span<Contestant> sides, const Launch& launch, const ValueRules& rules)
      : sides_(sides),
        launch_(launch),
        rules_(rules),
        reference_(rules.finished_reference()),
        scheduling_(sides) {}

  ValueEvidence run() && {
    const bool is_meaningless =
        rules_.reference != nullptr && rules_.reference->end == ReferenceRun::End::Undefined;
    if (is_meaningless) return {};
    for (size_t i = 0; i < launch_.buffers.size(); ++i) {
      if (rules_.uses_expected && launch_.buffers[i].expected) {
        against_expected(i);
      } else if (reference_ != nullptr) {
        against_reference(i);
      } else if (have_both_finished()) {
        against_each_other(i);
      }
    }
    return std::move(evidence_);
  }

 private:
  bool have_both_finished() const {
    return sides_.size() == 2 && sides_[0].finished() && sides_[1].finished();
  }
  const Bytes& output(size_t side, size_t index) const { return sides_[side].subject->run().buffers[index]; }

  double tolerance(const Buffer& buffer) const { return tolerance_of(buffer, rules_.floats_may_vary); }

  bool is_excused_by_scheduling(size_t index, const Bytes& wanted, const Bytes& found, bool is_expected) {
    const Buffer& buffer = launch_.buffers[index];
    if (!scheduling_.explains(index, wanted, found, tolerance(buffer), is_expected)) return false;
    evidence_.obstacle = depends_on_scheduling(buffer);
    return true;
  }

  // Where junk or a race decides some of a buffer in both builds, those elements say nothing.
  Difference without_shared_chance(const Difference& difference, size_t index) const {
    const auto is_unstable = [&](const Contestant& side) { return side.evidence.unstable.contains(index); };
    if (!std::ranges::all_of(sides_, is_unstable)) return difference;
    return difference.without(sides_[0].evidence.unstable.at(index))
        .without(sides_[1].evidence.unstable.at(index));
  }

  void against_expected(size_t index) {
    const Buffer& buffer = launch_.buffers[index];
    std::vector<Difference> wrong(sides_.size());
    for (size_t i = 0; i < sides_.size(); ++i) {
      if (!sides_[i].finished()) continue;
      const Bytes& found = output(i, index);
      const Bytes wanted = reference_ != nullptr
                               ? with_undefined_bytes_of(*reference_, index, *buffer.expected, found)
                               : *buffer.expected;
      wrong[i] = compare_elements(buffer.type, wanted, found, tolerance(buffer));
      if (wrong[i] && is_excused_by_scheduling(index, wanted, found, true)) wrong[i] = {};
    }
    blame(index, wrong, *buffer.expected, "expected");
  }

  void against_reference(size_t index) {
    const Buffer& buffer = launch_.buffers[index];
    const Bytes& truth = reference_->buffers[index];
    std::vector<Difference> wrong(sides_.size());
    Difference open;
    for (size_t i = 0; i < sides_.size(); ++i) {
      if (!sides_[i].finished()) continue;
      ReferenceContrast contrast =
          contrast_with_reference(*reference_, index, buffer, output(i, index), tolerance(buffer));
      open.include(contrast.open);
      const bool is_excused =
          contrast.wrong &&
          ((reference_->is_contended && is_excused_by_scheduling(index, truth, output(i, index), true)) ||
           (sides_[i].side == Side::Before && is_the_front_ends_doing(index)));
      if (!is_excused) wrong[i] = std::move(contrast.wrong);
    }
    blame(index, wrong, truth, "reference");
    // Two builds that agree, or expected values elsewhere, say more than a reference that allows several.
    const bool is_vouched_for = have_both_finished()
                                    ? open.without(compare_elements(buffer.type, output(0, index),
                                                                    output(1, index), tolerance(buffer)))
                                              .count == open.count
                                    : is_expected(launch_);
    if (open && !is_vouched_for) evidence_.obstacle = why_open(*reference_, buffer);
  }

  // Whether BEFORE gives what its own IR means. If the two IRs mean different things, nothing says which is
  // right.
  bool is_the_front_ends_doing(size_t index) {
    if (!reference_of_before_)
      reference_of_before_ = rules_.ask_reference_of_before ? rules_.ask_reference_of_before() : std::nullopt;
    const std::optional<ReferenceRun>& own = *reference_of_before_;
    if (!own) return false;
    if (own->end == ReferenceRun::End::Undefined) {
      evidence_.obstacle = "undefined behaviour in the kernel as BEFORE reads it: " + own->message;
      return true;
    }
    const Buffer& buffer = launch_.buffers[index];
    if (own->finished() &&
        contrast_with_reference(*own, index, buffer, output(0, index), tolerance(buffer)).wrong)
      return false;
    const bool mean_the_same =
        own->finished() &&
        !contrast_with_reference(*own, index, buffer, reference_->buffers[index], tolerance(buffer)).wrong;
    if (!mean_the_same && have_both_finished()) against_each_other(index);
    return true;
  }

  void blame(size_t index, const std::vector<Difference>& wrong, const Bytes& truth,
             const std::string& label) {
    const Buffer& buffer = launch_.buffers[index];
    evidence_.has_new_wrong_elements |=
        sides_.size() == 2 && wrong[0] && without_shared_chance(wrong[1].without(wrong[0]), index);
    for (size_t i = 0; i < sides_.size(); ++i) {
      if (!wrong[i]) continue;
      const Subject& subject = *sides_[i].subject;
      const Contestant& other = sides_[sides_.size() - 1 - i];
      const char* when = sides_[i].side == Side::Only || (wrong[0] && wrong[1]) ? ""
                         : sides_[i].side == Side::After                        ? " after the change"
                                                                                : " before the change";
      Finding finding = new_finding(subject, FindingKind::Mismatch, kValueRule,
                                    fmt::format("{} {} wrong{}", share_of_buffer(buffer, wrong[i].count),
                                                wrong[i].count == 1 ? "is" : "are", when));
      finding.argument = buffer.name;
      add_store_story(finding, subject, {}, {index, wrong[i], output(i, index), truth, label},
                      &other != &sides_[i] && other.finished() ? other.subject.get() : nullptr);
      add_tolerance(finding, buffer);
      if (buffer.expected && reference_ != nullptr && reference_->buffers[index] == output(i, index))
        finding.details.push_back(
            {"but", "the reference gives this build's values, so check the case's `expect`"});
      sides_[i].evidence.findings.push_back(std::move(finding));
    }
  }

  void against_each_other(size_t index) {
    const Buffer& buffer = launch_.buffers[index];
    const Run& before = sides_[0].subject->run();
    const Run& after = sides_[1].subject->run();
    const Difference all = without_shared_chance(
        compare_elements(buffer.type, before.buffers[index], after.buffers[index], tolerance(buffer)), index);
    if (!all) return;
    Difference difference =
        all.without(build_dependent_addresses(buffer.type, before.buffers[index], after.buffers[index]));
    if (!difference) {
      evidence_.obstacle = fmt::format(
          "`{}` holds addresses of code, variables, LDS or the stack, which each build chooses", buffer.name);
    } else if (before.has_read_environment && after.has_read_environment) {
      evidence_.obstacle = depends_on_environment(buffer);
    } else if (!is_excused_by_scheduling(index, before.buffers[index], after.buffers[index], false)) {
      evidence_.disagreements.push_back({index, std::move(difference)});
    }
  }

  void add_tolerance(Finding& finding, const Buffer& buffer) const {
    if (is_float(buffer.type) && tolerance(buffer) != 0)
      finding.details.push_back({"allowed", fmt::format("a relative error of {:g}", tolerance(buffer))});
  }

  std::span<Contestant> sides_;
  const Launch& launch_;
  const ValueRules& rules_;
  const ReferenceRun* reference_;
  // Set once it has been asked for.
  std::optional<std::optional<ReferenceRun>> reference_of_before_;
  SchedulingProbe scheduling_;
  ValueEvidence evidence_;
};

}  // namespace

ValueEvidence weigh_values(std::span<Contestant> sides, const Launch& launch, const ValueRules& rules) {
  return ValueJudge(sides, launch, rules).run();
}

Finding finding_of(const ValueEvidence::Disagreement& disagreement, const Contestant& blamed,
                   const Contestant& other, bool is_settled) {
  const auto& [index, difference] = disagreement;
  const Subject& subject = *blamed.subject;
  const Buffer& buffer = subject.dispatch().launch.buffers[index];
  Finding finding =
      new_finding(subject, FindingKind::Mismatch, kValueRule,
                  fmt::format("{} differ{} between the builds", share_of_buffer(buffer, difference.count),
                              difference.count == 1 ? "s" : ""));
  finding.side = is_settled ? blamed.side : Side::Both;
  finding.argument = buffer.name;
  add_store_story(finding, subject, {},
                  {index, difference, subject.run().buffers[index], other.subject->run().buffers[index],
                   std::string(name_of(other.side)), std::string(name_of(blamed.side))},
                  other.subject.get());
  return finding;
}

}  // namespace lanediff
