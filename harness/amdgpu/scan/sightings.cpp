#include "scan/sightings.h"

#include <fmt/core.h>

#include "explain/location.h"

namespace lanediff::scan {
namespace {

constexpr size_t kMostFindingsOfARule = 256;
constexpr size_t kMostTurnsShown = 12;

void add_path(Finding& finding, const Path& path, const KernelContext& context) {
  std::string text = path.length == 0   ? "no instruction lies between the two"
                     : path.length == 1 ? "1 instruction lies between the two"
                                        : fmt::format("{} instructions lie between the two", path.length);
  if (path.turns.size() > kMostTurnsShown)
    text += fmt::format("; the first {} of {} branches are shown", kMostTurnsShown, path.turns.size());
  finding.details.push_back({"path", std::move(text)});
  for (const auto& [instruction, is_taken] :
       std::span(path.turns).first(std::min(path.turns.size(), kMostTurnsShown))) {
    const bool is_conditional = instruction->opcode->condition.count != 0;
    finding.trace.insert(finding.trace.end() - 1, {.role = std::string(kOnThePath),
                                                   .location = locate(context, *instruction),
                                                   .remark = !is_conditional ? ""
                                                             : is_taken      ? "taken"
                                                                             : "not taken"});
  }
}

}  // namespace

bool Sightings::claim(const Rule& rule, Alarm::Weight weight, const Instruction* earlier,
                      const Instruction& later) {
  const bool is_note = weight == Alarm::Weight::Note;
  if (is_note && !settings_.wants_notes) return false;
  const auto [place, is_new] = tallies_.try_emplace(&rule);
  Tally& tally = place->second;
  if (is_new && settings_.ignored_rules.contains(std::string(rule.name)))
    tally = {kMostFindingsOfARule, true};
  if (is_note) return !std::exchange(tally.has_note, true);
  if (tally.findings == kMostFindingsOfARule || !pairs_.emplace(&rule, earlier, &later).second) return false;
  ++tally.findings;
  return true;
}

void Sightings::add(const Alarm& alarm, const std::optional<Path>& path) {
  Finding finding = finding_of(context_, alarm);
  if (path) add_path(finding, *path, context_);
  if (alarm.weight == Alarm::Weight::Note) return scan_.notes.push_back(std::move(finding));
  const bool is_straight = alarm.earlier == nullptr || (path && path->turns.empty());
  const auto address_of = [&](const Instruction* instruction) {
    return (instruction != nullptr ? instruction : alarm.site.instruction)->address - context_.program.base();
  };
  scan_.faults.push_back(
      {std::move(finding), address_of(alarm.earlier), address_of(alarm.site.instruction), is_straight});
}

void Sightings::give_up(std::string why) {
  if (!scan_.obstacle) scan_.obstacle = std::move(why);
}

Scan Sightings::finish() && {
  std::ranges::sort(scan_.faults, {}, [](const Scan::Fault& fault) {
    return std::tie(fault.later, fault.earlier, fault.finding.rule);
  });
  return std::move(scan_);
}

}  // namespace lanediff::scan
