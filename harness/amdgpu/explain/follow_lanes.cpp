#include "explain/follow_lanes.h"

#include <deque>
#include <utility>

#include "emulator/address_map.h"
#include "explain/access_watcher.h"
#include "solve/symbolic_memory.h"

namespace lanediff {
namespace {

using solve::Kind;
using solve::Term;
using solve::TermId;

// What an instruction reads or writes as one value.
struct Slot {
  RegisterRange range;
  // The lane's own bit of a mask.
  bool is_flag = false;

  unsigned width() const { return is_flag ? 1 : 32 * range.count; }

  u64 get(const Registers& registers, unsigned lane) const {
    if (is_flag) return bit(registers.pair(range.first), lane);
    const auto dword = [&](Reg reg) -> u64 {
      return is_vector(reg) ? registers.vector(reg)[lane] : registers.scalars[reg];
    };
    return dword(range.first) | (range.count == 2 ? dword(range.first + 1) << 32 : 0);
  }

  void set(Registers& registers, u64 value) const {
    for (Reg reg = range.first; reg < range.end(); ++reg, value >>= 32)
      (is_vector(reg) ? registers.vector(reg)[0] : registers.scalars[reg]) = value;
  }
};

// One result of an instruction. It is computed by running the instruction itself, in lane 0 of a spare wave.
struct Computation {
  const Instruction* instruction;
  std::vector<Slot> inputs;
  Slot output;
  u32 mode;
  Registers* spare;
};

std::optional<u64> compute(const void* context, std::span<const u64> inputs) {
  const auto& [instruction, slots, output, mode, spare] = *static_cast<const Computation*>(context);
  spare->mode = mode;
  spare->set_pair(kExec, 1);
  for (size_t i = 0; i < inputs.size(); ++i) slots[i].set(*spare, inputs[i]);
  instruction->execute(*spare, *instruction);
  return output.get(*spare, 0);
}

struct Computations {
  explicit Computations(unsigned wave_size) : spare(wave_size) {
    std::fill_n(&spare.vector(kVgpr0), kRegisterEnd - kVgpr0, Lanes{});
  }

  Registers spare;
  std::deque<Computation> all;
};

std::vector<Slot> slots_of(const Instruction& instruction, const std::vector<RegisterRange>& ranges,
                           const Operand& flag) {
  std::vector<Slot> slots;
  slots.reserve(ranges.size());
  for (const RegisterRange range : ranges)
    slots.push_back({range, is_valu(instruction.format) && flag && range.first == flag.reg});
  return slots;
}

bool is_followable(const Instruction& instruction) {
  const auto is_narrow = [](RegisterRange range) { return range.count <= 2; };
  return instruction.opcode != nullptr && instruction.execute != nullptr && !instruction.dpp &&
         (is_salu(instruction.format) ? !instruction.writes_exec() : instruction.kernel != nullptr) &&
         instruction.reads.size() <= Term::kMostInputs && std::ranges::all_of(instruction.reads, is_narrow) &&
         std::ranges::all_of(instruction.writes, is_narrow);
}

class LaneFollower {
 public:
  LaneFollower(const Dispatch& dispatch, unsigned lane, const std::shared_ptr<Computations>& computations)
      : dispatch_(dispatch), lane_(lane), computations_(*computations) {
    trace_.owner = computations;
  }

  void before(const Registers& registers, const Instruction& instruction) {
    for (const Loaded& loaded : std::exchange(loading_, {})) finish_load(registers, loaded);
    if (trace_.is_full() || (is_valu(instruction.format) && !bit(registers.exec(), lane_))) return;
    std::vector<std::pair<Slot, TermId>> made;
    for (const Instruction& operation : instruction.operations()) follow(registers, operation, made);
    for (const auto& [slot, term] : made) assign(slot, term);
  }

  void accessing(const Registers& registers, const Instruction& instruction, const Access& access) {
    const unsigned lane = instruction.format == Format::Smem ? 0 : lane_;
    if (!bit(access.lanes, lane) || trace_.is_full()) return;
    const u64 address = access.addresses[lane] + (u64{static_cast<u8>(access.space)} << 60);
    const unsigned bytes = std::min(access.bytes, 4U);
    for (unsigned i = 0; i < access.data.count; ++i) {
      const Slot slot{{static_cast<Reg>(access.data.first + i), 1}};
      if (access.kind == MemoryOperation::Kind::Load) loading_.push_back({slot, address + 4 * i, bytes});
      if (access.kind == MemoryOperation::Kind::Store)
        memory_.store(address + 4 * i, bytes, term_in(registers, slot));
    }
  }

  solve::Trace take() { return std::move(trace_); }

 private:
  struct Loaded {
    Slot slot;
    u64 address;
    unsigned bytes;
  };

  solve::Formula& formula() { return trace_.formula; }

  // 0 if it follows from no input. A register whose value is not its term's has been written since.
  TermId term_in(const Registers& registers, const Slot& slot) {
    if (slot.width() != 64) {
      const TermId term = terms_[slot.range.first];
      return formula()[term].width == slot.width() && formula()[term].value == slot.get(registers, lane_)
                 ? term
                 : 0;
    }
    const std::array halves{Slot{{slot.range.first, 1}}, Slot{{static_cast<Reg>(slot.range.first + 1), 1}}};
    if (term_in(registers, halves[0]) == 0 && term_in(registers, halves[1]) == 0) return 0;
    const auto wide = [&](const Slot& half) {
      return formula().resize(term_or_constant(registers, half), 64);
    };
    const TermId high = formula().apply(Kind::ShiftLeft, 64, {wide(halves[1]), formula().constant(32, 64)});
    return formula().apply(Kind::Or, 64, {wide(halves[0]), high});
  }

  TermId term_or_constant(const Registers& registers, const Slot& slot) {
    const TermId term = term_in(registers, slot);
    return term != 0 ? term : formula().constant(slot.get(registers, lane_), slot.width());
  }

  void assign(const Slot& slot, TermId term) {
    std::fill_n(&terms_[slot.range.first], slot.range.count, 0);
    if (term == 0) return;
    terms_[slot.range.first] = slot.is_flag ? term : formula().resize(term, 32);
    if (slot.width() == 64)
      terms_[slot.range.first + 1] =
          formula().resize(formula().apply(Kind::ShiftRight, 64, {term, formula().constant(32, 64)}), 32);
  }

  std::optional<solve::Place> place_of(u64 address) const {
    u32 number = 0;
    for (const KernelParameter& parameter :
         dispatch_.kernel.parameters.value_or(std::vector<KernelParameter>{})) {
      if (parameter.is_hidden()) continue;
      if (const u64 offset = address - kKernargBase - parameter.offset; offset < parameter.size)
        return solve::Place{number, offset};
      ++number;
    }
    const auto holds = [&](const Buffer& buffer) {
      return !buffer.is_variable && address - buffer.address < buffer.initial.size();
    };
    return std::ranges::any_of(dispatch_.launch.buffers, holds)
               ? std::optional(solve::Place{.offset = address})
               : std::nullopt;
  }

  void finish_load(const Registers& registers, const Loaded& loaded) {
    const u64 value = loaded.slot.get(registers, lane_);
    const auto width = static_cast<u8>(8 * loaded.bytes);
    const TermId term =
        memory_.load(trace_, loaded.address, {.width = width, .value = value & low_bits(width)},
                     [this](u64 address) { return place_of(address); });
    assign(loaded.slot,
           term != 0 && value > low_bits(width) ? formula().apply(Kind::ExtendSigned, 32, {term}) : term);
  }

  void follow(const Registers& registers, const Instruction& instruction,
              std::vector<std::pair<Slot, TermId>>& made) {
    // A store has yet to read its data.
    if (is_memory(instruction.format)) return;
    const std::vector<Slot> inputs = slots_of(instruction, instruction.reads, instruction.flag_source);
    const auto is_known = [&](const Slot& slot) {
      return terms_[slot.range.first] != 0 || terms_[slot.range.end() - 1] != 0;
    };
    const bool is_followed = is_followable(instruction) && std::ranges::any_of(inputs, is_known);
    Term term{.kind = Kind::Opaque, .compute = compute};
    std::array<u64, Term::kMostInputs> values{};
    for (const Slot& input : is_followed ? inputs : std::vector<Slot>{}) {
      values[term.input_count] = input.get(registers, lane_);
      term.input_room[term.input_count++] = term_or_constant(registers, input);
    }
    if (is_followed) add_spots(registers, instruction);
    for (const Slot& output : slots_of(instruction, instruction.writes, instruction.flag_result)) {
      if (is_followed) {
        term.width = output.width();
        term.context = &computations_.all.emplace_back(&instruction, inputs, output, registers.mode,
                                                       &computations_.spare);
        term.value = *compute(term.context, std::span(values).first(term.input_count));
      }
      made.emplace_back(output, is_followed ? formula().add(term) : 0);
    }
  }

  TermId source_of(const Registers& registers, const Instruction& instruction, unsigned index) {
    const Operand& source = instruction.sources[index];
    const OperandType type = instruction.opcode->sources[index];
    const unsigned width = type.is_16_bit() ? 16 : 32 * type.dwords;
    const TermId whole = source.registers().count == 0 ? formula().constant(source.constant, width)
                                                       : term_or_constant(registers, {source.registers()});
    Term typed =
        formula()[formula()[whole].kind == Kind::Constant ? formula().constant(formula()[whole].value, width)
                                                          : formula().apply(Kind::Resize, width, {whole})];
    typed.mantissa_bits = !type.is_float() ? 0 : width == 16 ? 10 : width == 32 ? 23 : 52;
    return formula().add(typed);
  }

  // With a result besides its flag it is a sum or a difference, and without one a comparison.
  void add_spots(const Registers& registers, const Instruction& instruction) {
    using enum solve::Spot::Role;
    const Opcode& opcode = *instruction.opcode;
    if (!opcode.writes_flag || opcode.source_count() != 2 ||
        opcode.sources[0].type != opcode.sources[1].type ||
        (opcode.result.dwords != 0 && is_salu(instruction.format) &&
         instruction.op_class != OpClass::ScalarAdd))
      return;
    solve::Spot spot{.role = opcode.result.dwords == 0 ? Comparison : Sum,
                     .key = instruction.address,
                     .a = source_of(registers, instruction, 0),
                     .b = source_of(registers, instruction, 1),
                     .is_signed = true};
    trace_.add(spot);
    spot.role = Comparison;
    ++spot.key;
    if (opcode.result.dwords != 0) trace_.add(spot);
  }

  const Dispatch& dispatch_;
  const unsigned lane_;
  Computations& computations_;
  solve::Trace trace_;
  solve::SymbolicMemory memory_;
  std::array<TermId, kRegisterEnd> terms_{};
  // By the last instruction.
  std::vector<Loaded> loading_;
};

}  // namespace

std::vector<solve::Trace> follow_lanes(const Dispatch& dispatch, u64 workgroup, unsigned wave, u64 lanes,
                                       u64 most_steps) {
  const auto computations = std::make_shared<Computations>(dispatch.wave_size);
  std::deque<LaneFollower> followers;
  for (const unsigned lane : LanesOf(lanes)) followers.emplace_back(dispatch, lane, computations);
  const Stepper stepper{workgroup, wave, [&](const Wave& one, const Instruction& instruction, u64) {
                          for (LaneFollower& follower : followers)
                            follower.before(one.registers, instruction);
                        }};
  const AccessWatcher::Tell tell = [&](const Wave& one, const Instruction& instruction,
                                       const Access& access) {
    if (!stepper.follows(one)) return;
    for (LaneFollower& follower : followers) follower.accessing(one.registers, instruction, access);
  };
  run_on_emulator(dispatch, {.limits = {most_steps, most_steps},
                             .make_observers = one_observer<AccessWatcher>(tell),
                             .stepper = stepper});
  std::vector<solve::Trace> traces;
  traces.reserve(followers.size());
  for (LaneFollower& follower : followers) traces.push_back(follower.take());
  return traces;
}

}  // namespace lanediff
