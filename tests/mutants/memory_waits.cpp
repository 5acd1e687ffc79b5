// Each access that a wait completes lives on as a ghost until another wait would have completed it. The wait
// is needed if anything could tell that its ghost is still in flight.

#include <algorithm>
#include <set>
#include <utility>

#include "checks/wait_counters.h"
#include "emulator/caches.h"
#include "emulator/run.h"
#include "tests/mutants/purposes.h"

namespace lanediff {
namespace {

using enum Purpose::Need;

constexpr Purpose kIdle{Redundant, 1, "a wait with nothing in flight"};
constexpr Purpose kCovered{Redundant, 2,
                           "a wait for accesses that nothing depends on before another wait, or the end"};
constexpr Purpose kUnsharedLds{Redundant, 3,
                               "a wait at a barrier for LDS that no other wave uses before the next"};
constexpr Purpose kUnsharedGlobal{Redundant, 4,
                                  "a wait for global memory that no wave with another cache goes on to use"};
constexpr Purpose kCommuting{Unobserved, 1,
                             "a wait for atomics that meet only their like, in any order and unread"};
constexpr Purpose kPolled{Unobserved, 2, "a wait for a flag, which other waves only poll"};
constexpr Purpose kWriteBack{Unobserved, 3, "a wait for a write-back alone, which is needed if that is"};
constexpr Purpose kAcquire{Needed, 1, "a wait for an acquiring load"};
constexpr Purpose kSharedLds{Needed, 2, "a wait for LDS that another wave uses"};
constexpr Purpose kSharedGlobal{Needed, 3, "a wait for global memory that another wave uses"};
constexpr Purpose kRegister{Needed, 4, "a wait for a load's register"};

struct Operation {
  const Instruction* instruction;
  PendingAccess pending;
  // The bytes that it touches, in LDS and in global memory.
  std::shared_ptr<std::array<std::vector<u64>, 2>> bytes =
      std::make_shared<std::array<std::vector<u64>, 2>>();
  // The wait that a ghost stands for.
  const Instruction* wait = nullptr;
};

// On a byte whose access was in flight when its wave could have told another.
struct Claim {
  const Instruction* wait;
  u64 workgroup;
  unsigned wave;
  const Instruction* access;

  auto operator<=>(const Claim&) const = default;
};

using Claims = std::map<u64, std::set<Claim>>;

bool commute(const Instruction& one, const Instruction& other) {
  const MemoryOperation& operation = one.opcode->memory;
  return operation.kind == MemoryOperation::Kind::Atomic && one.opcode == other.opcode && !one.result &&
         !other.result && !operation.swaps;
}

struct Launchwide {
  Purposes purposes;
  Claims global;
};

class GhostWatcher final : public Observer {
 public:
  GhostWatcher(const Dispatch& dispatch, Launchwide& launch) : dispatch_(dispatch), launch_(launch) {}

  void workgroup_started() override {
    waves_.assign(dispatch_.waves_per_workgroup, {});
    arriving_ = lds_ = {};
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    State& state = waves_[wave.index];
    for (const Instruction& instruction : block.instructions) {
      if (instruction.opcode->control == Control::Wait)
        wait(state, instruction, counters_.counts_of(instruction));
      const PendingAccess pending =
          is_memory(instruction.format) ? counters_.issue(instruction, &wave.registers) : PendingAccess{};
      for (const Operation& operation : state.operations) {
        if (operation.wait != nullptr) pass(wave, operation, instruction, pending);
      }
      if (pending.is_done()) continue;
      for (Operation& earlier : state.operations) earlier.pending.grow_older(pending, counters_.limits);
      drop_complete(state, counters_.limits);
      state.operations.push_back({&instruction, pending});
    }
  }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (access.space == Access::Space::Scratch) return;
    const bool is_global = access.space == Access::Space::Global;
    Claims& claims = is_global ? launch_.global : lds_;
    for (const unsigned lane : LanesOf(access.lanes)) {
      for (u64 byte = access.addresses[lane]; byte < access.addresses[lane] + access.bytes; ++byte) {
        (*waves_[wave.index].operations.back().bytes)[is_global].push_back(byte);
        if (!claims.contains(byte)) continue;
        for (const Claim& claim : claims[byte]) {
          const bool is_apart = claim.workgroup != wave.workgroup ||
                                (claim.wave != wave.index && (!is_global || caches_.are_waves_apart()));
          const bool is_write = claim.access->opcode->memory.kind != MemoryOperation::Kind::Load ||
                                claim.access->addressing.to_lds;
          if (!is_apart || (!is_write && !access.writes())) continue;
          serve(launch_.purposes, *claim.wait,
                !is_global                              ? kSharedLds
                : commute(*claim.access, instruction)   ? kCommuting
                : is_write && instruction.is_coherent() ? kPolled
                                                        : kSharedGlobal);
        }
      }
    }
  }

  void barrier_released() override { lds_ = std::exchange(arriving_, {}); }

 private:
  struct State {
    std::vector<Operation> operations;
  };

  static void drop_complete(State& state, const Counts& counts, const Instruction* wait = nullptr) {
    for (Operation& operation : state.operations) {
      if (wait == nullptr || operation.wait == nullptr || operation.wait->address != wait->address)
        operation.pending.wait(counts);
    }
    std::erase_if(state.operations, [](const Operation& operation) { return operation.pending.is_done(); });
  }

  void wait(State& state, const Instruction& wait, const Counts& counts) {
    serve(launch_.purposes, wait, kIdle);
    for (Operation operation : std::vector(state.operations)) {
      PendingAccess after = operation.pending;
      after.wait(counts);
      if (operation.wait != nullptr || after.order == operation.pending.order) continue;
      operation.wait = &wait;
      state.operations.push_back(operation);
      serve(launch_.purposes, wait, kCovered);
    }
    drop_complete(state, counts, &wait);
  }

  // The wave runs `next` with the ghost in flight.
  void pass(const Wave& wave, const Operation& ghost, const Instruction& next, const PendingAccess& pending) {
    const Instruction& access = *ghost.instruction;
    const auto is_result = [&](RegisterRange range) { return range.overlaps(access.result.registers()); };
    const bool reads = is_memory(next.format)
                           ? std::ranges::any_of(next.sources, is_result, &Operand::registers)
                           : std::ranges::any_of(next.reads, is_result);
    if (reads ||
        (std::ranges::any_of(next.writes, is_result) && !counters_.returns_before(ghost.pending, pending)))
      serve(launch_.purposes, *ghost.wait, kRegister);
    if (caches_.invalidated_by(next) != 0 && access.result && access.is_coherent())
      serve(launch_.purposes, *ghost.wait, kAcquire);

    const auto claim = [&](Claims& claims, bool is_global, const Purpose& if_unused) {
      if (!(*ghost.bytes)[is_global].empty()) serve(launch_.purposes, *ghost.wait, if_unused);
      for (const u64 byte : (*ghost.bytes)[is_global])
        claims[byte].insert({ghost.wait, wave.workgroup, wave.index, &access});
    };
    const bool is_barrier = next.opcode->arrives_at_barrier();
    const bool is_out_of_lds =
        ghost.pending.order[kLgkmCount] == PendingAccess::Order::Done && !access.addressing.to_lds;
    if (is_barrier && !is_out_of_lds) claim(arriving_, false, kUnsharedLds);
    const bool stores = is_memory(next.format) && next.format != Format::Scratch && next.sources[kData] &&
                        next.opcode->memory.kind != MemoryOperation::Kind::None;
    if (stores && next.format != Format::Ds && !is_out_of_lds) claim(lds_, false, kUnsharedLds);
    if (stores && caches_.writes_back(access)) serve(launch_.purposes, *ghost.wait, kWriteBack);
    if (is_barrier || stores) claim(launch_.global, true, kUnsharedGlobal);
  }

  const Dispatch& dispatch_;
  const WaitCounters counters_{dispatch_};
  const CacheHierarchy caches_{dispatch_};
  Launchwide& launch_;
  std::vector<State> waves_;
  // On LDS, at the coming barrier and at the last one.
  Claims arriving_;
  Claims lds_;
};

}  // namespace

Purposes purposes_of_memory_waits(const Dispatch& dispatch) {
  Launchwide launch;
  for (const Disturbance& schedule : kSchedules) {
    launch.global.clear();
    run_on_emulator(
        dispatch, {.disturbance = schedule, .make_observers = one_observer<GhostWatcher>(dispatch, launch)});
  }
  return launch.purposes;
}

}  // namespace lanediff
