#include "explain/trace_wave.h"

#include <fmt/format.h>
#include <utility>

#include "explain/access_watcher.h"
#include "explain/location.h"
#include "isa/lane_routing.h"

namespace lanediff {
namespace {

// Ends the run early.
struct Traced {};

RegisterValue value_of(const Registers& registers, Reg reg) {
  if (!is_vector(reg)) return {register_name(reg), {registers.scalars[reg]}};
  const Lanes& lanes = registers.vector(reg);
  return {register_name(reg), {lanes.begin(), lanes.begin() + registers.wave_size}};
}

// Once each, in the order of the operands.
std::vector<Reg> registers_in(const std::vector<RegisterRange>& ranges) {
  std::vector<Reg> all;
  for (const RegisterRange range : ranges) {
    for (Reg reg = range.first; reg < range.end(); ++reg) {
      if (std::ranges::count(all, reg) == 0) all.push_back(reg);
    }
  }
  return all;
}

std::optional<unsigned> source_lane(const Registers& registers, const Instruction& instruction, Reg reg,
                                    unsigned lane) {
  if (!is_vector(reg)) return std::nullopt;
  unsigned source = lane;
  if (instruction.opcode->has(Trait::ScalarResult) && instruction.opcode->lanes != LaneUse::Active) {
    source = std::countr_zero(instruction.lanes_used(registers));
  } else if (const auto routing = lane_routing(registers, instruction); routing && routing->data == reg) {
    source = routing->source_lane[lane];
  }
  return source != lane && source < registers.wave_size ? std::optional(source) : std::nullopt;
}

TracedAccess traced(const Dispatch& dispatch, const Access& access, unsigned lane) {
  const char* kind = !access.writes() ? "load" : access.reads() ? "atomic" : "store";
  const u64 address = access.addresses[lane];
  if (access.space != Access::Space::Global)
    return {kind, access.space == Access::Space::Lds ? "lds" : "scratch", address, access.bytes};
  for (size_t i = 0; i < dispatch.buffer_addresses.size(); ++i) {
    const Buffer& buffer = dispatch.launch.buffers[i];
    if (const u64 offset = address - dispatch.buffer_addresses[i]; offset < buffer.initial.size())
      return {kind, buffer.name, offset, access.bytes};
  }
  if (address - kKernargBase < dispatch.kernargs.size())
    return {kind, "kernarg", address - kKernargBase, access.bytes};
  return {kind, "global", address, access.bytes};
}

class Tracer {
 public:
  using Take = std::function<void(WaveStep, const Instruction&)>;
  // Is shown the registers before each step that is traced.
  using Peek = std::function<void(const Registers&, const Instruction&)>;

  Tracer(const Dispatch& dispatch, const TraceRequest& request, const Take& take, Peek peek = {})
      : dispatch_(dispatch), request_(request), take_(take), peek_(std::move(peek)) {}

  TraceEnd run(RunOptions options) && {
    options.stepper = {request_.place.workgroup, request_.place.wave,
                       [this](const Wave& wave, const Instruction& instruction, u64 step) {
                         before(wave, instruction, step);
                       },
                       request_.from,
                       [this](const Wave& wave) {
                         end_.steps = wave.registers.clock;
                         after(wave);
                       }};
    const AccessWatcher::Tell tell = [this](const Wave&, const Instruction& instruction,
                                            const Access& access) {
      const unsigned lane = instruction.format == Format::Smem ? 0 : request_.place.lane;
      if (running_ != nullptr && bit(access.lanes, lane))
        step_.accesses.push_back(traced(dispatch_, access, lane));
    };
    options.make_observers = one_observer<AccessWatcher>(tell);
    try {
      end_.stop = run_on_emulator(dispatch_, options).stop;
    } catch (const Traced&) {
      return end_;
    }
    const Site& site = end_.stop->site;
    if (site.workgroup == request_.place.workgroup && site.wave == request_.place.wave)
      end_.steps = std::max(end_.steps, site.clock);
    // The instruction that stopped the run wrote nothing.
    if (running_ != nullptr) take_(std::move(step_), *running_);
    return end_;
  }

 private:
  void before(const Wave& wave, const Instruction& instruction, u64 step) {
    after(wave);
    end_.steps = step;
    if (step < request_.from) return;
    const Registers& registers = wave.registers;
    if (peek_) peek_(registers, instruction);
    running_ = &instruction;
    step_ = {end_.steps, locate(dispatch_, instruction), registers.exec()};
    if (instruction.opcode == nullptr) return;
    for (const Reg reg : registers_in(instruction.reads)) {
      step_.reads.push_back(value_of(registers, reg));
      step_.reads.back().source_lane = source_lane(registers, instruction, reg, request_.place.lane);
      // As in a reduction, another operand reads it in the lane itself.
      const auto holds = [&](RegisterRange range) { return range.contains(reg); };
      if (step_.reads.back().source_lane && std::ranges::count_if(instruction.reads, holds) > 1)
        step_.reads.push_back(value_of(registers, reg));
    }
  }

  void after(const Wave& wave) {
    if (const Instruction* instruction = std::exchange(running_, nullptr)) {
      for (const Reg reg : registers_in(instruction->writes))
        step_.writes.push_back(value_of(wave.registers, reg));
      take_(std::move(step_), *instruction);
    }
    end_.has_wave_ended = wave.state == Wave::State::Ended;
    if (end_.has_wave_ended || end_.steps >= request_.to) throw Traced{};
  }

  const Dispatch& dispatch_;
  const TraceRequest& request_;
  const Take& take_;
  Peek peek_;
  TraceEnd end_;
  // The traced instruction whose results are yet to come.
  const Instruction* running_ = nullptr;
  WaveStep step_;
};

}  // namespace

TraceEnd trace_wave(const Dispatch& dispatch, RunOptions options, const TraceRequest& request,
                    const std::function<void(WaveStep, const Instruction&)>& take) {
  return Tracer(dispatch, request, take).run(std::move(options));
}

WaveTrace record_wave_trace(const Dispatch& dispatch, const RunOptions& options,
                            const TraceRequest& request) {
  WaveTrace trace;
  std::map<Reg, RegisterValue> first_values;
  const auto peek = [&](const Registers& registers, const Instruction& instruction) {
    if (instruction.opcode == nullptr) return;
    for (const auto* ranges : {&instruction.reads, &instruction.writes}) {
      for (const Reg reg : registers_in(*ranges)) {
        if (!first_values.contains(reg)) first_values[reg] = value_of(registers, reg);
      }
    }
  };
  const Tracer::Take keep = [&](WaveStep step, const Instruction&) {
    for (RegisterValue& read : step.reads) read.words = {};
    trace.steps.push_back(std::move(step));
  };
  Tracer(dispatch, request, keep, peek).run(options);
  for (auto& [reg, value] : first_values) trace.registers.push_back(std::move(value));
  return trace;
}

std::vector<std::string> probe_registers(const Dispatch& dispatch, RunOptions options, const Site& wave,
                                         std::span<const Probe> probes) {
  std::vector<std::string> texts(probes.size());
  const auto [first, last] = std::ranges::minmax(probes, {}, &Probe::step);
  const auto probe = [&, to = last.step](const Wave& one, const Instruction&, u64 step) {
    for (size_t i = 0; i < probes.size(); ++i) {
      if (probes[i].step != step) continue;
      for (const Reg reg : registers_in(probes[i].registers)) {
        const u32 word =
            is_vector(reg) ? one.registers.vector(reg)[probes[i].lane] : one.registers.scalars[reg];
        texts[i] += fmt::format("{}{}={:#x}", texts[i].empty() ? "" : " ", register_name(reg), word);
      }
    }
    if (step == to) throw Traced{};
  };
  options.stepper = {wave.workgroup, wave.wave, probe, first.step};
  try {
    run_on_emulator(dispatch, options);
  } catch (const Traced&) {
    return texts;
  }
  return texts;
}

}  // namespace lanediff
