#pragma once

// What LLVM IR means, with no backend involved. It shares no code with the emulator's instructions.

#include <algorithm>
#include <memory>
#include <set>
#include <span>

#include "case/float_freedom.h"
#include "case/launch.h"
#include "case/sharing.h"
#include "case/target.h"
#include "solve/trace.h"
#include "support/files.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace lanediff {

// Makes up global memory as the kernel first touches it, so that a launch can be inferred.
class MemoryMaker {
 public:
  enum class Element : u8 { Integer, Half, BFloat, Float, Double, Pointer };

  virtual ~MemoryMaker() = default;
  // Is asked about each access outside the launch's buffers. If it says no, that is out of bounds.
  virtual bool allows(u64 address, u64 size) = 0;
  // Gives one scalar of a load its first value, where nothing has yet been loaded or stored.
  virtual void make(u64 address, Element element, std::span<u8> bytes) = 0;
};

// Some lanes of one wave.
struct Visitors {
  // Counted along x first.
  u64 workgroup = 0;
  u32 wave = 0;
  u64 lanes = 0;
};

// Asks what some work-items compute from the arguments and from made-up memory. The run stops once they end.
struct Following {
  static constexpr size_t kMostLanes = 16;

  Visitors followed;
  // One for each lane.
  std::vector<solve::Trace> traces;
  // Those that any of them ran.
  std::set<u32> blocks;
};

struct ReferenceOptions {
  Target target;
  // A step is one IR instruction of one wave.
  u64 max_steps = 20'000'000;
  // From the end of one workgroup to that of the next.
  u64 max_workgroup_steps = ~u64{0};
  MemoryMaker* memory_maker = nullptr;
  Following* following = nullptr;
  // That of the built code. Without it, the kernel's attributes decide, else the target.
  std::optional<unsigned> wave_size;
  // They change only how long it takes.
  unsigned threads = 1;
};

struct ReferenceRun {
  enum class End : u8 {
    Finished,
    // The kernel's own fault: undefined behaviour, or a data race.
    Undefined,
    Trapped,
    // Something that the reference does not know, such as inline assembly.
    Unknown,
    StepLimit,
  };

  // What a launch did to end as Undefined.
  enum class Fault : u8 { Other, Race, Bounds, Alignment, Barrier };

  // A float that correct builds may give otherwise: within `error` of this run's, and any NaN for a NaN.
  struct Approximation {
    u64 offset = 0;
    ScalarType type = ScalarType::F32;
    double error = 0;
  };

  // The most of each that a wave had at once.
  struct StackUse {
    // For each lane.
    u64 bytes = 0;
    u64 objects = 0;
    u64 calls = 0;
    // The scalars of one called function.
    u64 values = 0;
  };

  End end = End::Finished;
  Fault fault = Fault::Other;
  // Why it did not finish, with the IR line. Else what it left out of IR that is newer than its LLVM.
  std::string message;
  // The launch's buffers and variables, in its order, as the run left them.
  std::vector<Bytes> buffers;
  // For each buffer, nothing, or a flag for each byte that the kernel leaves undefined.
  std::vector<std::vector<bool>> undefined;
  // Likewise for the bytes that are defined, but not by one value: they follow from an approximate float, the
  // order of atomics, or an address or set of lanes that each build chooses.
  std::vector<std::vector<bool>> unsettled;
  // For each buffer, by rising offset.
  std::vector<std::vector<Approximation>> approximations;
  // Set where correct builds may take another path, so that no output is settled. It says why.
  std::optional<std::string> open_choice;
  SourceOrder sharing;
  // How many bytes the kernel reached of its dynamic LDS, and then of each Local argument.
  std::vector<u32> lds_reached;
  StackUse stack;
  // Volatile or atomic accesses met with nothing to order them.
  bool is_contended = false;
  // And not all of those commute.
  bool may_depend_on_order = false;
  // A wave came to a barrier with no release fence since its last store to LDS.
  bool has_bare_barrier = false;
  // Or it made an atomic or volatile store to global memory so.
  bool has_bare_flag = false;
  // Of the fences and atomics that ran.
  bool has_agent_scope = false;
  bool has_system_scope = false;
  bool has_stored = false;
  // After the step limit: how many workgroups ended, if all bytes but those that they stored are `unsettled`.
  // Those are right as long as no other workgroup touches them.
  u64 sampled_workgroups = 0;
  u64 steps = 0;
  // The basic blocks that ran, sorted, by numbers that hold for this ReferenceModule.
  std::vector<u32> blocks_reached;
  // Who came to each of them first.
  std::vector<Visitors> first_visitors;

  bool finished() const { return end == End::Finished; }
  bool spans_agents() const { return finished() && !open_choice && has_system_scope && !has_agent_scope; }
};

inline u64 count_flags(const std::vector<std::vector<bool>>& buffers) {
  u64 count = 0;
  for (const std::vector<bool>& flags : buffers) count += std::ranges::count(flags, true);
  return count;
}

// Safe to share between threads.
class ReferenceModule {
 public:
  // Text IR or bitcode. Throws Unsupported for IR that LLVM 22 cannot read.
  static std::shared_ptr<const ReferenceModule> load(const fs::path& file, const FloatFreedom& freedom = {});
  // The same, but inline assembly and printf do nothing and give zero. Its values mean nothing, but its runs
  // go on to show roughly which blocks a launch reaches.
  static std::shared_ptr<const ReferenceModule> load_outline(const fs::path& file);

  virtual ~ReferenceModule() = default;
  // For reading only.
  virtual const llvm::Module& ir() const = 0;
  // A function's blocks are numbered in their order, from this.
  virtual u32 first_block_of(const llvm::Function& function) const = 0;
  // The function or variable that an address of a run lies in, and how far into it.
  virtual std::optional<std::pair<std::string, u64>> symbol_at(u64 address) const = 0;
  // `kernel` is its symbol. Throws InputError where the launch does not fit the kernel.
  virtual ReferenceRun run(const std::string& kernel, const Launch& launch,
                           const ReferenceOptions& options) const = 0;
};

}  // namespace lanediff
