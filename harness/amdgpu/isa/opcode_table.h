#pragma once

#include <map>
#include <string>

#include "isa/instruction.h"
#include "isa/lane_kernel.h"

namespace lanediff {

// The rows for one set of features. It may have more than a processor has opcodes: LLVM's decoder knows
// those.
class OpcodeTable {
 public:
  explicit OpcodeTable(const Subtarget& subtarget) : subtarget_(subtarget) {}

  // For the few mnemonics whose meaning changes.
  bool has(Feature feature) const { return subtarget_.has(feature); }
  const Subtarget& subtarget() const { return subtarget_; }
  const Opcode* find(std::string_view name) const;

  Opcode& add(const std::string& name);
  Opcode& at(const std::string& name) { return rows_.at(name); }
  // A row that starts as a copy of an earlier one.
  Opcode& like(const std::string& name, const std::string& earlier);
  // An instruction that changes nothing that the emulator models.
  Opcode& no_effect(const std::string& name);

  // A load, store or atomic. The start of its name says which unit serves it, and so its wait event.
  Opcode& memory(const std::string& name, const MemoryOperation& operation);

  // A vector instruction, from its function for one lane.
  template <class Function>
  Opcode& vector(const std::string& name, Function) {
    Opcode& row = add(name);
    Signature<Function>::describe(row);
    row.kernel = lane_kernel<Function>();
    if constexpr (Signature<Function>::Output::kSaturates)
      row.saturating_kernel = lane_kernel<Function, true>();
    return row;
  }

  // A scalar instruction. Its flag is SCC.
  template <class Function>
  Opcode& scalar(const std::string& name, Function) {
    Opcode& row = add(name);
    Signature<Function>::describe(row);
    row.execute = [](Registers& registers, const Instruction& instruction) {
      execute_scalar<Function>(registers, instruction, typename Signature<Function>::Indices{});
    };
    return row;
  }

  // An instruction that needs the whole wave.
  Opcode& wave(const std::string& name, OperandType result, std::array<OperandType, 3> sources,
               Execute execute);

 private:
  template <class T, size_t Position>
  static T scalar_argument(const Registers& registers, const Instruction& instruction) {
    if constexpr (std::is_same_v<T, bool>) {
      return registers.scalars[kScc] != 0;
    } else {
      return static_cast<T>(instruction.sources[Position].uniform(registers));
    }
  }

  template <class Function, size_t... Position>
  static void execute_scalar(Registers& registers, const Instruction& instruction,
                             std::index_sequence<Position...>) {
    using Parameters = Signature<Function>::Parameters;
    using Output = Signature<Function>::Output;
    const auto output = Function{}(
        scalar_argument<std::tuple_element_t<Position, Parameters>, Position>(registers, instruction)...);
    if constexpr (Output::kHasValue) store(&registers.scalars[instruction.result.reg], Output::value(output));
    if constexpr (Output::kHasFlag) registers.scalars[kScc] = Output::flag(output);
  }

  const Subtarget& subtarget_;
  std::map<std::string, Opcode, std::less<>> rows_;
};

constexpr OperandType kDword{Type::Int32, 1};
constexpr OperandType kQword{Type::U64, 2};

// One file each, in rows/.
void add_scalar_alu(OpcodeTable& table);
void add_control(OpcodeTable& table);
void add_hardware_registers(OpcodeTable& table);
void add_vector_integer(OpcodeTable& table);
void add_vector_bits(OpcodeTable& table);
void add_vector_float(OpcodeTable& table);
void add_vector_transcendental(OpcodeTable& table);
void add_vector_division(OpcodeTable& table);
void add_vector_convert(OpcodeTable& table);
void add_vector_compare(OpcodeTable& table);
void add_packed(OpcodeTable& table);
void add_dot_products(OpcodeTable& table);
void add_narrow_convert(OpcodeTable& table);
void add_matrix(OpcodeTable& table);
void add_wave_matrix(OpcodeTable& table);
void add_cross_lane(OpcodeTable& table);
void add_loads_and_stores(OpcodeTable& table);
void add_atomics(OpcodeTable& table);
void add_memory_variants(OpcodeTable& table);
// These come after all others, in this order.
void add_gcn3_names(OpcodeTable& table);
void add_later_names(OpcodeTable& table);
void add_scalar_float(OpcodeTable& table);

}  // namespace lanediff
