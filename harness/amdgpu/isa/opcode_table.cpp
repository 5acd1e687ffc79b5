#include "isa/opcode_table.h"

#include <mutex>
#include <stdexcept>

namespace lanediff {

const Opcode* OpcodeTable::find(std::string_view name) const {
  const auto row = rows_.find(name);
  return row == rows_.end() ? nullptr : &row->second;
}

Opcode& OpcodeTable::add(const std::string& name) {
  const auto [row, is_new] = rows_.try_emplace(name, Opcode{.name = name});
  if (!is_new) throw std::logic_error("two rows for " + name);
  return row->second;
}

Opcode& OpcodeTable::like(const std::string& name, const std::string& earlier) {
  Opcode& row = add(name);
  row = at(earlier);
  row.name = name;
  return row;
}

Opcode& OpcodeTable::no_effect(const std::string& name) { return wave(name, {}, {}, do_nothing); }

Opcode& OpcodeTable::memory(const std::string& name, const MemoryOperation& operation) {
  const bool reads = operation.kind == MemoryOperation::Kind::Load;
  Opcode& row = add(name);
  row.memory = operation;
  if (name.starts_with("ds_") && has(Feature::LDSRequiresM0Init)) row.with(Trait::ReadsM0);
  row.wait_event = name.starts_with("s_")      ? WaitEvent::SmemAccess
                   : name.starts_with("ds_")   ? WaitEvent::LdsAccess
                   : name.starts_with("flat_") ? (reads ? WaitEvent::FlatRead : WaitEvent::FlatWrite)
                                               : (reads ? WaitEvent::VmemRead : WaitEvent::VmemWrite);
  return row;
}

Opcode& OpcodeTable::wave(const std::string& name, OperandType result, std::array<OperandType, 3> sources,
                          Execute execute) {
  Opcode& row = add(name);
  row.result = result;
  row.sources = sources;
  row.execute = execute;
  return row;
}

namespace {

const OpcodeTable& table_of(const Subtarget& subtarget) {
  static std::mutex mutex;
  static std::map<Features, OpcodeTable> tables;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = tables.try_emplace(subtarget.features, subtarget);
  OpcodeTable& rows = entry->second;
  if (is_new) {
    add_scalar_alu(rows);
    add_control(rows);
    add_hardware_registers(rows);
    add_vector_integer(rows);
    add_vector_bits(rows);
    add_vector_float(rows);
    add_vector_transcendental(rows);
    add_vector_division(rows);
    add_vector_convert(rows);
    add_vector_compare(rows);
    add_packed(rows);
    add_dot_products(rows);
    add_narrow_convert(rows);
    add_matrix(rows);
    add_wave_matrix(rows);
    add_cross_lane(rows);
    add_loads_and_stores(rows);
    add_atomics(rows);
    add_memory_variants(rows);
    add_gcn3_names(rows);
    add_later_names(rows);
    add_scalar_float(rows);
  }
  return rows;
}

}  // namespace

// A scan decodes on every core, and must not wait for the lock each time.
const Opcode* find_opcode(std::string_view name, const Subtarget& subtarget) {
  thread_local Features features;
  thread_local const OpcodeTable* table = nullptr;
  if (table == nullptr || features != subtarget.features) table = &table_of(subtarget);
  features = subtarget.features;
  return table->find(name);
}

}  // namespace lanediff
