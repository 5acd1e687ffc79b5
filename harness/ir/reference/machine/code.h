#pragma once

// The form that IR is decoded into, once for each function. Vectors, aggregates and wide integers are taken
// apart into scalars, so that an operation knows only those.

#include <fmt/core.h>

#include <span>
#include <string>
#include <vector>

#include "reference/machine/values/register.h"
#include "reference/reference.h"

namespace lanediff::reference {

class Wave;
struct Op;

// Numbers an IR instruction, for messages. 0 is none.
using Site = u32;

// Thrown to end a run early.
struct Stop {
  ReferenceRun::End end;
  std::string message;
  Site site = 0;
  // The other side of a race.
  Site other_site = 0;
  ReferenceRun::Fault fault = ReferenceRun::Fault::Other;
};

[[noreturn]] inline void stop_undefined(std::string message, ReferenceRun::Fault fault = {}) {
  throw Stop{.end = ReferenceRun::End::Undefined, .message = std::move(message), .fault = fault};
}

// `what` completes "the IR interpreter does not know".
[[noreturn]] inline void stop_unknown(std::string what) {
  throw Stop{ReferenceRun::End::Unknown, std::move(what)};
}

// A register of a frame. Those below 0 outlive their block, and are written only by merging.
using Slot = i32;

struct Operand {
  const Register* constant = nullptr;
  Slot slot = 0;
};

using Parts = std::vector<Operand>;

enum Flag : u32 {
  kNoUnsignedWrap = 1 << 0,
  kNoSignedWrap = 1 << 1,
  // Also disjoint, nneg and samesign: the one promise that the operation can make.
  kExact = 1 << 2,
  kNoNans = 1 << 3,
  kNoInfinities = 1 << 4,
  kNoSignedZeros = 1 << 5,
  kContracts = 1 << 6,
  kReassociates = 1 << 7,
  // arcp, afn or !fpmath.
  kRough = 1 << 8,
  kFlushesInputs = 1 << 9,
  kFlushesResult = 1 << 10,
  kVolatile = 1 << 11,
  kAtomic = 1 << 12,
  kAcquires = 1 << 13,
  kReleases = 1 << 14,
  // Its scope is no wider than the wave.
  kWithinWave = 1 << 15,
  kPointer = 1 << 16,
  // A fence that need not wait for LDS.
  kSparesLds = 1 << 17,
  // A load whose value nothing ever reads. In IR a race only makes that value undef.
  kIdle = 1 << 18,
  // Its scope is no wider than the workgroup.
  kWithinWorkgroup = 1 << 19,
  kSparesGlobal = 1 << 20,
  // A read-modify-write atomic.
  kUpdates = 1 << 21,
  // A buffer intrinsic's load or store.
  kOwnPolicy = 1 << 22,
  // A build may make a dot product of it, if its factors were halves.
  kMayBeDot = 1 << 23,
  // An update that may change nothing, which compilers turn into a load.
  kMayBecomeLoad = 1 << 24,
  // An access or a fence that is seq_cst.
  kSequential = 1 << 25,
  kSystemScope = 1 << 26,
  // A relaxed update that gives the same memory in any order of its like.
  kCommutes = 1 << 27,
  // Of an update or a call: nothing uses its result, or only the function's own result does.
  kResultIsDropped = 1 << 28,
  kResultIsReturned = 1 << 29,
  // A call that gives a work-item the same scalar each time and does nothing else, as that behind
  // threadIdx.x.
  kIsRepeatable = 1 << 30,
};

// LLVM's numbers for them.
enum class Space : u8 { Flat = 0, Global = 1, Lds = 3, Constant = 4, Private = 5, Constant32 = 6, Fat = 7 };

using Run = void (*)(Wave& wave, const Op& op);
// What an operation gives in one lane.
using Rule = Scalar (*)(const Op& op, const Scalar* in);
constexpr unsigned kMaxRuleInputs = 8;

struct Op {
  Run run = nullptr;
  Rule rule = nullptr;
  Parts inputs;
  // The first of its results.
  Slot result = 0;
  u32 flags = 0;
  u64 immediate = 0;
  // Of the result, or of what is stored; and of the first input.
  u16 width = 0;
  u16 input_width = 0;
  Format format = Format::None;
  Format input_format = Format::None;
  Space space = Space::Flat;
  u8 log_alignment = 0;
  Site site = 0;
  // For messages. The module owns it.
  const char* text = "";

  bool has(u32 flag) const { return (flags & flag) != 0; }
  u64 mask() const { return low_bits(width); }
};

struct Edge {
  struct Move {
    Slot to;
    Operand from;
  };

  u32 block = 0;
  // Of the lanes that wait in a frame, those of least rank go on first. Each of the two orders is structured.
  std::array<u32, 2> rank{};
  // The target's phis.
  std::vector<Move> moves;
};

struct Block {
  u32 first_op = 0;
  u32 steps = 0;
  // If it heads a loop, the rank of the edges that go round it, in the first order.
  u32 loop_end = 0;
};

struct Function {
  std::string name;
  // Alike for two functions of one type and calling convention.
  std::pair<const void*, unsigned> signature;
  std::vector<Op> ops;
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  // The module's number for its first block.
  u32 first_block = 0;
  // The parts of its arguments are the slots -1, -2 and so on.
  u32 kept_slots = 0;
  u32 local_slots = 0;
};

struct Variable {
  std::string name;
  u64 size = 0;
  bool is_constant = false;
  bool is_defined = true;
};

// The module, as a run sees it. Safe to share between threads.
class Program {
 public:
  virtual ~Program() = default;
  // Null if no function has that number.
  virtual const Function* function(u64 index) const = 0;
  virtual std::span<const Variable> global_variables() const = 0;
  virtual std::span<const Variable> lds_variables() const = 0;
  // Calls `put` for each scalar of a global variable's initialiser that is not zero.
  virtual void initialise(size_t variable,
                          const std::function<void(u64 offset, unsigned size, const Scalar&)>& put) const = 0;
  virtual u32 block_count() const = 0;
};

}  // namespace lanediff::reference
