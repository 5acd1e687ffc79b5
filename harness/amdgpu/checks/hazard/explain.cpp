#include "checks/hazard/explain.h"

#include <fmt/core.h>

namespace lanediff::hazard {
namespace {

constexpr unsigned kLongestNop = 8;

std::string name_of(Reg reg) {
  if (reg < kRegisterEnd) return register_name(reg);
  if (kModeRegister.contains(reg)) return "MODE";
  if (kTrapStatusRegister.contains(reg)) return "TRAPSTS";
  if (kDoublePipeline.contains(reg)) return "the f64 pipeline";
  return fmt::format("hardware register {}", reg - kHardwareRegister0);
}

// Some chapters of the manuals give s_nop three bits and others four, so none here needs the fourth.
std::string nops(unsigned wait_states) {
  std::string text;
  for (; wait_states > kLongestNop; wait_states -= kLongestNop)
    text += fmt::format("s_nop {}, ", kLongestNop - 1);
  return text + fmt::format("s_nop {}", wait_states - 1);
}

std::string wait_states(unsigned count) {
  return fmt::format("{} wait state{}", count, count == 1 ? "" : "s");
}

}  // namespace

Alarm explain(const Clash& clash, const Site& site, const Subtarget& subtarget) {
  const Waits waits = clash.waits;
  const std::string demand =
      waits.manual == waits.llvm
          ? fmt::format("needs {}{}", waits.manual,
                        waits.is_held_back ? "; but the matrix instruction between them takes longer" : "")
          : fmt::format("the manual asks for {} and {} for {}", waits.manual,
                        clash.row->origin == Origin::Proposed ? "a proposal to LLVM" : "LLVM", waits.llvm);
  return {
      .rule = &clash.row->rule,
      .weight = clash.weight(),
      .site = site,
      .earlier = clash.earlier,
      .reg = clash.reg < kRegisterEnd ? std::optional(clash.reg) : std::nullopt,
      .message = fmt::format("{}: {} has {}, and {}", clash.row->rule.summary, name_of(clash.reg),
                             wait_states(clash.elapsed), demand),
      .citation = citation(clash.row->origin, subtarget),
      .mend =
          fmt::format("insert {} before `{}`", nops(waits.advised() - clash.elapsed), site.instruction->text),
  };
}

Alarm explain(const PathRow& row, const Violation& violation, const Site& site, const Subtarget& subtarget) {
  const bool is_in_manual =
      !row.sections.cdna.empty() || !row.sections.rdna3.empty() || !row.sections.rdna4.empty();
  return {
      .rule = &row.rule,
      .weight = violation.weight,
      .site = site,
      .earlier = violation.earlier,
      .reg = violation.reg,
      .message = std::string(row.rule.summary) + (violation.reg ? ": " + register_name(*violation.reg) : ""),
      .citation = is_in_manual ? cite(subtarget, row.sections) : std::string(kOnlyInBackend),
      .mend = std::string(row.mend)};
}

}  // namespace lanediff::hazard
