#include "explain/location.h"

#include <fmt/ranges.h>

namespace lanediff {
namespace {

std::string describe_workgroup(const Dispatch& dispatch, u64 workgroup) {
  if (volume(dispatch.launch.grid) == dispatch.launch.grid[0]) return fmt::format("workgroup {}", workgroup);
  return fmt::format("workgroup ({})", fmt::join(dispatch.workgroup_id(workgroup), ", "));
}

}  // namespace

Location locate(const KernelContext& context, const Instruction& instruction) {
  const u64 address = instruction.address - context.program.base();
  const Symbol* function = context.program.function_at(instruction.address);
  Location location{
      .pc = address, .instruction = instruction.text, .source = context.program.code().source_line(address)};
  if (function == nullptr) {
    location.function = "code";
    return location;
  }
  location.pc -= function->address;
  if (function->address != context.kernel.entry)
    location.function = function->source_name.empty() ? function->name : function->source_name;
  return location;
}

Finding finding_of(const KernelContext& context, const Alarm& alarm) {
  Finding finding{.kind = alarm.rule->kind,
                  .rule = std::string(alarm.rule->name),
                  .message = alarm.message,
                  .lanes = alarm.lanes,
                  .wave_size = context.wave_size};
  finding.location = locate(context, *alarm.site.instruction);
  if (alarm.earlier != nullptr) finding.trace.push_back({"first", locate(context, *alarm.earlier)});
  finding.trace.push_back({alarm.earlier != nullptr ? "then" : "at", *finding.location});
  // A scan runs no wave.
  if (alarm.site.clock != 0)
    finding.wave = place_of(alarm.site, alarm.lanes == 0 ? 0 : std::countr_zero(alarm.lanes));
  if (alarm.reg) finding.register_name = register_name(*alarm.reg);
  finding.citation = alarm.citation;
  if (!alarm.rule->llvm_name.empty())
    finding.details.push_back({"in LLVM", std::string(alarm.rule->llvm_name)});
  finding.mend = alarm.mend;
  finding.source_fault = alarm.source_fault.value_or(alarm.rule->source_fault);
  return finding;
}

WavePlace place_of(const Site& site, unsigned lane) { return {site.workgroup, site.wave, lane, site.clock}; }

std::string describe_wave(const Dispatch& dispatch, u64 workgroup, unsigned wave) {
  return fmt::format("wave {} in {}", wave, describe_workgroup(dispatch, workgroup));
}

std::string describe_lane(const Dispatch& dispatch, const Site& site, unsigned lane) {
  std::string text = fmt::format("lane {}", lane);
  if (dispatch.waves_per_workgroup > 1) text += fmt::format(" of wave {}", site.wave);
  return volume(dispatch.launch.grid) == 1 ? text
                                           : text + " in " + describe_workgroup(dispatch, site.workgroup);
}

}  // namespace lanediff
