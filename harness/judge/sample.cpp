#include "judge/sample.h"

#include <fmt/core.h>

#include "checks/order/rules.h"
#include "judge/mismatch.h"
#include "judge/oracle.h"

namespace lanediff {
namespace {

// Only the machine code shows whether the other workgroups leave the sample's bytes alone.
bool shares_nothing(const Execution& execution) {
  const CheckedRun* run = execution.finished() ? execution.finished_twin() : nullptr;
  return run != nullptr && run->order_traces().empty() && !run->ignores(order::kGlobalRace);
}

}  // namespace

std::string weigh_sample(const ReferenceRun& sample, const Launch& launch,
                         std::span<const Execution> executions, LaunchEvidence& evidence) {
  if (sample.sampled_workgroups == 0 || !std::ranges::all_of(executions, shares_nothing)) return {};
  const std::string share =
      fmt::format("{} of {} workgroups", sample.sampled_workgroups, volume(launch.grid));
  for (size_t index = 0; index < launch.buffers.size(); ++index) {
    const Buffer& buffer = launch.buffers[index];
    const Oracle oracle(sample, index, buffer);
    const auto found_by = [&](size_t build) -> const Bytes& {
      return (*executions[build].outputs.front())[index];
    };
    // A BEFORE that alone is wrong would make AFTER `fixed`.
    for (size_t build = executions.size(); build-- > 0;) {
      const Difference wrong = oracle.assess(found_by(build)).wrong;
      std::vector<Finding>& findings = evidence.builds[build].findings;
      if (!wrong || std::ranges::count(findings, buffer.name, &Finding::argument) != 0) break;
      findings.push_back(mismatch_of(
          executions[build], nullptr, buffer, {index, wrong, found_by(build), oracle.values(), "reference"},
          fmt::format("{} wrong in a sample of {}", wrong.count == 1 ? "is" : "are", share)));
    }
  }
  return fmt::format(", and judged a sample of {}", share);
}

}  // namespace lanediff
