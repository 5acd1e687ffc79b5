// Holds each wave to the wait states that GCN and CDNA need, and to the rows of path_rules.h.

#include "checks/checkers.h"
#include "checks/hazard/explain.h"
#include "checks/hazard/path_checker.h"
#include "checks/hazard/path_rules.h"
#include "checks/hazard/recognizer.h"

namespace lanediff {
namespace hazard {
namespace {

class HazardRules {
 public:
  struct History {
    hazard::History waits;
    // One for each path row.
    std::vector<HazardState> states;

    auto operator<=>(const History&) const = default;
  };

  HazardRules(const KernelContext& context, Alarms& alarms)
      : context_(context), alarms_(alarms), rulebook_(context.subtarget()), rows_(path_rows_for(context)) {}

  void check(History& history, const Site& site) const {
    const PathStep step{Step(*site.instruction), context_};
    for (const Clash& clash : history.waits.clashes_with(step, rulebook_))
      alarms_.raise(explain(clash, site, context_.subtarget()));
    history.waits.append(step, rulebook_);
    if (site.instruction->opcode == nullptr) return;
    history.states.resize(rows_.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (const Outcome violation = rows_[i]->follow(history.states[i], step))
        alarms_.raise(explain(*rows_[i], *violation, site, context_.subtarget()));
    }
  }

 private:
  const KernelContext& context_;
  Alarms& alarms_;
  const Rulebook rulebook_;
  std::vector<const PathRow*> rows_;
};

}  // namespace

std::vector<const PathRow*> all_path_rows() {
  std::vector<const PathRow*> rows;
  for (const std::span<const PathRow> table : {forwarding_rows(), overwrite_rows(), sgpr_read_rows(),
                                               sequence_rows(), operand_rows(), register_rows()}) {
    for (const PathRow& row : table) rows.push_back(&row);
  }
  return rows;
}

std::vector<const PathRow*> path_rows_for(const KernelContext& context) {
  std::vector<const PathRow*> rows = all_path_rows();
  std::erase_if(rows, [&](const PathRow* row) {
    return !row->subtargets.holds_for(context.subtarget()) || (row->needs_wave64 && context.wave_size != 64);
  });
  return rows;
}

bool is_kept_by_recognizer(std::string_view rule) {
  return std::ranges::any_of(all_rows(), [&](const Row* row) { return row->rule.name == rule; }) ||
         std::ranges::any_of(all_path_rows(), [&](const PathRow* row) {
           return row->rule.name == rule && row->guard == Guard::Recognizer;
         });
}

}  // namespace hazard

Checker hazard_checker() {
  std::vector<const Rule*> rules;
  for (const hazard::Row* row : hazard::all_rows()) rules.push_back(&row->rule);
  for (const hazard::PathRow* row : hazard::all_path_rows()) rules.push_back(&row->rule);
  return checker_of<hazard::PathChecker<hazard::HazardRules>>(std::move(rules));
}

}  // namespace lanediff
