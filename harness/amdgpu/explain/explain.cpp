#include "explain/explain.h"

#include <fmt/core.h>

#include "explain/location.h"

namespace lanediff {
namespace {

struct WrongElements {
  u64 address;
  unsigned element_size;
  const std::vector<bool>& is_wrong;

  // The first wrong element among the bytes from `first` on.
  std::optional<u64> first_within(u64 first, unsigned bytes) const {
    for (unsigned i = 0; i < bytes; ++i) {
      const u64 element = (first + i - address) / element_size;
      if (element < is_wrong.size() && is_wrong[element]) return element;
    }
    return std::nullopt;
  }
};

struct Store {
  u64 element = ~u64{0};
  Site site;
  unsigned lane = 0;
  u64 lanes = 0;
  RegisterRange data;
};

// The last store of the first wrong element that has one, and the same for lanes that are off.
struct Stores {
  Store made;
  Store skipped;
};

class StoreFinder final : public Observer {
 public:
  StoreFinder(const WrongElements& wrong, Stores& stores) : wrong_(wrong), stores_(stores) {}

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    if (access.space != Access::Space::Global || !access.writes()) return;
    consider(stores_.made, access.lanes, wave.site(instruction), access);
    // Only these work out an address for a lane that is off.
    if (instruction.format == Format::Global || instruction.format == Format::Flat) {
      consider(stores_.skipped, wave.registers.all_lanes & ~wave.registers.exec(), wave.site(instruction),
               access);
    }
  }

 private:
  void consider(Store& best, u64 lanes, const Site& site, const Access& access) const {
    u64 wrong_lanes = 0;
    bool is_best = false;
    for (const unsigned lane : LanesOf(lanes)) {
      const std::optional<u64> element = wrong_.first_within(access.addresses[lane], access.bytes);
      if (!element) continue;
      wrong_lanes |= lane_bit(lane);
      if (*element > best.element) continue;
      const u64 start = std::max(wrong_.address + *element * wrong_.element_size, access.addresses[lane]);
      const auto dword = static_cast<unsigned>(start - access.addresses[lane]) / 4;
      const unsigned dwords = std::min((wrong_.element_size + 3) / 4, access.data.count - dword);
      best = {
          *element, site, lane, 0, {static_cast<Reg>(access.data.first + dword), static_cast<u16>(dwords)}};
      is_best = true;
    }
    if (is_best) best.lanes = wrong_lanes;
  }

  const WrongElements& wrong_;
  Stores& stores_;
};

// All lanes of one wave that store to a wrong element, at any time.
class LaneCollector final : public Observer {
 public:
  LaneCollector(const WrongElements& wrong, Store& store) : wrong_(wrong), store_(store) {}

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    const bool is_the_wave = wave.workgroup == store_.site.workgroup && wave.index == store_.site.wave;
    if (!is_the_wave || access.space != Access::Space::Global || !access.writes()) return;
    for (const unsigned lane : LanesOf(access.lanes)) {
      if (!wrong_.first_within(access.addresses[lane], access.bytes)) continue;
      store_.lanes |= instruction.format == Format::Smem ? wave.registers.exec() : lane_bit(lane);
    }
  }

 private:
  const WrongElements& wrong_;
  Store& store_;
};

std::vector<RegisterRange> address_registers(const Instruction& instruction) {
  if (!is_memory(instruction.format)) return instruction.reads;
  std::vector<RegisterRange> ranges;
  for (const MemorySource source : {kAddress, kScalarBase, kScalarOffset})
    ranges.push_back(instruction.sources[source].registers());
  return ranges;
}

void watch(const Dispatch& dispatch, RunOptions options, MakeObservers make_observers) {
  options.make_observers = std::move(make_observers);
  run_on_emulator(dispatch, options);
}

Story story_of(const Dispatch& dispatch, const RunOptions& options, const Site& site, u64 lanes,
               unsigned lane, Chain chain) {
  const std::vector<std::string> values = probe_registers(dispatch, options, site, chain.probes);
  for (size_t i = 0; i < values.size(); ++i) chain.steps[i].value = values[i];
  return {lanes, describe_lane(dispatch, site, lane), std::move(chain), place_of(site, lane)};
}

}  // namespace

std::optional<StoreStory> explain_elements(const Dispatch& dispatch, const RunOptions& options, size_t buffer,
                                           const std::vector<bool>& is_wrong) {
  const WrongElements wrong{dispatch.buffer_addresses[buffer], size_of(dispatch.launch.buffers[buffer].type),
                            is_wrong};
  Stores stores;
  watch(dispatch, options, one_observer<StoreFinder>(wrong, stores));
  const bool was_stored = stores.made.site.instruction != nullptr;
  Store& store = was_stored ? stores.made : stores.skipped;
  if (store.site.instruction == nullptr) return std::nullopt;
  if (was_stored) watch(dispatch, options, one_observer<LaneCollector>(wrong, store));

  const History history = record_history(dispatch, options, store.site);
  const RegisterRange exec_half{static_cast<Reg>(kExec + store.lane / 32), 1};
  Chain chain = follow_last_writers(dispatch, history, {was_stored ? store.data : exec_half}, store.lane);
  if (was_stored && !chain.reaches_unwritten) {
    // The right value may have gone to a place that junk chose.
    Chain of_address =
        follow_last_writers(dispatch, history, address_registers(*store.site.instruction), store.lane);
    if (of_address.reaches_unwritten) chain = std::move(of_address);
  }
  chain.steps.front().role = was_stored ? "stored" : "skipped";
  if (!was_stored) chain.steps.front().remark = fmt::format("lane {} is off", store.lane);
  return StoreStory{story_of(dispatch, options, store.site, store.lanes, store.lane, std::move(chain)),
                    store.element, was_stored};
}

Story explain_fault(const Dispatch& dispatch, const RunOptions& options, const Stop& stop) {
  const Instruction* instruction = stop.site.instruction;
  if (instruction == nullptr) return {};
  const History history = record_history(dispatch, options, stop.site);
  // A register out of range stops the wave before its block has run.
  if (history.moments.empty() || &history.moments.back().block->last() != instruction) {
    return {.chain = {{{"faults", locate(dispatch, *instruction)}}}, .place = place_of(stop.site, 0)};
  }
  const u64 exec = history.moments.back().exec;
  const u64 lanes =
      is_memory(instruction->format) && instruction->format != Format::Smem ? stop.fault.lanes : exec;
  const unsigned lane = lanes == 0 ? 0 : std::countr_zero(lanes);
  Chain chain = follow_last_writers(dispatch, history, address_registers(*instruction), lane);
  chain.steps.front().role = "faults";
  return story_of(dispatch, options, stop.site, lanes, lane, std::move(chain));
}

}  // namespace lanediff
