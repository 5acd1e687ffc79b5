#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <typeindex>

#include "emulator/disturbance.h"
#include "emulator/fault.h"
#include "result/finding.h"

namespace lanediff {

struct Rule {
  // Stable: users pass it to --ignore.
  std::string_view name;
  FindingKind kind;
  // One line, for `lanediff doctor --rules`.
  std::string_view summary;
  SourceFault source_fault = SourceFault::None;
  // What to search LLVM's AMDGPU backend for. Empty where LLVM has no such rule.
  std::string_view llvm_name;
};

// What a checker saw.
struct Alarm {
  enum class Weight : u8 {
    Finding,
    // The manuals frown on it, and correct compilers do it.
    Note,
    // It counts only if another run proves it.
    Suspicion,
  };

  const Rule* rule = nullptr;
  Weight weight = Weight::Finding;
  // The instruction that it was seen at, and the earlier one that it clashes with.
  Site site;
  const Instruction* earlier = nullptr;
  std::optional<Reg> reg;
  u64 lanes = 0;
  std::string message;
  // Where the rule comes from, such as "Vega 7nm, section 4.5".
  std::string citation;
  // What would mend it.
  std::string mend;
  // For a suspect clause: how to make it run twice.
  std::optional<Restart> restart;
  // In place of the rule's.
  std::optional<SourceFault> source_fault;
};

// The alarms of one run: one for each rule and pair of instructions. Safe to share between threads.
class Alarms {
 public:
  explicit Alarms(std::set<std::string> ignored_rules = {}) : ignored_(std::move(ignored_rules)) {}

  bool ignores(const Rule& rule) const { return ignored_.contains(std::string(rule.name)); }
  // Of repeats, the weightiest is kept, and then the one in the lowest workgroup and wave, so that threads do
  // not change the outcome.
  void raise(Alarm alarm);
  // In the order of the code.
  std::vector<Alarm> all() const;

  // What the instances of one checker share, for a rule about several workgroups. Made on first use.
  template <class State>
  State& shared() {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<void>& state = shared_[typeid(State)];
    if (!state) state = std::make_shared<State>();
    return *static_cast<State*>(state.get());
  }

 private:
  const std::set<std::string> ignored_;
  mutable std::mutex mutex_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
  std::map<std::tuple<u64, u64, std::string_view>, Alarm> alarms_;
};

}  // namespace lanediff
