// Holds each wave to the rows of rdna_rules.h.

#include "checks/checkers.h"
#include "checks/hazard/path_checker.h"
#include "checks/hazard/rdna_rules.h"

namespace lanediff {
namespace hazard {
namespace {

std::vector<const RdnaRow*> rdna_rows() {
  std::vector<const RdnaRow*> rows;
  for (const std::span<const RdnaRow> table : {forwarding_rows(), sequence_rows(), operand_rows()}) {
    for (const RdnaRow& row : table) rows.push_back(&row);
  }
  return rows;
}

class RdnaRules {
 public:
  // A trail for each row.
  using History = std::vector<Trail>;

  RdnaRules(const Dispatch& dispatch, Alarms& alarms)
      : generation_(dispatch.program.processor().generation), alarms_(alarms), rows_(rdna_rows()) {
    std::erase_if(rows_, [&](const RdnaRow* row) {
      return !row->generations.contains(generation_) || (row->needs_wave64 && dispatch.wave_size != 64);
    });
  }

  void check(History& history, const Site& site) const {
    if (site.instruction->opcode == nullptr) return;
    history.resize(rows_.size());
    const Step step(*site.instruction, generation_);
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (const Outcome breach = rows_[i]->follow(history[i], step)) raise(*rows_[i], *breach, site);
    }
  }

 private:
  void raise(const RdnaRow& row, const Breach& breach, const Site& site) const {
    alarms_.raise(
        {.rule = &row.rule,
         .weight = breach.weight,
         .site = site,
         .earlier = breach.earlier,
         .reg = breach.reg,
         .message = std::string(row.rule.summary) + (breach.reg ? ": " + register_name(*breach.reg) : ""),
         .citation =
             row.sections.rdna3.empty() ? std::string(kOnlyInBackend) : cite(generation_, row.sections),
         .mend = std::string(row.mend)});
  }

  Generation generation_;
  Alarms& alarms_;
  std::vector<const RdnaRow*> rows_;
};

}  // namespace
}  // namespace hazard

Checker rdna_hazard_checker() {
  std::vector<const Rule*> rules;
  for (const hazard::RdnaRow* row : hazard::rdna_rows()) rules.push_back(&row->rule);
  return {std::move(rules), [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            if (!hazard::kRdna.contains(dispatch.program.processor().generation)) return nullptr;
            return std::make_unique<hazard::PathChecker<hazard::RdnaRules>>(dispatch, alarms);
          }};
}

}  // namespace lanediff
