#include "judge/decision.h"

#include <fmt/core.h>

#include "judge/elements.h"

namespace lanediff {
namespace {

Decision with_no_fault_after(const Standing& standing) {
  if (standing.has_disagreements && !standing.before_explains_disagreements) return {Verdict::Differs};
  if (standing.obstacle_after) return {Verdict::Undecided, standing.obstacle_after};
  if (standing.before_is_wrong) return {Verdict::Fixed};
  return {standing.obstacle_before ? Verdict::Undecided : Verdict::Pass, standing.obstacle_before};
}

}  // namespace

Decision decide_between(const Standing& standing) {
  if (standing.faults.empty()) return with_no_fault_after(standing);
  if (standing.has_new_fault && standing.before_cut_short) {
    if (standing.may_all_be_the_kernels) {
      return {Verdict::Undecided,
              "the fault may be the kernel's own, and the other build cannot show that. " +
                  *standing.before_cut_short};
    }
    return {Verdict::Wrong, "the fault may be older than the change. " + *standing.before_cut_short};
  }
  if (standing.has_new_fault || standing.has_new_wrong_elements) return {Verdict::Regressed};
  if (standing.has_disagreements) return {Verdict::Differs};
  if (!standing.may_all_be_the_kernels) return {Verdict::Wrong};
  const FindingKind kind = standing.faults.front().kind;
  if (kind == FindingKind::Race)
    return {Verdict::Undecided, "both builds have a race, so the result depends on scheduling"};
  return {Verdict::Undecided,
          fmt::format("both builds have the same {}, which may be the kernel's own", name_of(kind))};
}

std::string obstacle_of(Side side, const std::string& obstacle) {
  return side == Side::Only ? obstacle : (side == Side::Before ? "BEFORE: " : "AFTER: ") + obstacle;
}

bool is_expected(const Launch& launch, const std::string& buffer) {
  return std::ranges::any_of(launch.buffers, [&](const Buffer& one) {
    return one.expected && (buffer.empty() || one.name == buffer);
  });
}

double tolerance_of(const Buffer& buffer, bool floats_may_vary) {
  return buffer.tolerance.value_or(floats_may_vary ? default_tolerance(buffer.type) : 0);
}

std::string depends_on_scheduling(const Buffer& buffer) {
  return fmt::format("`{}` depends on scheduling: on the order of waves, workgroups or atomics", buffer.name);
}

std::string depends_on_environment(const Buffer& buffer) {
  return fmt::format("`{}` differs, and the kernel reads a clock or a hardware id", buffer.name);
}

}  // namespace lanediff
