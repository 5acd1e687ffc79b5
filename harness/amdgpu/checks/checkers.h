#pragma once

#include "checks/alarm.h"
#include "emulator/dispatch.h"
#include "emulator/observer.h"

namespace lanediff {

struct Checker {
  std::vector<const Rule*> rules;
  // Null where the checker has nothing to look for in this dispatch.
  std::unique_ptr<Observer> (*make)(const Dispatch&, Alarms&);
};

template <class Watcher>
Checker checker_of(std::vector<const Rule*> rules) {
  return {std::move(rules), [](const Dispatch& dispatch, Alarms& alarms) -> std::unique_ptr<Observer> {
            return std::make_unique<Watcher>(dispatch, alarms);
          }};
}

// One file each.
Checker undefined_lane_checker();
Checker missing_wait_checker();
Checker xnack_replay_checker();
Checker race_checker();
Checker hazard_checker();
Checker offset_checker();
Checker lds_range_checker();
Checker atomic_scope_checker();

std::vector<const Rule*> all_rules();
// One of each checker that has a rule which is not ignored.
Observers make_checkers(const Dispatch& dispatch, Alarms& alarms);

}  // namespace lanediff
