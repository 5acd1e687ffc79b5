#include "judge/launch_results.h"

#include <fmt/core.h>

#include <algorithm>

#include "case/source_kind.h"
#include "judge/coverage.h"
#include "judge/disassembly.h"
#include "judge/external_symbols.h"
#include "judge/scan/scan_evidence.h"
#include "judge/transformations.h"
#include "judge/variables.h"
#include "judge/wave_traces.h"
#include "support/error.h"

namespace lanediff {
namespace {

// Each is slow to explain, and could only turn one failing verdict into another.
constexpr size_t kMostLaunchesOfAFailure = 24;

std::optional<std::string> idle_compiler(const CompiledCase& compiled_case) {
  const Builds& builds = compiled_case.settings().builds;
  if (source_kind(compiled_case.subject().source) != SourceKind::CodeObject || builds.back()->is_prebuilt() ||
      question_of(compiled_case.settings()) != Question::Values)
    return std::nullopt;
  return builds.back()->word();
}

}  // namespace

LaunchResults::LaunchResults(const CompiledCase& compiled_case, std::optional<std::string> kernel)
    : compiled_case_(compiled_case),
      kernel_(std::move(kernel)),
      variables_(writable_variables(compiled_case, kernel_)),
      evidence_{.question = question_of(compiled_case.settings()),
                .idle_compiler = idle_compiler(compiled_case)} {
  if (const Compiled& last = compiled_case.compiled().back(); !last.code.empty())
    require_own_definitions(compiled_case, find_kernel(last.code, kernel_).kernel->symbol);
  if (evidence_.question == Question::Values) scans_ = scan_builds(compiled_case, kernel_);
}

void LaunchResults::Reached::include(const Gathered& gathered) {
  for (size_t build = 0; build < gathered.executed.size(); ++build) {
    std::vector<u64> all;
    std::ranges::set_union(executed[build], gathered.executed[build], std::back_inserter(all));
    executed[build] = std::move(all);
  }
  ir_blocks.insert(gathered.ir_blocks.begin(), gathered.ir_blocks.end());
}

bool LaunchResults::add(const LaunchRequest& request, std::optional<Detail> about) {
  if (compiled_case_.has_twin_files())
    throw Unsupported(
        "a build has several files with these kernels, and nothing tells which of them is meant");
  return record(gather(compiled_case_, kernel_, request, variables_), std::move(about));
}

bool LaunchResults::add_obstacle(Doubt doubt, Detail about) {
  return record({.evidence = {.builds = std::vector<BuildEvidence>(compiled_case_.compiled().size()),
                              .obstacle = std::move(doubt)}},
                std::move(about));
}

bool LaunchResults::record(Gathered gathered, std::optional<Detail> about) {
  const LaunchDecision decision = decide_launch(gathered.evidence, evidence_.question);
  if (decision.gravity == Gravity::SetAside) {
    set_aside_.push_back(*decision.doubt);
  } else {
    reached_.include(gathered);
    if (std::ranges::all_of(gathered.evidence.outputs, &OutputEvidence::is_mostly_compared))
      compared_.include(gathered);
  }
  evidence_.launches.push_back(std::move(gathered.evidence));
  decision_.reset();
  if (gravest_ && decision.gravity <= *gravest_) return false;
  gravest_ = decision.gravity;
  deciding_ = {std::move(gathered.reference), std::move(gathered.details)};
  if (about) deciding_.details.push_back(std::move(*about));
  return true;
}

bool LaunchResults::is_settled() const {
  return gravest_ == Gravity::Regressed ||
         (gravest_ == Gravity::Wrong && compiled_case_.compiled().size() == 1) ||
         (gravest_ >= Gravity::Differs && evidence_.launches.size() >= kMostLaunchesOfAFailure);
}

bool LaunchResults::wants_more() const {
  if (!gravest_ || gravest_ < Gravity::Pass) return true;
  if (gravest_ > Gravity::Fixed) return false;
  if (!decision_) decision_ = decision({});
  const std::optional<Reason> reason = decision_->reason_code;
  return reason && is_lack_of_evidence(*reason) && reason != Reason::NoOracle;
}

std::optional<ReachEvidence> LaunchResults::measure_reach(Result& result) const {
  const size_t last = compiled_case_.compiled().size() - 1;
  // Code whose work was not compared proves nothing by running.
  const bool is_any_compared = !compared_.executed[last].empty();
  const auto& [executed, ir_blocks] = is_any_compared ? compared_ : reached_;
  if (executed[last].empty()) return std::nullopt;
  const LoadedKernel after = find_kernel(compiled_case_.compiled().back().code, kernel_);
  const Listing listing(after, executed[last]);
  const RanCode ran{listing, executed[last]};
  // One launch is all that can be printed.
  const double least = compiled_case_.settings().take_outputs ? 0 : compiled_case_.settings().min_coverage;
  const bool is_needed =
      std::ranges::all_of(evidence_.launches, is_chosen_by_lanediff, &LaunchEvidence::origin);
  result.coverage = coverage_of(ran, compiled_case_, after.kernel->symbol, ir_blocks, is_needed ? least : 0);
  ReachEvidence reach{is_any_compared ? *result.coverage : 0, least};
  if (last == 0 || executed[0].empty()) return reach;

  const LoadedKernel before = find_kernel(compiled_case_.compiled().front().code, kernel_);
  if (has_same_code(before, after)) return reach;
  const Listing older(before, executed[0]);
  result.unrun_changes = unrun_changes({older, executed[0]}, ran);
  if (least == 0 || !is_code_alike(older, listing)) return reach;
  for (const Stretch& stretch : result.unrun_changes)
    reach.unrun_changed_instructions += stretch.instructions;
  return reach;
}

Result LaunchResults::decision(const std::optional<std::string>& program_failure) const {
  Result heading = compiled_case_.heading();
  Evidence evidence = evidence_;
  evidence.reach = measure_reach(heading);
  evidence.scan = evidence_beyond_launches(scans_, reached_.executed[compiled_case_.compiled().size() - 1]);
  evidence.program_failure = program_failure;
  return decided(std::move(heading), evidence);
}

Result LaunchResults::result(const std::optional<std::string>& program_failure) const {
  Result result = decision_ && !program_failure ? *decision_ : decision(program_failure);
  for (const Compiled& compiled : compiled_case_.compiled()) {
    if (!compiled.code.empty()) result.kernel = find_kernel(compiled.code, kernel_).kernel->name;
  }
  result.reference = deciding_.reference;
  result.launch_details = deciding_.details;
  if (!compiled_case_.subject().launch) result.launches = evidence_.launches.size() - set_aside_.size();
  if (gravest_ >= Gravity::Pass && !set_aside_.empty()) {
    result.launch_details.push_back({"skipped", fmt::format("{} more, the first because {}",
                                                            set_aside_.size(), set_aside_.front().text)});
  }
  result.transformations = report_transformations(compiled_case_, kernel_);
  add_disassemblies(result, compiled_case_, kernel_);
  keep_wave_trace(result);
  return result;
}

}  // namespace lanediff
