#include "emulator/workgroup.h"

#include <algorithm>
#include <utility>

#include "emulator/wave_setup.h"
#include "support/error.h"

namespace lanediff {
namespace {

// A wave runs this long before the next has its turn, so that waves which spin on each other make progress.
constexpr u64 kWaveSlice = 1 << 14;
constexpr u64 kPollsThatMeanWaiting = 1000;

template <class T>
void append(Bytes& state, const T* values, size_t count = 1) {
  const auto* first = reinterpret_cast<const u8*>(values);
  state.insert(state.end(), first, first + count * sizeof(T));
}

}  // namespace

Workgroup::Workgroup(const Dispatch& dispatch, GlobalMemory& global, const RunOptions& options)
    : dispatch_(dispatch),
      global_(global),
      disturbance_(options.disturbance),
      observers_(options.make_observers ? options.make_observers() : Observers{}),
      port_(dispatch, global, options, observers_),
      interpreter_(port_, barrier_, observers_) {
  const unsigned count = dispatch.waves_per_workgroup;
  for (unsigned i = 0; i < count; ++i) {
    waves_.emplace_back(disturbance_.wave_order == WaveOrder::Reverse ? count - 1 - i : i, dispatch.wave_size,
                        dispatch.scratch_bytes);
  }
  running_ = &waves_.front();
}

void Workgroup::start(u64 id) {
  id_ = id;
  steps_ = 0;
  patience_ = 1;
  repetition_ = {};
  loads_when_last_stuck_.reset();
}

void Workgroup::set_up_waves() {
  port_.reset_lds(id_);
  for (const auto& observer : observers_) observer->workgroup_started();
  for (Wave& wave : waves_) {
    wave.workgroup = id_;
    const std::vector<PresetRegister> preset = set_up_wave(wave, dispatch_, disturbance_.junk);
    for (const auto& observer : observers_) observer->wave_started(wave, preset);
  }
}

// Gives each wave a slice. Returns false once all have ended.
bool Workgroup::run_round(u64 steps) {
  for (Wave& wave : waves_) {
    if (wave.state != Wave::State::Ready) continue;
    running_ = &wave;
    const u64 before = wave.registers.clock;
    interpreter_.run(wave, steps);
    steps_ += wave.registers.clock - before;
  }
  if (barrier_.release()) {
    for (const auto& observer : observers_) observer->barrier_released();
  }
  if (std::ranges::count(waves_, Wave::State::Ready, &Wave::state) != 0) return true;
  if (std::ranges::count(waves_, Wave::State::AtBarrier, &Wave::state) != 0) throw Deadlock{};
  return false;
}

Workgroup::Turn::Kind Workgroup::run_rounds(u64 steps, Turn& turn) {
  const u64 deadline = steps_ + steps;
  const u64 polls_before = port_.activity().polls;
  const RepetitionDetector::State state{[&] { return scalar_state(); }, [&] { return vector_state(); },
                                        [&] { return global_.hash_of_writable_bytes(); }};
  u64 futile_rounds = 0;
  while (steps_ < deadline) {
    const u64 next_probe = std::min(steps_ + kWaveSlice, deadline);
    while (steps_ < next_probe) {
      const u64 all_spin =
          port_.activity().spins + std::ranges::count(waves_, Wave::State::Ready, &Wave::state);
      if (!run_round(std::min(kWaveSlice, steps))) return Turn::Kind::Stopped;
      futile_rounds = port_.activity().spins == all_spin ? futile_rounds + 1 : 0;
      if (futile_rounds <= patience_) continue;
      // Each wait is longer, until a turn is long enough to show whether it ever ends.
      patience_ *= 2;
      turn.stop = stop_here(Stop::Kind::StepLimit, {});
      return Turn::Kind::Polling;
    }
    if (const std::optional<size_t> memory_hash = repetition_.repeats(state)) {
      turn.stop = stop_here(Stop::Kind::Repeating,
                            "the workgroup is back in a state that it was in before, so it never ends");
      turn.memory_hash = *memory_hash;
      // The next turn must show a whole cycle again, whatever the others have stored by then.
      repetition_ = {};
      patience_ = ~u64{0};
      const u64 loads = port_.activity().global_loads;
      return std::exchange(loads_when_last_stuck_, loads) == loads ? Turn::Kind::Stopped : Turn::Kind::Stuck;
    }
  }
  turn.stop = stop_here(Stop::Kind::StepLimit, {});
  return port_.activity().polls - polls_before >= kPollsThatMeanWaiting ? Turn::Kind::Polling
                                                                        : Turn::Kind::Busy;
}

Workgroup::Turn Workgroup::run(u64 steps) {
  const u64 before = steps_;
  Turn turn{.kind = Turn::Kind::Stopped};
  try {
    if (steps_ == 0) set_up_waves();
    turn.kind = run_rounds(steps, turn);
  } catch (const OutOfBounds& fault) {
    turn.stop = stop_here(Stop::Kind::OutOfBounds, fault.message);
    turn.stop.fault = fault;
  } catch (const Deadlock&) {
    turn.stop = stop_here(Stop::Kind::Repeating,
                          "a wave waits at a barrier that it has not signalled, so the workgroup never ends");
  } catch (const Trap&) {
    const std::string& name = interpreter_.current()->opcode->name;
    turn.stop = stop_here(Stop::Kind::Trapped,
                          name == "s_trap" ? "the kernel traps, as a failed assert or an abort does"
                                           : "the kernel runs into `" + name + "`, an illegal instruction");
  } catch (const Unsupported& obstacle) {
    turn.stop = stop_here(Stop::Kind::Unsupported, obstacle.what());
  }
  turn.steps = steps_ - before;
  return turn;
}

Stop Workgroup::stop_here(Stop::Kind kind, std::string message) const {
  return {
      kind, std::move(message), {id_, running_->index, running_->registers.clock, interpreter_.current()}};
}

bool Workgroup::has_read_environment() const {
  return std::ranges::any_of(waves_, [](const Wave& wave) { return wave.registers.has_read_environment; });
}

Bytes Workgroup::scalar_state() const {
  Bytes state;
  for (const Wave& wave : waves_) {
    append(state, &wave.block->id);
    append(state, &wave.state);
    state.push_back(wave.has_signalled | wave.is_barrier_complete << 1);
    append(state, &wave.registers.mode);
    append(state, &wave.registers.last_clock_read);
    append(state, &wave.registers.scalars);
  }
  return state;
}

Bytes Workgroup::vector_state() const {
  Bytes state = port_.lds();
  for (const Wave& wave : waves_) {
    append(state, &wave.registers.vector(kVgpr0), dispatch_.vgprs);
    append(state, &wave.registers.vector(kAgpr0), dispatch_.agprs);
    wave.scratch.append_to(state);
  }
  return state;
}

}  // namespace lanediff
