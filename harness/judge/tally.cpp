#include "judge/tally.h"

#include <fmt/core.h>

namespace lanediff {
namespace {

enum class Weight : u8 { NothingStored, SetAside, Pass, Fixed, Obstacle, Error, Differs, Wrong, Regressed };

Weight weight_of(const Result& result) {
  switch (result.verdict) {
    case Verdict::Pass: return Weight::Pass;
    case Verdict::Fixed: return Weight::Fixed;
    case Verdict::Regressed: return Weight::Regressed;
    case Verdict::Wrong: return Weight::Wrong;
    case Verdict::Differs: return Weight::Differs;
    case Verdict::Error: return Weight::Error;
    case Verdict::Undecided: break;
  }
  // A launch that the kernel is not meant for says nothing. One that the device cannot run hides code.
  return result.is_beyond_device      ? Weight::Obstacle
         : has_stored_nothing(result) ? Weight::NothingStored
                                      : Weight::SetAside;
}

}  // namespace

bool has_stored_nothing(const Result& result) {
  return result.reason && result.reason->starts_with("nothing stored");
}

void Tally::add(Result result, Launch launch) {
  const Weight weight = weight_of(result);
  if (weight == Weight::SetAside) {
    set_aside_.push_back(result.reason.value_or(""));
  } else {
    ++judged_;
    std::vector<u64> all;
    std::ranges::set_union(executed_, result.executed, std::back_inserter(all));
    executed_ = std::move(all);
  }
  if (deciding_ && weight <= weight_of(*deciding_)) return;
  deciding_ = std::move(result);
  launch_ = std::move(launch);
}

bool Tally::is_decided() const { return deciding_ && weight_of(*deciding_) >= Weight::Pass; }

bool Tally::is_settled() const {
  if (!deciding_) return false;
  return deciding_->verdict == Verdict::Regressed ||
         (deciding_->verdict == Verdict::Wrong && deciding_->builds.size() == 1);
}

Result Tally::result() const {
  Result result = *deciding_;
  result.launches = judged_;
  if (!executed_.empty()) result.executed = executed_;
  if (is_decided() && !set_aside_.empty()) {
    result.launch_details.push_back(
        {"skipped", fmt::format("{} more, the first because {}", set_aside_.size(), set_aside_.front())});
  }
  return result;
}

void doubt_faults(Result& result, bool knows_types, const std::string& cause) {
  const auto is_sure = [&](const Finding& finding) {
    switch (finding.kind) {
      case FindingKind::Hazard:
      case FindingKind::XnackReplay:
      case FindingKind::CompilerCrash: return true;
      case FindingKind::MissingWait: return !finding.may_be_the_kernels();
      // Without types, floats that round differently look like wrong integers.
      case FindingKind::Mismatch: return knows_types && result.verdict != Verdict::Wrong;
      default:
        return knows_types && (result.verdict == Verdict::Regressed || result.verdict == Verdict::Fixed);
    }
  };
  if (result.findings.empty() || std::ranges::any_of(result.findings, is_sure)) return;
  result.verdict = Verdict::Undecided;
  result.reason = fmt::format("the launch is a guess, and may itself cause the {}: {}",
                              name_of(result.findings.front().kind), cause);
  // A difference must not be outweighed by another guess that shows none.
  result.is_beyond_device |= result.findings.front().kind == FindingKind::Mismatch;
}

}  // namespace lanediff
