#include "judge/scan/scan_evidence.h"

namespace lanediff {

LaunchEvidence evidence_of_scans(const std::vector<Scan>& scans) {
  LaunchEvidence evidence;
  for (const Scan& scan : scans) {
    BuildEvidence& build = evidence.builds.emplace_back(
        BuildEvidence{.has_finished = !scan.obstacle, .has_stored = true, .notes = scan.notes});
    for (const Scan::Fault& fault : scan.faults) build.findings.push_back(fault.finding);
    if (scan.obstacle) build.obstacle = {Reason::Unsupported, *scan.obstacle};
  }
  const auto [fewer, more] = std::minmax(scans.front().instructions, scans.back().instructions);
  evidence.is_code_alike = (more - fewer) * 50 <= more;
  return evidence;
}

std::vector<Scan> scan_builds(const CompiledCase& compiled_case, const std::optional<std::string>& kernel) {
  if (std::ranges::any_of(compiled_case.compiled(), [](const Compiled& one) { return one.code.empty(); }))
    return {};
  // A run counts a clause only if restarting it changes something.
  const ScanSettings settings{.ignored_rules = compiled_case.settings().run.ignored_rules,
                              .wants_notes = false,
                              .wants_clauses = false};
  std::vector<Scan> scans;
  LoadedKernel previous;
  for (const Compiled& compiled : compiled_case.compiled()) {
    const LoadedKernel loaded = find_kernel(compiled.code, kernel);
    const bool is_repeat = !scans.empty() && loaded.kernel->symbol == previous.kernel->symbol &&
                           loaded.code->elf() == previous.code->elf();
    scans.push_back(is_repeat ? scans.back() : scan_kernel(loaded, settings));
    previous = loaded;
  }
  return scans;
}

std::optional<LaunchEvidence> evidence_beyond_launches(std::vector<Scan> scans,
                                                       const std::vector<u64>& executed) {
  if (scans.empty() || std::ranges::any_of(scans, [](const Scan& scan) { return scan.obstacle.has_value(); }))
    return std::nullopt;
  const bool had_faults = !scans.back().faults.empty();
  // The run knew the lanes.
  std::erase_if(scans.back().faults, [&](const Scan::Fault& fault) {
    return fault.is_straight && std::ranges::binary_search(executed, fault.earlier) &&
           std::ranges::binary_search(executed, fault.later);
  });
  if (had_faults && scans.back().faults.empty()) return std::nullopt;
  for (Scan::Fault& fault : scans.back().faults)
    fault.finding.details.push_back({"found", "by the scan of all paths; no launch showed it"});
  return evidence_of_scans(scans);
}

}  // namespace lanediff
