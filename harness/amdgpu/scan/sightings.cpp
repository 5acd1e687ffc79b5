#include "scan/sightings.h"

#include <fmt/core.h>

#include "explain/location.h"

namespace lanediff::scan {
namespace {

constexpr size_t kMostFindingsOfARule = 64;
constexpr size_t kMostTurnsShown = 8;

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
                      const Instruction* later) {
  const auto [place, is_new] = tallies_.try_emplace(&rule);
  Tally& tally = place->second;
  if (is_new) tally.is_ignored = settings_.ignored_rules.contains(std::string(rule.name));
  if (tally.is_ignored) return false;
  if (weight == Alarm::Weight::Note)
    return settings_.wants_notes && !std::exchange(tally.has_claimed_note, true);
  return !is_full(rule) && pairs_.emplace(&rule, earlier, later).second;
}

bool Sightings::is_full(const Rule& rule) const {
  return tallies_.at(&rule).findings == kMostFindingsOfARule;
}

void Sightings::add(Alarm alarm, const std::optional<Path>& path) {
  if (path && path->is_ruled_out) {
    alarm.weight = Alarm::Weight::Note;
    alarm.message += ", but only on paths whose branches seem to rule each other out";
  }
  Tally& tally = tallies_.at(alarm.rule);
  const bool is_note = alarm.weight == Alarm::Weight::Note;
  if (is_note && (!settings_.wants_notes || std::exchange(tally.has_note, true))) return;
  Finding finding = finding_of(context_, alarm);
  if (path) add_path(finding, *path, context_);
  if (is_note) return scan_.notes.push_back(std::move(finding));
  ++tally.findings;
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
