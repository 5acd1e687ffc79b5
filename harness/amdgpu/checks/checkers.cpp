#include "checks/checkers.h"

#include <algorithm>

#include "checks/order/rules.h"

namespace lanediff {
namespace {

const std::vector<Checker>& checkers() {
  static const std::vector<Checker> all{
      undefined_lane_checker(), missing_wait_checker(), xnack_replay_checker(), race_checker(),
      hazard_checker(),         offset_checker(),       lds_range_checker(),    atomic_scope_checker(),
  };
  return all;
}

}  // namespace

std::vector<const Rule*> all_rules() {
  std::vector<const Rule*> rules(order::kRules.begin(), order::kRules.end());
  for (const Checker& checker : checkers())
    rules.insert(rules.end(), checker.rules.begin(), checker.rules.end());
  return rules;
}

Observers make_checkers(const Dispatch& dispatch, Alarms& alarms) {
  Observers observers;
  for (const Checker& checker : checkers()) {
    if (std::ranges::all_of(checker.rules, [&](const Rule* rule) { return alarms.ignores(*rule); })) continue;
    if (auto observer = checker.make(dispatch, alarms)) observers.push_back(std::move(observer));
  }
  return observers;
}

}  // namespace lanediff
