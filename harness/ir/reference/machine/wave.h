#pragma once

#include <deque>

#include "reference/machine/loop_watch.h"
#include "reference/machine/memory.h"
#include "reference/machine/sequential_order.h"

namespace lanediff::reference {

class Follower;
class Machine;
struct Workgroup;

// Work-items that run together. Lanes that part at a branch wait in their frame, and meet again at the first
// block that they share; those that go round a loop wait for the rest of its body.
class Wave {
 public:
  enum class State : u8 { Running, Yielded, AtBarrier, Ended };

  explicit Wave(Machine& owner);

  // `index` counts the waves of its workgroup.
  void start(Workgroup& its_group, u32 its_index, u32 unique_number);
  // Until its state changes.
  void run();

  const Register& operator[](const Operand& operand) const {
    return operand.constant != nullptr ? *operand.constant : registers_[operand.slot];
  }
  Register& result(const Op& op, unsigned part = 0) {
    return registers_[op.result + static_cast<Slot>(part)];
  }
  Dim3 item_id(unsigned lane) const;
  const Register& item_ids(unsigned axis) const { return item_ids_[axis]; }
  // Such as "work-item 5 of workgroup 0".
  std::string name_of_lane(unsigned lane) const;

  // A branch sends each of its lanes along one of its edges, and then goes on.
  void send(u64 edge, LaneMask lanes);
  void go_on();
  // Both, for all lanes.
  void jump(u64 edge);
  // The first input of `op` is the callee, and the rest are the parts of its arguments.
  void call(const Op& op);
  // Its inputs are the parts of the value.
  void leave(const Op& op);
  void end_active_lanes();
  // Where one of the current function's edges leads, by the module's numbers.
  u32 block_behind(u64 edge) const;
  // The next operation, which is then skipped.
  const Op& take_next() { return *next_++; }
  // A hash of the calls that it is in.
  u64 calls() const { return frame_->calls; }
  bool drops_result_of(const Op& op) const;
  bool is_whole() const { return active == alive_; }
  void arrive_at_barrier();
  // The first half of a split barrier, whose wait is an arrival. The others hear only of what came before it.
  void signal_barrier();
  std::optional<Known> offered_at_signal;
  // Tells of a volatile or atomic load. A wave that keeps seeing the same lets the others run.
  void polled(const Op& op, u64 digest);

  // An object of the current frame. Returns its private address.
  u64 allocate(const char* name, u64 size);
  Region* private_object(u64 cell) { return cell - 1 < objects_in_use_ ? &objects_[cell - 1] : nullptr; }
  u64 objects_in_use() const { return objects_in_use_; }
  void free_objects_from(u64 count) { objects_in_use_ = std::min(objects_in_use_, count); }

  Machine& machine;
  Workgroup* group = nullptr;
  u32 index = 0;
  State state = State::Ended;
  LaneMask active = 0;
  // The lanes that were on before whole-wave code began, and none outside it.
  LaneMask parked = 0;
  Ordering ordering;
  SequentialOrder sequential;
  LoopWatch loops;

  bool has_unreleased_lds = false;

 private:
  struct Waiting {
    u32 rank;
    u32 block;
    LaneMask lanes;
  };

  struct Frame {
    const Function* function = nullptr;
    std::vector<Register> storage;
    // By falling rank.
    std::vector<Waiting> waiting;
    u64 first_object = 0;
    u64 calls = 0;
    // The call that it is in: the lanes that came to it, and those whose callee has yet to run.
    const Op* call = nullptr;
    LaneMask callers = 0;
    LaneMask uncalled = 0;

    Register* registers() { return storage.data() + function->kept_slots; }
  };

  Frame& push(const Function& function);
  void enter(u32 block, LaneMask lanes);
  void call_next();
  void move(Register& to, const Register& from, LaneMask lanes);

  std::array<Register, 3> item_ids_;
  // What each repeatable call has given.
  std::unordered_map<const Op*, Register> answers_;
  std::deque<Frame> frames_;
  size_t depth_ = 0;
  Frame* frame_ = nullptr;
  Register* registers_ = nullptr;
  const Op* next_ = nullptr;
  Follower* follower_ = nullptr;
  // The lanes that have not ended, and of those the ones that were off at a barrier.
  LaneMask alive_ = 0;
  LaneMask missed_barrier_ = 0;
  std::deque<Region> objects_;
  // Where each would end, were they side by side.
  std::vector<u64> object_ends_{0};
  u64 objects_in_use_ = 0;
  std::array<u64, 8> polls_{};
};

}  // namespace lanediff::reference
