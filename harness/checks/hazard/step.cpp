#include "checks/hazard/step.h"

#include <unordered_map>

#include "checks/hazard/matrix_timing.h"
#include "isa/decoder.h"

namespace lanediff::hazard {
namespace {

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

Kinds kinds_by_name(std::string_view name) {
  static const std::unordered_map<std::string_view, Kinds> whole_names{
      {"v_readlane_b32", kReadLane},
      {"v_readfirstlane_b32", kReadFirstLane},
      {"v_writelane_b32", kWriteLane},
      {"v_div_fmas_f32", kDivFmas},
      {"v_div_fmas_f64", kDivFmas},
      {"v_cndmask_b32", kSelect},
      {"v_fma_f64", kFma64},
      {"v_fmac_f64", kFma64},
      {"v_lshlrev_b64", kShift64},
      {"v_lshrrev_b64", kShift64},
      {"v_ashrrev_i64", kShift64},
      {"v_accvgpr_read_b32", kAgprRead},
      {"v_accvgpr_write_b32", kAgprWrite},
      {"ds_read_addtid_b32", kLdsAddressInM0},
      {"ds_write_addtid_b32", kLdsAddressInM0},
      {"buffer_store_lds_dword", kLdsAddressInM0},
      {"s_sendmsg", kMessage},
      {"s_sendmsghalt", kMessage},
      {"s_ttracedata", kMessage},
      {"s_setreg_b32", kSetreg},
      {"s_setreg_imm32_b32", kSetreg},
      {"s_setvskip", kSetvskip},
      {"s_getreg_b32", kGetreg},
  };
  static constexpr std::pair<std::string_view, Kinds> kPrefixes[]{
      {"v_dot", kDot},
      {"v_permlane", kPermlane},
      {"s_movrel", kRelativeMove},
      {"s_rfe_", kReturnFromTrap},
      {"v_exp_", kTranscendental},
      {"v_log_", kTranscendental},
      {"v_rcp_", kTranscendental},
      {"v_rsq_", kTranscendental},
      {"v_sqrt_", kTranscendental},
      {"v_sin_", kTranscendental},
      {"v_cos_", kTranscendental},
  };
  if (const auto known = whole_names.find(name); known != whole_names.end()) return known->second;
  for (const auto& [prefix, kinds] : kPrefixes) {
    if (name.starts_with(prefix)) return kinds;
  }
  return 0;
}

bool places_result(const Instruction& instruction, std::string_view name) {
  if (instruction.format == Format::Vop1 || instruction.format == Format::Vop2) {
    return contains(instruction.text, "dst_sel:") && !contains(instruction.text, "dst_sel:DWORD");
  }
  if (instruction.format != Format::Vop3) return false;
  if (!name.starts_with("v_cvt_")) return instruction.result_modifiers.part == Part::Word1;
  // LLVM waits after these whichever byte they fill.
  if (name.starts_with("v_cvt_scalef32_sr_pk_fp4_")) return true;
  // Conversions to 8 and 4 bits pick a byte with the top two bits of op_sel.
  const bool fills_byte = contains(name, "_fp8_") || contains(name, "_bf8_") || contains(name, "_fp4_");
  return bit(instruction.immediate, 3) || (fills_byte && bit(instruction.immediate, 2));
}

bool is_wide_store(const Instruction& instruction) {
  const bool is_buffer = instruction.format == Format::Mubuf || instruction.format == Format::Mtbuf;
  if (is_buffer && instruction.sources[kScalarOffset].kind == Operand::Kind::Scalar) return false;
  return instruction.sources[kData].dwords + instruction.sources[kSecondData].dwords > 2;
}

bool sets_vskip(const Instruction& setreg) {
  constexpr unsigned kMode = 1;
  const u64 field = low_bits(bits(setreg.immediate, 15, 11) + 1) << bits(setreg.immediate, 10, 6);
  return bits(setreg.immediate, 5, 0) == kMode && (field & mode::kSkipVectors) != 0;
}

}  // namespace

Step::Step(const Instruction& decoded, Generation generation) : instruction(&decoded) {
  // The text names even an instruction that the emulator lacks.
  const std::string_view name = decoded.opcode != nullptr ? decoded.opcode->name : mnemonic_of(decoded.text);
  if (const std::optional<MatrixTiming> timing = matrix_timing(name, decoded.immediate, generation)) {
    kinds = timing->pipeline;
    passes = timing->passes;
    return;
  }
  kinds = kinds_by_name(name);
  if (is_valu(decoded.format)) {
    kinds |= kValu;
    if (decoded.dpp) kinds |= kDpp;
    if (places_result(decoded, name)) kinds |= kPlacesResult;
  } else if (is_salu(decoded.format)) {
    kinds |= kSalu;
    if (is(kSetreg) && sets_vskip(decoded)) kinds |= kSetregOfVskip;
    if (decoded.opcode->control == Control::Nop) wait_states += bits(decoded.immediate, 3, 0);
  } else if (is_vmem(decoded.format)) {
    kinds |= kVmem;
    if (is_wide_store(decoded)) kinds |= kWideStore;
    if (decoded.addressing.to_lds) kinds |= kLdsAddressInM0;
  } else if (decoded.format == Format::Ds) {
    kinds |= kLds;
  } else if (name.starts_with("ds_") && decoded.text.ends_with(" gds")) {
    kinds |= kMessage;
  }
}

}  // namespace lanediff::hazard
