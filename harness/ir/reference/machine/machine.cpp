#include "reference/machine/machine.h"

#include "reference/machine/lookahead.h"
#include "subtarget/subtarget.h"

namespace lanediff::reference {
namespace {

// Workgroups start one at a time, and more only while all that have started wait for others.
constexpr size_t kMaxResident = 1024;
// A workgroup may wait for all before it, so another order moves it no further than this.
constexpr u64 kShuffledWorkgroups = 16;
constexpr u64 kMaxMemoryTaken = u64{1} << 30;
constexpr size_t kMaxSequentialWaves = 4096;
// Below this, starting threads costs more than they save.
constexpr u64 kLeastStepsForThreads = 200'000;

// No compiler moves an access across a barrier, so only caches need an acquire fence after it.
void pass_barrier(Workgroup& group) {
  Known carried;
  for (Wave& wave : group.waves) {
    carried.join(wave.offered_at_signal ? *wave.offered_at_signal : wave.ordering.offered[kWorkgroupScope]);
    wave.offered_at_signal.reset();
  }
  for (Wave& wave : group.waves) {
    if (wave.state != Wave::State::AtBarrier) continue;
    wave.ordering.known.lax.join(carried.lax);
    wave.ordering.received[kWorkgroupScope].strict.join(carried.strict);
    wave.state = Wave::State::Running;
  }
}

ScalarType type_of(Format format) {
  return format == Format::Double  ? ScalarType::F64
         : format == Format::Float ? ScalarType::F32
         : format == Format::Half  ? ScalarType::F16
                                   : ScalarType::BF16;
}

void add_output(ReferenceRun& run, const Region& region) {
  run.buffers.emplace_back(region.data(), region.data() + region.size);
  run.sharing.bytes.push_back(region.history.sharing());
  std::vector<bool>& undefined = run.undefined.emplace_back();
  std::vector<bool>& unsettled = run.unsettled.emplace_back();
  auto& approximations = run.approximations.emplace_back();
  for (u64 offset = 0; region.has_had_doubts() && offset < region.size; ++offset) {
    if (region.doubts_at(offset) == 0) continue;
    if (const std::optional<Scalar> near = region.approximation_at(offset)) {
      approximations.push_back({offset, type_of(near->format), near->error});
      offset += width_of(near->format) / 8 - 1;
    } else if (const Doubts doubts = region.read(offset, 1).doubts; doubts != 0) {
      std::vector<bool>& flags = (doubts & kUndefined) != 0 ? undefined : unsettled;
      flags.resize(region.size);
      flags[offset] = true;
    }
  }
}

}  // namespace

Machine::Machine(const Program& its_program, const Entry& its_entry, const Launch& its_launch,
                 const ReferenceOptions& options, Order its_order, OpenSets& its_open_sets,
                 const FollowedObjects& its_followed)
    : program(its_program),
      entry(its_entry),
      launch(its_launch),
      order(its_order),
      open_sets(its_open_sets),
      followed(its_followed),
      wave_size(options.wave_size.value_or(entry.wave_size.value_or(default_wave_size(options.target)))),
      waves_per_workgroup(align_up(volume(launch.block), wave_size) / wave_size),
      has_gfx9_insts(has_feature(options.target, Feature::GFX9Insts)),
      has_gfx10_insts(has_feature(options.target, Feature::GFX10Insts)),
      has_gfx12_insts(has_feature(options.target, Feature::GFX12Insts)),
      memory(program, launch, options.memory_maker),
      argument_parts(set_up_arguments(entry, launch, memory)),
      options_(options),
      max_steps_(options.max_steps),
      max_workgroup_steps_(std::min(options.max_workgroup_steps, max_steps_)),
      step_limit_(max_workgroup_steps_),
      is_reached_(program.block_count()) {
  lds_sizes_.emplace_back("the dynamic LDS", launch.dynamic_lds);
  for (const Argument& argument : launch.arguments) {
    if (argument.kind == Argument::Kind::Local) lds_sizes_.emplace_back(argument.name, argument.lds_bytes);
  }
  lds_reached_.resize(lds_sizes_.size());
}

void Machine::reach(u32 block, const Visitors& visitors) {
  is_reached_[block] = true;
  blocks_reached_.emplace(block, visitors);
}

Follower* Machine::follower_of(const Wave& wave) {
  Following* following = options_.following;
  const bool is_followed = following != nullptr && following->followed.workgroup == wave.group->number &&
                           following->followed.wave == wave.index;
  return is_followed ? &follower_.emplace(*following) : nullptr;
}

void Machine::stop_at_limit() const {
  throw Stop{
      ReferenceRun::End::StepLimit,
      step_limit_ == max_steps_
          ? fmt::format("the IR interpreter used up its {} steps", max_steps_)
          : fmt::format("the IR interpreter used up its {} steps for a workgroup", max_workgroup_steps_)};
}

void Machine::take_memory(u64 bytes) {
  memory_taken_ += bytes;
  if (memory_taken_ > kMaxMemoryTaken) stop_unknown("how to hold so many values at once");
}

Region* Machine::lds_object(Workgroup& group, u64 cell) {
  if (const auto found = group.lds.find(cell); found != group.lds.end()) return &found->second;
  const auto add = [&](const std::string& name, u64 size) {
    if (size > kMaxCellBytes) stop_unknown(fmt::format("an object of {} bytes in LDS", size));
    return &group.lds
                .try_emplace(cell, Region::Kind::Lds, name, kLdsWindow + cell_address(cell), size, kUndef)
                .first->second;
  };
  if (cell == 0) stop_unknown("what a build puts at a fixed address in LDS");
  if (const u64 index = cell - kDynamicLdsCell; index < lds_sizes_.size())
    return add(lds_sizes_[index].first, lds_sizes_[index].second);
  if (const u64 index = cell - kFirstVariableCell; index < program.lds_variables().size())
    return add(program.lds_variables()[index].name, program.lds_variables()[index].size);
  return nullptr;
}

void Machine::note_lds_reached(const Workgroup& group, std::vector<u32>& reached) const {
  for (size_t i = 0; i < lds_sizes_.size(); ++i) {
    if (const auto found = group.lds.find(kDynamicLdsCell + i); found != group.lds.end())
      reached[i] = std::max<u32>(reached[i], found->second.reached);
  }
}

void Machine::keep_sequential_pairs(const Workgroup& group) {
  const auto place_of = [&](SequentialOrder::Place place) -> SequentialPair::Place {
    const auto& buffers = memory.buffers();
    return {static_cast<size_t>(std::ranges::find(buffers, place.region) - buffers.begin()), place.offset};
  };
  for (const Wave& wave : group.waves) {
    for (const auto& [lane, write, read, has_device_scope, updates] : wave.sequential.pairs) {
      if (sequential_.size() < kMaxSequentialWaves &&
          std::max(place_of(write), place_of(read)).buffer < memory.buffers().size())
        sequential_[{group.number, wave.index}].insert(
            {lane, place_of(write), place_of(read), has_device_scope, updates});
    }
  }
}

void Machine::start(Workgroup& group, u64 number) {
  const Dim3& grid = launch.grid;
  const u64 first = number / kShuffledWorkgroups * kShuffledWorkgroups;
  const u64 count = std::min(kShuffledWorkgroups, volume(grid) - first);
  if (order == Order::Backward) number = first + count - 1 - (number - first);
  if (order == Order::Interleaved) number = first + (number - first + count / 2) % count;
  group.number = number;
  group.id = {static_cast<u32>(number % grid[0]), static_cast<u32>(number / grid[0] % grid[1]),
              static_cast<u32>(number / grid[0] / grid[1])};
  group.lds.clear();
  offers.erase(offers.lower_bound({&group, 0}), offers.upper_bound({&group, kAllBits}));
  for (u32 index = 0; index < waves_per_workgroup; ++index) {
    if (index == group.waves.size()) group.waves.emplace_back(*this);
    group.waves[index].start(group, index, ++waves_started_);
  }
}

bool Machine::advance(Workgroup& group) {
  const auto count = [&](Wave::State state) { return std::ranges::count(group.waves, state, &Wave::state); };
  const size_t size = group.waves.size();
  group.has_progressed = false;
  while (true) {
    for (size_t i = 0; i < size; ++i) {
      Wave& wave = group.waves[order == Order::Backward ? size - 1 - i : i];
      if (wave.state == Wave::State::Yielded) wave.state = Wave::State::Running;
      wave.run();
    }
    if (count(Wave::State::Yielded) != 0) return false;
    if (count(Wave::State::AtBarrier) == 0) return true;
    pass_barrier(group);
  }
}

void Machine::retire(const Workgroup& group) {
  ++workgroups_ended_;
  step_limit_ = steps_ + std::min(max_workgroup_steps_, max_steps_ - steps_);
  note_lds_reached(group, lds_reached_);
  keep_sequential_pairs(group);
}

bool Machine::keeps_to_itself() const {
  return !has_global_atomics && !memory.is_made_up() &&
         (offers.empty() || offers.begin()->first.first != nullptr);
}

bool Machine::run_apart(u64 first, u64 end, const std::atomic<bool>& is_over) {
  Workgroup group;
  waves_started_ = first * waves_per_workgroup;
  for (u64 number = first; number < end; ++number) {
    start(group, number);
    while (!advance(group)) {
      if (!group.has_progressed || is_over) return false;
    }
    retire(group);
    if (is_over || !keeps_to_itself()) return false;
  }
  return true;
}

bool Machine::take_over(const Machine& later) {
  if (later.steps_ > max_steps_ - steps_ || !memory.take_over(later.memory)) return false;
  steps_ += later.steps_;
  step_limit_ = steps_ + std::min(max_workgroup_steps_, max_steps_ - steps_);
  waves_started_ = later.waves_started_;
  workgroups_ended_ += later.workgroups_ended_;
  for (const auto& [block, visitors] : later.blocks_reached_) reach(block, visitors);
  for (size_t i = 0; i < lds_reached_.size(); ++i)
    lds_reached_[i] = std::max(lds_reached_[i], later.lds_reached_[i]);
  for (bool Machine::* fact : {&Machine::has_stored, &Machine::is_contended, &Machine::may_depend_on_order,
                               &Machine::has_bare_barrier, &Machine::has_bare_flag, &Machine::has_agent_scope,
                               &Machine::has_system_scope})
    this->*fact |= later.*fact;
  if (!open_choice) open_choice = later.open_choice;
  stack = {std::max(stack.bytes, later.stack.bytes), std::max(stack.objects, later.stack.objects),
           std::max(stack.calls, later.stack.calls), std::max(stack.values, later.stack.values)};
  open_sets.evidence.parted.merge(later.open_sets.evidence.parted);
  open_sets.evidence.pinned.merge(later.open_sets.evidence.pinned);
  return true;
}

void Machine::run(u64 stride) {
  std::optional<Lookahead> lookahead;
  const size_t least_resident = order == Order::Interleaved ? 3 : 1;
  std::vector<std::unique_ptr<Workgroup>> spare;
  bool has_progressed = true;
  for (u64 started = 0; started < volume(launch.grid) || !resident_.empty();) {
    const size_t wanted = has_progressed ? least_resident : std::min(resident_.size() + 1, kMaxResident);
    while (resident_.size() < wanted && started < volume(launch.grid)) {
      if (spare.empty()) spare.push_back(std::make_unique<Workgroup>());
      resident_.push_back(std::move(spare.back()));
      spare.pop_back();
      started += (volume(launch.grid) - started - 1) % stride;
      start(*resident_.back(), started++);
    }
    has_progressed = false;
    for (size_t i = 0; i < resident_.size();) {
      const bool has_ended = advance(*resident_[i]);
      has_progressed |= has_ended || resident_[i]->has_progressed;
      if (has_ended) {
        retire(*resident_[i]);
        spare.push_back(std::move(resident_[i]));
        resident_.erase(resident_.begin() + static_cast<i64>(i));
      } else {
        ++i;
      }
    }
    if (!resident_.empty() || options_.threads == 1 || stride != 1 || order != Order::Forward) continue;
    // The first workgroup foretells whether threads are of any use.
    const u64 grid = volume(launch.grid);
    if (started == 1 && steps_ >= kLeastStepsForThreads / grid && steps_ <= max_steps_ / grid &&
        keeps_to_itself() && !open_sets.may_have_any())
      lookahead.emplace(*this, options_, started);
    if (lookahead) started = lookahead->catch_up(*this, started);
  }
  if (stride != 1) throw Stop{ReferenceRun::End::StepLimit};
}

void Machine::report_sample(ReferenceRun& run) const {
  if (resident_.size() > 1 || is_contended || open_choice || has_global_atomics || open_sets.may_have_any())
    return;
  run.sampled_workgroups = workgroups_ended_;
  const u32 last_wave = waves_started_ - resident_.size() * waves_per_workgroup;
  for (size_t i = 0; const Region* buffer : memory.buffers()) {
    std::vector<bool>& unsettled = run.unsettled[i++];
    unsettled.resize(buffer->size);
    for (u64 at = 0; at < buffer->size; ++at) {
      if (const u32 wave = buffer->history.last_storer(at); wave == 0 || wave > last_wave)
        unsettled[at] = true;
    }
  }
}

void Machine::report(ReferenceRun& run) const {
  for (const Region* buffer : memory.buffers()) add_output(run, *buffer);
  for (size_t i = 0; i < launch.buffers.size(); ++i)
    memory.move_variable_pointers(launch, Towards::StandIn, run.buffers[i],
                                  launch.buffers[i].pointer_offsets);
  if (run.end == ReferenceRun::End::StepLimit) report_sample(run);
  run.sharing.sequential = sequential_;
  // Machine code does not show which of a work-item's accesses to a place is the atomic.
  const auto is_clear = [&](SequentialPair::Place place) {
    return memory.buffers()[place.buffer]->history.has_only_atomics(place.offset);
  };
  for (auto& [wave, pairs] : run.sharing.sequential)
    std::erase_if(pairs,
                  [&](const SequentialPair& pair) { return !is_clear(pair.write) || !is_clear(pair.read); });
  run.has_stored = has_stored;
  run.is_contended = is_contended;
  run.may_depend_on_order = may_depend_on_order;
  run.has_bare_barrier = has_bare_barrier;
  run.has_bare_flag = has_bare_flag;
  run.has_agent_scope = has_agent_scope;
  run.has_system_scope = has_system_scope;
  run.steps = steps_;
  run.stack = stack;
  for (const auto& [block, visitors] : blocks_reached_) {
    run.blocks_reached.push_back(block);
    run.first_visitors.push_back(visitors);
  }
  run.lds_reached = lds_reached_;
  for (const auto& group : resident_) note_lds_reached(*group, run.lds_reached);
}

}  // namespace lanediff::reference
