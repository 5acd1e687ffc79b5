#include "judge/blame.h"

#include <fmt/core.h>

#include <algorithm>

namespace lanediff {
namespace {

bool has_fault(const BuildEvidence& build, SourceFault fault) {
  return std::ranges::count(build.findings, fault, &Finding::source_fault) != 0;
}

bool is_trap(const Finding& finding) {
  return finding.kind == FindingKind::Mismatch && finding.source_fault == SourceFault::Ending;
}

// What two builds' findings are matched by. Code that is alike also has its faults in like instructions.
std::string identity_of(const Finding& finding, bool is_code_alike) {
  std::string identity = finding.signature();
  if (!is_code_alike || finding.may_be_the_kernels()) return identity;
  for (const TraceStep& step : finding.trace) {
    const std::string& instruction = step.location.instruction;
    if (step.role != kOnThePath) identity += ' ' + instruction.substr(0, instruction.find(' '));
  }
  return identity;
}

}  // namespace

bool is_blamed(const Finding& finding, size_t build, const LaunchEvidence& launch, Question question) {
  const SourceEvidence& source = launch.source;
  if (!finding.may_be_the_kernels()) return true;
  if (question == Question::Program)
    return finding.source_fault != SourceFault::UndefinedBytes || !source.padded.contains(finding.argument);
  if (launch.clears_nothing()) return false;

  const bool is_alone = launch.builds.size() == 1;
  const BuildEvidence& other = launch.builds[launch.builds.size() - 1 - build];
  const bool is_its_alone = !is_alone && other.has_finished && !has_fault(other, finding.source_fault);
  if (source.is_machine_code && (is_alone || is_its_alone) && !is_trap(finding)) return true;
  // An optimiser may drop one of two accesses that race, so a build of other code shows nothing.
  const bool is_ordered_in_other = is_its_alone && (launch.is_code_alike || source.is_defined);
  switch (finding.source_fault) {
    case SourceFault::None: return true;
    case SourceFault::Values:
    case SourceFault::Expectation:
      return !is_chosen_by_lanediff(launch.origin) || source.is_defined || is_its_alone;
    case SourceFault::Ending: return source.is_known_to_end || is_its_alone;
    case SourceFault::UndefinedBytes:
      return source.is_defined || (finding.argument.empty() ? !source.expected.empty()
                                                            : source.expected.contains(finding.argument));
    case SourceFault::Race: return (source.is_defined && !source.is_contended) || is_ordered_in_other;
    case SourceFault::BareBarrier:
      return (source.is_defined && !source.has_bare_barrier) || is_ordered_in_other;
    case SourceFault::RelaxedFlag: return (source.is_defined && !source.has_bare_flag) || is_ordered_in_other;
    case SourceFault::Unordered: break;
  }
  return false;
}

std::vector<Finding> new_faults(const LaunchEvidence& launch, Question question) {
  std::multiset<std::string> old;
  for (const Finding& finding : launch.builds.front().findings)
    old.insert(identity_of(finding, launch.is_code_alike));
  // Each old finding accounts for one of AFTER's, so that it cannot hide a second of its rule.
  std::vector<Finding> faults;
  std::ranges::copy_if(launch.builds.back().findings, std::back_inserter(faults),
                       [&](const Finding& finding) {
                         if (!is_blamed(finding, 1, launch, question)) return false;
                         if (finding.kind == FindingKind::OutOfBounds && launch.shares_stray_access)
                           return false;
                         return old.extract(identity_of(finding, launch.is_code_alike)).empty() ||
                                (finding.kind == FindingKind::Mismatch && launch.has_new_wrong_elements);
                       });
  return faults;
}

Doubt doubt_about(const Finding& finding, const LaunchEvidence& launch) {
  const SourceEvidence& source = launch.source;
  if (source.fault) return *source.fault;
  if (source.latitude) return *source.latitude;
  if (launch.origin == Origin::Guessed || (launch.origin == Origin::Inferred && !source.is_known_to_end)) {
    return {Reason::GuessedLaunch, fmt::format("the launch is a guess, and may itself cause the {}",
                                               is_trap(finding) ? "trap" : name_of(finding.kind))};
  }
  if (is_trap(finding)) return {Reason::Trapped, finding.message};
  const auto may_be_own = [](std::string text) { return Doubt{Reason::MayBeTheKernels, std::move(text)}; };
  switch (finding.source_fault) {
    case SourceFault::UndefinedBytes:
      return may_be_own(
          source.padded.contains(finding.argument)
              ? "those bytes may be the padding of a struct; `expect` or the IR interpreter would tell"
              : "the source itself may leave those bytes undefined; `expect` or the IR interpreter "
                "would tell");
    case SourceFault::Race:
    case SourceFault::BareBarrier:
    case SourceFault::RelaxedFlag:
      return may_be_own(
          "the kernel itself may leave those accesses unordered, so the result depends on scheduling");
    case SourceFault::Unordered:
      return may_be_own(
          "the kernel has no release and acquire of a wide enough scope between those accesses");
    default:
      return may_be_own(
          fmt::format("the {} may be the kernel's own; `expect` or the IR interpreter would tell",
                      name_of(finding.kind)));
  }
}

}  // namespace lanediff
