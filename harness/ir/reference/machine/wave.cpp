#include "reference/machine/wave.h"

#include <utility>

#include "reference/machine/follower.h"
#include "reference/machine/machine.h"

namespace lanediff::reference {
namespace {

constexpr size_t kMaxCallDepth = 1024;
constexpr u64 kHashFactor = 0x9e3779b97f4a7c15;

std::string id_text(const Dim3& id, const Dim3& size) {
  return size[1] == 1 && size[2] == 1 ? std::to_string(id[0])
                                      : fmt::format("({}, {}, {})", id[0], id[1], id[2]);
}

}  // namespace

Wave::Wave(Machine& owner) : machine(owner), loops(owner.open_sets.evidence) {}

void Wave::start(Workgroup& its_group, u32 its_index, u32 unique_number) {
  // A wave keeps its place when its room goes to another workgroup.
  const bool is_new = std::exchange(group, &its_group) == nullptr;
  index = its_index;
  for (unsigned lane = 0; is_new && lane < kMaxLanes; ++lane) {
    for (unsigned axis = 0; const u32 id : item_id(lane)) {
      item_ids_[axis].start();
      item_ids_[axis++].set(lane, {id});
    }
  }
  state = State::Running;
  ordering = {.wave = unique_number, .first_wave = unique_number - index};
  sequential = {};
  has_unreleased_lds = false;
  offered_at_signal.reset();
  polls_ = {};
  for (auto& [call, answer] : answers_) answer.held = 0;
  depth_ = objects_in_use_ = missed_barrier_ = 0;
  alive_ =
      low_bits(std::min<u64>(machine.wave_size, volume(machine.launch.block) - index * machine.wave_size));
  push(*machine.entry.function);
  Slot slot = 0;
  for (const Scalar& part : machine.argument_parts) registers_[--slot].fill(part, alive_);
  follower_ = machine.follower_of(*this);
  if (follower_ != nullptr) follower_->start(*this);
  enter(0, alive_);
}

void Wave::run() {
  const Op* op = nullptr;
  try {
    while (follower_ != nullptr && state == State::Running) follower_->step(*this, *(op = next_++));
    while (state == State::Running) {
      op = next_++;
      op->run(*this, *op);
    }
  } catch (Stop& stop) {
    if (stop.site == 0 && op != nullptr) stop.site = op->site;
    throw;
  }
}

inline void Wave::move(Register& to, const Register& from, LaneMask lanes) {
  to.merge(from, lanes);
  if (follower_ != nullptr) [[unlikely]]
    follower_->moved(to, from, lanes);
}

u32 Wave::block_behind(u64 edge) const {
  return frame_->function->first_block + frame_->function->edges[edge].block;
}

bool Wave::drops_result_of(const Op& op) const {
  const Op* maker = &op;
  for (size_t depth = depth_; depth > 1 && maker->has(kResultIsReturned); --depth)
    maker = frames_[depth - 2].call;
  return maker->has(kResultIsDropped);
}

Dim3 Wave::item_id(unsigned lane) const {
  const Dim3& block = machine.launch.block;
  const u32 linear = index * machine.wave_size + lane;
  return {linear % block[0], linear / block[0] % block[1], linear / block[0] / block[1]};
}

std::string Wave::name_of_lane(unsigned lane) const {
  return fmt::format("work-item {} of workgroup {}", id_text(item_id(lane), machine.launch.block),
                     id_text(group->id, machine.launch.grid));
}

Wave::Frame& Wave::push(const Function& function) {
  if (depth_ == kMaxCallDepth) stop_unknown(fmt::format("calls more than {} deep", kMaxCallDepth));
  if (depth_ == frames_.size()) frames_.emplace_back();
  if (depth_ != 0) {
    machine.stack.calls = std::max<u64>(machine.stack.calls, depth_);
    machine.stack.values = std::max<u64>(machine.stack.values, function.kept_slots + function.local_slots);
  }
  Frame& frame = frames_[depth_++];
  frame.function = &function;
  frame.waiting.clear();
  frame.first_object = objects_in_use_;
  if (const size_t slots = function.kept_slots + function.local_slots; slots > frame.storage.size()) {
    machine.take_memory((slots - frame.storage.size()) * sizeof(Register));
    frame.storage = std::vector<Register>(slots);
  }
  for (u32 slot = 0; slot < function.kept_slots; ++slot) frame.storage[slot].held = 0;
  frame_ = &frame;
  registers_ = frame.registers();
  return frame;
}

void Wave::enter(u32 block, LaneMask lanes) {
  const Function& function = *frame_->function;
  active = lanes;
  next_ = &function.ops[function.blocks[block].first_op];
  machine.count(function.first_block + block, function.blocks[block].steps, *this);
  if (follower_ != nullptr) [[unlikely]]
    follower_->entered(function.first_block + block, lanes);
}

void Wave::send(u64 edge_index, LaneMask lanes) {
  if (lanes == 0) return;
  const Edge& edge = frame_->function->edges[edge_index];
  for (const auto& [to, from] : edge.moves) move(registers_[to], (*this)[from], lanes);
  const u32 rank = edge.rank[machine.order == Order::Forward ? 0 : 1];
  std::vector<Waiting>& waiting = frame_->waiting;
  auto place = waiting.end();
  for (; place != waiting.begin() && place[-1].rank <= rank; --place) {
    if (place[-1].rank == rank && place[-1].block == edge.block) {
      place[-1].lanes |= lanes;
      return;
    }
  }
  if (place == waiting.end()) return waiting.push_back({rank, edge.block, lanes});
  waiting.insert(place, {rank, edge.block, lanes});
}

void Wave::jump(u64 edge_index) {
  if (!frame_->waiting.empty()) {
    send(edge_index, active);
    return go_on();
  }
  const Edge& edge = frame_->function->edges[edge_index];
  for (const auto& [to, from] : edge.moves) move(registers_[to], (*this)[from], active);
  if (machine.order == Order::Forward)
    loops.enter(depth_, edge.rank[0], frame_->function->blocks[edge.block], active);
  enter(edge.block, active);
}

void Wave::go_on() {
  if (!frame_->waiting.empty()) {
    const Waiting first = frame_->waiting.back();
    frame_->waiting.pop_back();
    if (machine.order == Order::Forward)
      loops.enter(depth_, first.rank, frame_->function->blocks[first.block], first.lanes);
    return enter(first.block, first.lanes);
  }
  loops.leave_frame(depth_);
  objects_in_use_ = frame_->first_object;
  if (--depth_ == 0) {
    state = State::Ended;
    return;
  }
  frame_ = &frames_[depth_ - 1];
  registers_ = frame_->registers();
  if (frame_->uncalled != 0) return call_next();
  active = frame_->callers & alive_;
  next_ = frame_->call + 1;
  if (active == 0) go_on();
}

void Wave::call(const Op& op) {
  const Register& callee = (*this)[op.inputs[0]];
  if (((callee.poisoned | callee.blank) & active) != 0) stop_undefined("a call through an undefined pointer");
  if ((callee.doubtful & active) != 0)
    machine.note_open_choice("a call through a pointer that is not settled", op.site);
  if (const auto known = op.has(kIsRepeatable) ? answers_.find(&op) : answers_.end();
      known != answers_.end() && (active & ~known->second.held) == 0) {
    result(op).held = 0;
    return result(op).merge(known->second, active);
  }
  frame_->call = &op;
  frame_->callers = frame_->uncalled = active;
  for (unsigned part = 0; part < op.width; ++part) result(op, part).held = 0;
  call_next();
}

void Wave::call_next() {
  Frame& caller = *frame_;
  const Op& op = *caller.call;
  const Register& callee = (*this)[op.inputs[0]];
  const u64 address = callee.value(first_lane(caller.uncalled));
  LaneMask lanes = caller.uncalled;
  for (const unsigned lane : Each{callee.is_uniform ? 0 : lanes}) {
    if (callee.values[lane] != address) lanes &= ~mask_of(lane);
  }
  caller.uncalled &= ~lanes;
  const Function* function = address % 256 == 0 ? machine.program.function(function_at(address)) : nullptr;
  if (function == nullptr) stop_undefined("a call through a pointer that leads to no function");
  if (function->ops.empty()) stop_unknown(fmt::format("the external function `{}`", function->name));
  if (function->signature != std::pair{std::bit_cast<const void*>(op.immediate), unsigned{op.input_width}})
    stop_undefined(fmt::format("a call of `{}` with another type or calling convention", function->name));
  const Register* from = registers_;
  push(*function).calls = (caller.calls + op.site) * kHashFactor;
  for (Slot i = 1; i < std::ssize(op.inputs); ++i) {
    const Operand& input = op.inputs[i];
    move(registers_[-i], input.constant != nullptr ? *input.constant : from[input.slot], lanes);
  }
  enter(0, lanes);
}

void Wave::leave(const Op& op) {
  if (depth_ == 1) return end_active_lanes();
  Frame& caller = frames_[depth_ - 2];
  Register* results = caller.registers() + caller.call->result;
  if (caller.call->has(kIsRepeatable)) answers_[caller.call].merge((*this)[op.inputs[0]], active);
  for (const Operand& part : op.inputs) move(*results++, (*this)[part], active);
  go_on();
}

void Wave::end_active_lanes() {
  alive_ &= ~active;
  go_on();
}

// Lanes that are off on their way to the kernel's end do no harm: hardware counts waves.
void Wave::arrive_at_barrier() {
  if (const LaneMask late = active & missed_barrier_; late != 0) {
    stop_undefined(
        fmt::format("barrier divergence: {} comes to a barrier after it missed one that its wave passed",
                    name_of_lane(first_lane(late))),
        ReferenceRun::Fault::Barrier);
  }
  missed_barrier_ |= alive_ & ~active;
  machine.has_bare_barrier |= has_unreleased_lds && !offered_at_signal;
  state = State::AtBarrier;
}

void Wave::signal_barrier() {
  if (offered_at_signal) stop_unknown("two signals of a barrier with no wait between");
  machine.has_bare_barrier |= has_unreleased_lds;
  offered_at_signal = ordering.offered[kWorkgroupScope];
}

void Wave::polled(const Op& op, u64 digest) {
  digest = digest * 31 + op.site;
  const bool is_repeated = std::exchange(polls_[op.site % polls_.size()], digest) == digest;
  if (is_repeated || machine.order == Order::Interleaved) state = State::Yielded;
  if (!is_repeated) group->has_progressed = true;
}

u64 Wave::allocate(const char* name, u64 size) {
  if (size > kMaxCellBytes || objects_in_use_ + 1 == kCells) stop_unknown("a stack as large as this");
  const u64 address = cell_address(++objects_in_use_);
  if (objects_in_use_ > objects_.size())
    objects_.emplace_back(Region::Kind::Private, "", kPrivateWindow + address, 0);
  Region& object = objects_[objects_in_use_ - 1];
  if (size > object.reached) {
    machine.take_memory((size - object.reached) * kMaxLanes * 2);
    object.reached = size;
  }
  object_ends_.resize(objects_in_use_);
  object_ends_.push_back(object_ends_.back() + size);
  machine.stack.bytes = std::max(machine.stack.bytes, object_ends_.back());
  machine.stack.objects = std::max(machine.stack.objects, objects_in_use_);
  object.name = name;
  object.renew(size);
  return address;
}

}  // namespace lanediff::reference
