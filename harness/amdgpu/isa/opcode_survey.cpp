#include "isa/opcode_survey.h"

#include <algorithm>
#include <map>

#include "isa/decoder.h"

namespace lanediff {
namespace {

using Support = SurveyedOpcode::Support;

struct Encoding {
  u64 fixed_bits;
  unsigned opcode_shift;
  unsigned opcode_count;
  // LLVM wants unused fields to be zero and some flags to be set, so each opcode is tried with all of these.
  std::vector<u64> operand_fields{0};
};

constexpr u64 kV0 = 0x100;
constexpr u64 kOneVgpr = kV0 << 32;
constexpr u64 kTwoVgprs = kOneVgpr | kV0 << 41;
constexpr u64 kThreeVgprs = kTwoVgprs | kV0 << 50;
constexpr u64 kOpSelHi = u64{3} << 59 | 1 << 14;
constexpr u64 kNoScalarAddress = u64{0x7f} << 48;
// GLC in MUBUF.
constexpr u64 kBit14 = 1 << 14;
// LDS in MUBUF, and GDS in DS.
constexpr u64 kBit16 = 1 << 16;

// Vega 7nm, chapter 13; RDNA3, chapter 15.
std::vector<Encoding> shared_encodings() {
  return {
      {0x80000000, 23, 96},            // SOP2
      {0xb0000000, 23, 29},            // SOPK
      {0xbe800000, 8, 256},            // SOP1
      {0xbf000000, 16, 128},           // SOPC
      {0xbf800000, 16, 128},           // SOPP
      {0x00000000, 25, 62, {kV0, 0}},  // VOP2
      {0x7e000000, 9, 256, {kV0, 0}},  // VOP1
      {0x7c000000, 17, 256, {kV0}},    // VOPC
  };
}

std::vector<Encoding> buffer_encodings(const Subtarget& subtarget) {
  if (subtarget.has(Feature::GFX12Insts)) {
    return {
        {0xc4000000, 14, 256, {0, u64{1} << 55}},             // VBUFFER
        {0xd0000000, 14, 256, {1 << 22, 3 << 22, 15 << 22}},  // VIMAGE
        {0xe4000000, 14, 256, {1 << 22}},                     // VSAMPLE
    };
  }
  return {
      {0xe8000000, 15, 16, {0, u64{1} << 53}},           // MTBUF
      {0xe0000000, 18, 256, {0, kBit16, kBit14}},        // MUBUF
      {0xf0000000, 18, 256, {1 << 8, 3 << 8, 15 << 8}},  // MIMG
  };
}

std::vector<Encoding> own_encodings(const Subtarget& subtarget) {
  const std::vector<u64> three{kThreeVgprs, kTwoVgprs, kOneVgpr, 0, kTwoVgprs | kExec};
  const std::vector<u64> packed{kThreeVgprs, kTwoVgprs, kOneVgpr | kOpSelHi, kThreeVgprs | kOpSelHi};
  if (!subtarget.has(Feature::GFX10Insts)) {
    return {
        {0xc0000000, 18, 256, {1 << 17, 0}},            // SMEM
        {0xd0000000, 16, 896, three},                   // VOP3
        {0xd3800000, 16, 128, packed},                  // VOP3P
        {0xd4000000, 16, 4},                            // VINTRP
        {0xd8000000, 17, 256, {0, kBit16}},             // DS
        {0xdc000000, 14, 2048, {0, kNoScalarAddress}},  // FLAT, SCRATCH and GLOBAL, with GLC among the bits
        {0xc4000000, 0, 1},                             // EXP
    };
  }
  const u64 null_address = u64{subtarget.has(Feature::GFX11Insts) ? 124U : 125U} << 48;
  const bool is_gfx12 = subtarget.has(Feature::GFX12Insts);
  return {
      is_gfx12 ? Encoding{0xf4000000, 13, 64, {0, u64{124} << 57}} : Encoding{0xf4000000, 18, 256},  // SMEM
      {0xd4000000, 16, 1024, three},                                                                 // VOP3
      {0xcc000000, 16, 1024, packed},       // VOP3P, VINTERP and LDSDIR
      {0xc8000000, 16, 1024},               // VINTRP, or VOPD
      {0xd8000000, 18, 256, {0, 1 << 17}},  // DS
      // FLAT, SCRATCH and GLOBAL
      is_gfx12 ? Encoding{0xec000000, 14, 3072, {0, 124}} : Encoding{0xdc000000, 14, 2048, {0, null_address}},
      {0xf8000000, 0, 1},  // EXP
  };
}

bool is_compute(std::string_view name) {
  constexpr std::array kOtherPrefixes{
      "image_",     "v_interp_",  "ds_gws_",        "ds_ordered_count",
      "s_sendmsg",  "s_rfe_",     "s_endpgm_saved", "s_endpgm_ordered_ps_done",
      "lds_",       "ds_param_",  "ds_direct_",     "ds_bvh_",
      "ds_add_gs_", "ds_sub_gs_", "export",         "global_atomic_ordered_add"};
  return name != "exp" &&
         std::ranges::none_of(kOtherPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
}

Support support_of(const Instruction& instruction) {
  if (instruction.opcode == nullptr) return Support::Unsupported;
  return instruction.opcode->has(Trait::Approximate) ? Support::Approximate : Support::Exact;
}

class Survey {
 public:
  explicit Survey(const Target& target) : decoder_(target) {}

  void try_words(u64 first, u64 second = 0) {
    std::array<u8, 16> code{};
    store(code.data(), first);
    store(code.data() + 8, second);
    const Instruction instruction = decoder_.decode(code, 0);
    if (instruction.text.starts_with('.')) return;
    if (!instruction.pair) return note(instruction, instruction.text);
    for (const Instruction& operation : *instruction.pair) note(operation, instruction.text);
  }

  std::vector<SurveyedOpcode> sorted() const {
    std::vector<SurveyedOpcode> opcodes;
    opcodes.reserve(found_.size());
    for (const auto& [name, opcode] : found_) opcodes.push_back(opcode);
    return opcodes;
  }

 private:
  void note(const Instruction& instruction, const std::string& example) {
    const std::string name(mnemonic_of(instruction.text));
    const SurveyedOpcode opcode{name, support_of(instruction), is_compute(name), example};
    SurveyedOpcode& known = found_.try_emplace(name, opcode).first->second;
    // LLVM's disassembler takes a register of the wrong file, and says so in a comment.
    const auto rank = [](const SurveyedOpcode& one) {
      return std::pair(one.support, one.example.find("/*") != std::string::npos);
    };
    if (rank(opcode) < rank(known)) known = opcode;
  }

  Decoder decoder_;
  std::map<std::string, SurveyedOpcode> found_;
};

}  // namespace

std::vector<SurveyedOpcode> survey_opcodes(const Target& target) {
  Survey survey(target);
  std::vector<Encoding> encodings = shared_encodings();
  std::ranges::move(own_encodings(subtarget_of(target)), std::back_inserter(encodings));
  std::ranges::move(buffer_encodings(subtarget_of(target)), std::back_inserter(encodings));
  for (const Encoding& encoding : encodings) {
    for (u64 opcode = 0; opcode < encoding.opcode_count; ++opcode) {
      for (const u64 fields : encoding.operand_fields) {
        survey.try_words(encoding.fixed_bits | opcode << encoding.opcode_shift | fields);
      }
    }
  }
  // A scaled matrix instruction is a VOP3P word behind a word that loads its scales.
  constexpr u64 kLoadScales = 0xd3ac0000 | kTwoVgprs;
  for (u64 opcode = 0; opcode < 128; ++opcode) {
    survey.try_words(kLoadScales, 0xd3800800 | opcode << 16 | kThreeVgprs);
  }
  return survey.sorted();
}

}  // namespace lanediff
