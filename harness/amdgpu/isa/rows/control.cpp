// Branches, calls, barriers and waits (Vega 7nm, sections 4.1 to 4.4 and 12.5). The emulator carries them
// out.

#include "isa/opcode_table.h"
#include "support/error.h"

namespace lanediff {
namespace {

Opcode& add_flow(OpcodeTable& table, const std::string& name, Control control) {
  Opcode& row = table.add(name);
  row.control = control;
  return row;
}

void add_branches(OpcodeTable& table, const std::string& on_zero, const std::string& on_other,
                  RegisterRange condition) {
  add_flow(table, on_other, Control::Branch).condition = condition;
  table.like(on_zero, on_other).taken_on_zero = true;
}

// RDNA3, section 5.3. The wave ends next, so its registers may as well stay.
void send_message(Registers&, const Instruction& instruction) {
  constexpr u32 kDeallocateVgprs = 3;
  if (bits(instruction.immediate, 7, 0) != kDeallocateVgprs)
    throw Unsupported("the emulator has nobody to receive `{}`", instruction.text);
}

void add_waits(OpcodeTable& table) {
  table.no_effect("s_waitcnt").control = Control::Wait;
  table.like("s_wait_idle", "s_waitcnt").wait_operand = WaitOperand::Idle;
  // These add a register to their count.
  using enum WaitOperand;
  for (const auto& [name, operand] : {std::pair{"s_waitcnt_vmcnt", VmCount},
                                      {"s_waitcnt_vscnt", VsCount},
                                      {"s_waitcnt_expcnt", GraphicsCount},
                                      {"s_waitcnt_lgkmcnt", LgkmCount}}) {
    Opcode& row = table.like(name, "s_waitcnt");
    row.sources = {kDword};
    row.wait_operand = operand;
  }
  table.no_effect("s_waitcnt_depctr").control = Control::DependencyWait;
  if (!table.has(Feature::GFX12Insts)) return;
  // RDNA4, sections 5.7 and 16.5.
  table.at("s_waitcnt").wait_operand = Idle;
  for (const auto& [counter, operand] : {std::pair{"loadcnt", VmCount},
                                         {"dscnt", LgkmCount},
                                         {"storecnt", VsCount},
                                         {"kmcnt", KmCount},
                                         {"loadcnt_dscnt", LoadsAndDs},
                                         {"storecnt_dscnt", StoresAndDs},
                                         {"samplecnt", GraphicsCount},
                                         {"bvhcnt", GraphicsCount},
                                         {"expcnt", GraphicsCount}})
    table.like(std::string("s_wait_") + counter, "s_waitcnt").wait_operand = operand;
}

// RDNA4, section 5.6. The source or the immediate names the barrier. Its state comes as a scalar load does.
void add_barriers(OpcodeTable& table) {
  add_flow(table, "s_barrier", Control::Barrier);
  add_flow(table, "s_barrier_wait", Control::BarrierWait);
  add_flow(table, "s_barrier_signal", Control::BarrierSignal).sources = {kDword};
  table.like("s_barrier_signal_isfirst", "s_barrier_signal").writes_flag = true;
  Opcode& state = add_flow(table, "s_get_barrier_state", Control::BarrierState);
  state.result = kDword;
  state.sources = {kDword};
  state.wait_event = WaitEvent::SmemAccess;
}

}  // namespace

void add_control(OpcodeTable& table) {
  add_flow(table, "s_branch", Control::Branch);
  add_branches(table, "s_cbranch_scc0", "s_cbranch_scc1", {kScc, 1});
  add_branches(table, "s_cbranch_vccz", "s_cbranch_vccnz", {kVcc, 2});
  add_branches(table, "s_cbranch_execz", "s_cbranch_execnz", {kExec, 2});
  // A result is the return address.
  table.like("s_call_b64", "s_branch").result = kQword;
  add_flow(table, "s_setpc_b64", Control::Jump).sources = {kQword};
  table.like("s_swappc_b64", "s_setpc_b64").result = kQword;
  table
      .wave("s_getpc_b64", kQword, {},
            [](Registers& registers, const Instruction& instruction) {
              instruction.result.set_uniform(registers, instruction.next_address());
            })
      .in(OpClass::GetPc);

  for (const char* name : {"s_endpgm", "s_endpgm_saved", "s_endpgm_ordered_ps_done"})
    add_flow(table, name, Control::End);
  add_barriers(table);
  // The last two pad code, and raise an illegal-instruction exception.
  for (const char* name : {"s_trap", "s_code_end", "v_illegal"}) add_flow(table, name, Control::Trap);
  add_flow(table, "s_sleep", Control::Sleep);
  table.like("s_sleep_var", "s_sleep").sources = {kDword};
  table.no_effect("s_nop").control = Control::Nop;
  table.no_effect("s_clause").control = Control::Clause;
  add_waits(table);
  Opcode& message = table.wave("s_sendmsg", {}, {}, send_message).in(OpClass::Message);
  if (!table.has(Feature::GFX11Insts)) message.with(Trait::NotEmulated);
  table.like("s_sendmsghalt", "s_sendmsg").with(Trait::NotEmulated);
  for (const char* name : {"s_rfe_b64", "s_rfe_restore_b64"})
    table.add(name).with(Trait::NotEmulated).in(OpClass::Rfe);

  // No debugger is attached, so its branches are never taken.
  for (const char* name :
       {"s_cbranch_cdbgsys", "s_cbranch_cdbguser", "s_cbranch_cdbgsys_or_user", "s_cbranch_cdbgsys_and_user",
        "s_wakeup", "s_setprio", "s_icache_inv", "s_incperflevel", "s_decperflevel", "v_clrexcp"}) {
    table.no_effect(name);
  }
  // Hints, and a wait for what only graphics has.
  for (const char* name : {"s_version", "s_ttracedata_imm", "v_pipeflush", "s_wait_event"})
    table.no_effect(name);
  table.no_effect("s_inst_prefetch").in(OpClass::InstPrefetch);
  table.no_effect("s_ttracedata").with(Trait::ReadsM0).in(OpClass::Message);
  table.no_effect("v_nop").in(OpClass::VectorNop);
  table.no_effect("s_delay_alu").in(OpClass::DelayAlu);
}

}  // namespace lanediff
