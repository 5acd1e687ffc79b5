#include "explain/history.h"

#include <algorithm>

namespace lanediff {
namespace {

constexpr size_t kMaxMoments = 100'000;

// Ends the run early: nothing after the site matters.
struct Recorded {};

class Recorder final : public Observer {
 public:
  Recorder(const Dispatch& dispatch, const Site& site, History& history)
      : site_(site), history_(history), is_lds_written_(align_up(dispatch.lds_bytes, kLoadPadding)) {}

  void wave_started(const Wave& wave, std::span<const PresetRegister> preset) override {
    if (is_watched(wave)) history_.preset.assign(preset.begin(), preset.end());
  }

  void block_ran(const Wave& wave, const DecodedBlock& block) override {
    if (!is_watched(wave)) return;
    if (wave.registers.clock > site_.clock) throw Recorded{};
    Moment& moment = history_.moments.emplace_back(
        Moment{.block = &block, .exec = wave.registers.exec(), .clock = wave.registers.clock});
    if (const Instruction& last = block.last(); last.opcode != nullptr) {
      moment.lanes_used = last.lanes_used(wave.registers);
      moment.lanes_written = last.lanes_written(wave.registers);
      moment.routing = lane_routing(wave.registers, last);
    }
    if (history_.moments.size() > kMaxMoments) {
      history_.moments.pop_front();
      history_.is_complete = false;
    }
  }

  void accessing(const Wave& wave, const Instruction&, const Access& access) override {
    if (wave.workgroup != site_.workgroup) return;
    RecordedAccess recorded{access.space, access.kind, access.lanes,        {}, access.bytes,
                            access.data,  0,           access.reads_padding};
    for (const unsigned lane : LanesOf(access.lanes)) {
      recorded.addresses[lane] = access.addresses[lane];
      if (access.space != Access::Space::Lds) continue;
      const std::span bytes = std::span(is_lds_written_).subspan(access.addresses[lane], access.bytes);
      if (access.reads() && std::ranges::count(bytes, 0) != 0) recorded.unwritten_lanes |= lane_bit(lane);
      if (access.writes()) std::ranges::fill(bytes, 1);
    }
    if (is_watched(wave)) history_.moments.back().accesses.push_back(recorded);
  }

 private:
  bool is_watched(const Wave& wave) const {
    return wave.workgroup == site_.workgroup && wave.index == site_.wave;
  }

  const Site& site_;
  History& history_;
  std::vector<u8> is_lds_written_;
};

}  // namespace

History record_history(const Dispatch& dispatch, RunOptions options, const Site& site) {
  History history;
  options.make_observers = one_observer<Recorder>(dispatch, site, history);
  try {
    run_on_emulator(dispatch, options);
  } catch (const Recorded&) {
    return history;
  }
  return history;
}

}  // namespace lanediff
