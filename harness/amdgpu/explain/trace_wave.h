#pragma once

// Each of these runs the dispatch again, on one thread, and only as far as it must.

#include "emulator/run.h"
#include "result/wave_trace.h"

namespace lanediff {

struct TraceRequest {
  WavePlace place;
  // The steps to show, both included.
  u64 from = 1;
  u64 to = std::numeric_limits<u64>::max();
};

struct TraceEnd {
  // How many the wave ran, up to the last that was asked for.
  u64 steps = 0;
  bool has_wave_ended = false;
  // Set where the whole run stopped first.
  std::optional<Stop> stop;
};

// Keeps nothing, so a wave of any length takes the same memory.
TraceEnd trace_wave(const Dispatch& dispatch, RunOptions options, const TraceRequest& request,
                    const std::function<void(WaveStep, const Instruction&)>& take);

WaveTrace record_wave_trace(const Dispatch& dispatch, const RunOptions& options, const TraceRequest& request);

// Registers of one lane, as they are just before a step.
struct Probe {
  u64 step = 0;
  unsigned lane = 0;
  std::vector<RegisterRange> registers;
};

// For each probe, a text such as "v2=0x10 v3=0x4000".
std::vector<std::string> probe_registers(const Dispatch& dispatch, RunOptions options, const Site& wave,
                                         std::span<const Probe> probes);

}  // namespace lanediff
