#include "judge/listing.h"

#include <algorithm>

#include "emulator/wave_setup.h"
#include "judge/disassembly.h"
#include "scan/decoded_code.h"

namespace lanediff {
namespace {

using scan::control_of;

// Lanes part where EXEC changes, whether or not a branch follows.
bool ends_basic_block(const Instruction& instruction) {
  const Control control = control_of(instruction);
  return control == Control::Branch || control == Control::Jump || control == Control::End ||
         control == Control::Trap || instruction.writes_exec();
}

// Nothing leads to the nops that align a loop after a jump.
void drop_padding(std::vector<Instruction>& code) {
  std::set<u64> targets;
  for (const Instruction& instruction : code) {
    if (control_of(instruction) == Control::Branch) targets.insert(instruction.branch_target);
  }
  std::set<u64> padding;
  bool is_cut_off = false;
  for (const Instruction& instruction : code) {
    const Control control = control_of(instruction);
    if (is_cut_off && control == Control::Nop && !targets.contains(instruction.address)) {
      padding.insert(instruction.address);
    } else {
      is_cut_off = control == Control::End ||
                   (control == Control::Branch && instruction.opcode->condition.count == 0 &&
                    instruction.result.dwords == 0);
    }
  }
  std::erase_if(code, [&](const Instruction& instruction) { return padding.contains(instruction.address); });
}

// But for where the code lies.
auto settings_of(const Kernel& kernel) {
  KernelDescriptor descriptor = kernel.descriptor;
  descriptor.entry_offset = 0;
  std::vector<std::tuple<std::string, u32, u32>> parameters;
  for (const KernelParameter& parameter : kernel.parameters.value_or(std::vector<KernelParameter>{}))
    parameters.emplace_back(parameter.kind, parameter.offset, parameter.size);
  return std::tuple(descriptor, kernel.kernarg_bytes, kernel.has_dynamic_stack, parameters);
}

}  // namespace

Listing::Listing(const LoadedKernel& kernel, const std::vector<u64>& executed)
    : kernel_(*kernel.kernel), program_(kernel.code), decoder_(kernel.code->target(), kernel_.wave_size) {
  add_function(kernel_.entry);
  for (const u64 address : executed) add_function(address);
}

// An s_getpc_b64 is followed by an s_add_u32 of the distance, and an s_addc_u32 of its upper half.
std::vector<u64> Listing::take_relative_addresses(std::vector<Instruction>& code) {
  std::vector<u64> addresses;
  std::optional<u64> pc;
  for (Instruction& instruction : code) {
    const OpClass op_class = instruction.op_class;
    const bool is_call = control_of(instruction) == Control::Branch && instruction.result.dwords != 0;
    reads_pc_ |= op_class == OpClass::GetPc || is_call;
    if (op_class == OpClass::GetPc) pc = instruction.next_address();
    if (is_call) addresses.push_back(instruction.branch_target);
    if (!pc || instruction.sources[1].kind != Operand::Kind::Constant || op_class != OpClass::ScalarAdd)
      continue;
    if (instruction.opcode->reads_flag) {
      pc.reset();
    } else {
      addresses.push_back(*pc + static_cast<i32>(instruction.sources[1].constant));
    }
    instruction.text.resize(instruction.text.rfind(','));
  }
  return addresses;
}

void Listing::add_function(u64 address) {
  const Symbol* function = program_.function_at(program_.base() + address);
  if (function == nullptr || !functions_.insert(function).second) return;
  std::vector<Instruction> code = disassemble(program_, *function, decoder_);
  const u64 start = kernel_.entry + bytes_before_start(kernel_, program_.subtarget());
  if (function->address == kernel_.entry && !code.empty() && code.back().address >= start)
    std::erase_if(code, [&](const Instruction& instruction) { return instruction.address < start; });
  const std::vector<u64> named = take_relative_addresses(code);
  std::set<u64> starts{code.empty() ? function->address : code.front().address};
  for (const Instruction& instruction : code) {
    if (ends_basic_block(instruction)) starts.insert(instruction.next_address());
    if (control_of(instruction) == Control::Branch) starts.insert(instruction.branch_target);
  }
  drop_padding(code);
  for (Instruction& instruction : code) {
    if (starts.contains(instruction.address) || &instruction == code.data() ||
        instruction.address != (&instruction)[-1].next_address())
      blocks_.push_back({.address = instruction.address, .function = function});
    blocks_.back().last_address = instruction.address;
    if (control_of(instruction) == Control::Branch)
      instruction.text = std::string(mnemonic_of(instruction.text));
    blocks_.back().lines.push_back(std::move(instruction.text));
  }
  const Bytes& image = program_.image();
  for (const u64 target : named) {
    add_function(target);
    // Or it is an entry of the global offset table.
    if (target < image.size() && image.size() - target >= sizeof(u64))
      add_function(load<u64>(&image[target]) - program_.base());
  }
}

Location Listing::location_of(const BasicBlock& block) const {
  const Symbol& function = *block.function;
  return {.function = function.address == kernel_.entry ? "" : function.source_name,
          .pc = block.address - function.address,
          .instruction = decoder_
                             .decode(bytes_of(program_, function).subspan(block.address - function.address),
                                     block.address)
                             .text,
          .source = program_.code().source_line(block.address)};
}

bool has_same_code(const LoadedKernel& before, const LoadedKernel& after) {
  const auto size_of_code = [](const LoadedKernel& loaded) {
    return std::ranges::lower_bound(loaded.code->functions(), loaded.kernel->entry, {}, &Symbol::address)
        ->size;
  };
  if (size_of_code(before) != size_of_code(after) || before.code->target() != after.code->target() ||
      before.code->version() != after.code->version() ||
      settings_of(*before.kernel) != settings_of(*after.kernel)) {
    return false;
  }
  const Program older(before.code);
  const Program newer(after.code);
  const Symbol& function = *newer.function_at(kImageBase + after.kernel->entry);
  if (!std::ranges::equal(bytes_of(older, *older.function_at(kImageBase + before.kernel->entry)),
                          bytes_of(newer, function))) {
    return false;
  }
  return !Listing(after).reads_pc() || older.image() == newer.image();
}

}  // namespace lanediff
