#include <fmt/format.h>

#include <random>
#include <regex>

#include "devices/own_kernel.h"
#include "devices/probe_choice.h"
#include "devices/probes.h"
#include "isa/decoder.h"

namespace lanediff {
namespace {

constexpr size_t kProbesPerKernel = 200;
constexpr u32 kRounds = 8;
// Each lane's own memory, for an instruction that has an address.
constexpr unsigned kWindowDwords = 8;
// v0 holds four times the lane, v1 and v[2:3] its window's addresses, and s[8:9] the next slot's.
constexpr unsigned kFirstOperandRegister = 40;
constexpr unsigned kRegistersPerOperand = 32;

bool is_global(const Opcode& opcode) { return opcode.name.starts_with("global_"); }

// What differs between the processors in the code around an instruction.
struct Dialect {
  explicit Dialect(const Subtarget& subtarget) {
    if (subtarget.has(Feature::GFX12Insts)) {
      settle = wait + "\nv_nop\ns_wait_alu 0\ns_nop 15";
      past_caches = " scope:SCOPE_SYS";
    } else if (!subtarget.has(Feature::GFX9Insts)) {
      const std::string address =
          "v_mov_b32 v7, s9\nv_add_u32 v6, s[16:17], s8, v0\nv_addc_u32 v7, s[16:17], v7, 0, s[16:17]\n";
      load_slot = address + "flat_load_dword v4, v[6:7]";
      store_slot = address + "flat_store_dword v[6:7], v4";
    } else if (subtarget.has(Feature::GFX10Insts)) {
      wait += "\ns_waitcnt_vscnt null, 0";
      settle = wait + "\nv_nop\ns_waitcnt_depctr 0\ns_nop 15";
      past_caches = " glc dlc";
    } else if (subtarget.has(Feature::GFX940Insts)) {
      past_caches = " sc0";
    }
  }

  std::string wait = "s_waitcnt 0";
  // It covers every hazard, so that the instruction meets none.
  std::string settle = wait + "\ns_nop 15\ns_nop 15";
  std::string past_caches = " glc";
  std::string load_slot = "global_load_dword v4, v0, s[8:9]";
  std::string store_slot = "global_store_dword v0, v4, s[8:9]";
};

class ProbeWriter {
 public:
  ProbeWriter(const std::string& example, const Subtarget& subtarget)
      : subtarget_(subtarget), dialect_(subtarget), opcode_(opcode_of(example)) {
    const size_t second = example.find(":: ");
    renumber(example.substr(0, second), 0);
    if (second != std::string::npos) {
      probe_.instruction += ":: ";
      // A dual issue needs its operations' registers in different banks.
      renumber(example.substr(second + 3), 3 * kRegistersPerOperand + 1);
    }
    add_slot({"vcc_lo"}, "v_readfirstlane_b32 vcc_lo, v4", "v_mov_b32 v4, vcc_lo");
    add_slot({"vcc_hi"}, "v_readfirstlane_b32 vcc_hi, v4", "v_mov_b32 v4, vcc_hi");
    add_slot({"exec_lo"}, "v_readfirstlane_b32 s10, v4", "v_mov_b32 v4, s10");
    add_slot({"exec_hi"}, "v_readfirstlane_b32 s11, v4", "v_mov_b32 v4, s11");
    add_slot({"scc"}, "v_readfirstlane_b32 s12, v4", "v_mov_b32 v4, s12");
    if (opcode_.memory.kind != MemoryOperation::Kind::None) add_window();
  }

  const Probe& probe() const { return probe_; }

  std::string code() const {
    return fmt::format(
        "s_mov_b64 s[14:15], s[8:9]\n{0}s_bitcmp1_b32 s12, 0\ns_mov_b64 exec, s[10:11]\n{1}{2}\n{1}"
        "s_cselect_b32 s12, 1, 0\ns_mov_b64 s[10:11], exec\ns_mov_b64 exec, -1\ns_mov_b64 s[8:9], "
        "s[14:15]\n{1}{3}",
        before_, dialect_.settle + '\n', probe_.instruction, after_);
  }

 private:
  const Opcode& opcode_of(const std::string& text) const {
    return *find_opcode(mnemonic_of(text), subtarget_);
  }

  // `take` moves v4 to its place, and `give` back.
  void add_slot(ProbeSlot slot, const std::string& take, const std::string& give) {
    const std::string next = fmt::format("{}\ns_add_u32 s8, s8, {}\ns_addc_u32 s9, s9, 0\n", dialect_.wait,
                                         4 * subtarget_.wave_size());
    probe_.slots.push_back(std::move(slot));
    before_ += fmt::format("{}\ns_waitcnt 0\n{}\n{}", dialect_.load_slot, take, next);
    after_ += fmt::format("{}\ns_waitcnt 0\ns_nop 2\n{}\n{}", give, dialect_.store_slot, next);
  }

  void add_window() {
    const Type type = opcode_.name.ends_with("f32")   ? Type::F32
                      : opcode_.name.ends_with("f64") ? Type::F64
                                                      : Type::Int32;
    for (unsigned i = 0; i < kWindowDwords; ++i) {
      const char* take = is_global(opcode_) ? "global_store_dword v[2:3], v4, off" : "ds_write_b32 v1, v4";
      const char* give = is_global(opcode_) ? "global_load_dword v4, v[2:3], off" : "ds_read_b32 v4, v1";
      add_slot({fmt::format("memory+{}", 4 * i), type, i, true}, fmt::format("{} offset:{}", take, 4 * i),
               fmt::format("{} offset:{}{}", give, 4 * i, is_global(opcode_) ? dialect_.past_caches : ""));
    }
  }

  void add_operand(char file, unsigned first, unsigned dwords, ProbeSlot slot) {
    for (unsigned i = 0; i < dwords; ++i) {
      const std::string name = fmt::format("{}{}", file, first + i);
      if (std::ranges::find(probe_.slots, name, &ProbeSlot::name) != probe_.slots.end()) continue;
      const char* take = file == 'v'   ? "v_mov_b32"
                         : file == 'a' ? "v_accvgpr_write_b32"
                                       : "v_readfirstlane_b32";
      slot.name = name;
      slot.dword = i;
      add_slot(slot, fmt::format("{} {}, v4", take, name),
               fmt::format("{} v4, {}", file == 'a' ? "v_accvgpr_read_b32" : "v_mov_b32", name));
    }
  }

  // The survey's examples use one register for all operands, which would hide two that are swapped.
  void renumber(const std::string& example, unsigned skipped_vgprs) {
    const Opcode& opcode = opcode_of(example);
    probe_.is_approximate |= opcode.has(Trait::Approximate);
    static const std::regex kRegister(R"(\b([vsa])(?:\d+|\[(\d+):(\d+)\]))");
    const MemoryOperation& memory = opcode.memory;
    const bool has_address = memory.kind != MemoryOperation::Kind::None;
    const bool has_result =
        has_address ? memory.kind == MemoryOperation::Kind::Load || memory.returns ||
                          (is_global(opcode) &&
                           std::regex_search(example, std::regex(" (glc|sc0|th:TH_ATOMIC_RETURN)")))
                    : opcode.result.dwords != 0 || opcode.routing != Routing::None;
    unsigned position = 0;
    unsigned source = 0;
    std::smatch match;
    // Where only a scalar register may stand, the survey's bits name a vector one, and LLVM says so in a
    // comment.
    static const std::regex kMisplaced(R"(v0/\*.*?\*/)");
    std::string rest = std::regex_replace(example, kMisplaced, "s0");
    // It also leaves op_sel_hi at zero, which some dot products do not allow.
    static const std::regex kLowHalves(R"( op_sel_hi:\[0[,0]*\])");
    rest = std::regex_replace(rest, kLowHalves, "");
    if (const size_t base = rest.find("s[0:1]"); is_global(opcode) && base != std::string::npos)
      rest.replace(base, 6, "off");
    for (; std::regex_search(rest, match, kRegister); rest = match.suffix(), ++position) {
      const char file = match.str(1)[0];
      const unsigned dwords = match[2].matched ? std::stoi(match[3]) - std::stoi(match[2]) + 1 : 1;
      probe_.instruction += match.prefix();
      if (has_address && position == (has_result ? 1 : 0)) {
        probe_.instruction += is_global(opcode) ? "v[2:3]" : "v1";
        continue;
      }
      // A vector instruction may read only one scalar register.
      const bool shares_scalar = file == 's' && !opcode.name.starts_with("s_");
      const unsigned first =
          kFirstOperandRegister + (shares_scalar ? 0
                                   : file == 's' ? 4 * position
                                                 : skipped_vgprs + kRegistersPerOperand * position);
      probe_.instruction += dwords == 1 ? fmt::format("{}{}", file, first)
                                        : fmt::format("{}[{}:{}]", file, first, first + dwords - 1);
      const bool is_result = has_result && position == 0;
      const Type type = is_result                      ? opcode.result.type
                        : shares_scalar || source >= 3 ? Type::Int32
                                                       : opcode.sources[source++].type;
      const bool is_factor = opcode.has(Trait::WaveMatrix) && (position == 1 || position == 2);
      add_operand(file, first, dwords, {.type = type, .is_result = is_result, .repeats_rows = is_factor});
    }
    probe_.instruction += rest;
  }

  const Subtarget& subtarget_;
  Dialect dialect_;
  const Opcode& opcode_;
  Probe probe_;
  std::string before_;
  std::string after_;
};

u32 pointed_dword(const ProbeSlot& slot, std::mt19937& random) {
  // Zeros, ones, infinities, NaNs and the edges of the denormals, as 32-bit, 64-bit and 16-bit numbers.
  constexpr std::array<u32, 20> kEdges{0,          1,          31,         32,         0xffffffff,
                                       0x80000000, 0x7fffffff, 0x3f800000, 0x7f800000, 0xff800000,
                                       0x7fc00000, 0x007fffff, 0x00800000, 0x3ff00000, 0x7ff00000,
                                       0x00100000, 0x3c007c00, 0xfc000400, 0x7e0003ff, 0x80007fff};
  const u32 bits = random();
  if (slot.name.starts_with("exec")) return random() % 4 == 0 ? bits : ~u32{0};
  if (random() % 4 == 0) return kEdges[bits % kEdges.size()];
  if (random() % 4 == 0) return bits;
  // Floats near 1, whose sums and products round.
  if (slot.type == Type::F32) return (bits & 0x81ffffff) + 0x3f000000;
  if (slot.type == Type::F64 && slot.dword % 2 == 1) return (bits & 0x803fffff) + 0x3fe00000;
  if (slot.type == Type::F16) return (bits & 0x8fff8fff) + 0x38003800;
  return bits;
}

constexpr const char* kKernel = R"(
@lds = internal addrspace(3) global [512 x i32] poison, align 32
define amdgpu_kernel void @probes(ptr addrspace(1) %slots, ptr addrspace(1) %windows) #0 "amdgpu-flat-work-group-size"="{0},{0}" {{
  %round = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %start = mul i32 %round, {1}
  %own = getelementptr i8, ptr addrspace(1) %slots, i32 %start
  %offset = shl i32 %lane, 2
  %lds = getelementptr [8 x i32], ptr addrspace(3) @lds, i32 %lane
  %window = getelementptr [{0} x [8 x i32]], ptr addrspace(1) %windows, i32 %round, i32 %lane
  call void asm sideeffect "s_mov_b64 s[8:9], $0
{2}", "s,{{v0}},{{v1}},{{v[2:3]}},~{{vcc}},~{{scc}},~{{memory}}{3}"(ptr addrspace(1) %own, i32 %offset, ptr addrspace(3) %lds, ptr addrspace(1) %window)
  ret void
}}
)";

ProbeKernel kernel_of(std::span<const ProbeWriter> writers, const Subtarget& subtarget) {
  const unsigned lanes = subtarget.wave_size();
  ProbeKernel kernel{.launch = {.grid = {kRounds, 1, 1}, .block = {lanes, 1, 1}}};
  std::string code;
  for (const ProbeWriter& writer : writers) {
    kernel.probes.push_back(writer.probe());
    code += writer.code();
  }
  Bytes slots;
  std::mt19937 random(1);
  for (u32 round = 0; round < kRounds; ++round) {
    for (const Probe& probe : kernel.probes) {
      for (const ProbeSlot& slot : probe.slots) {
        std::array<u32, kMaxLanes> dwords{};
        for (unsigned lane = 0; lane < lanes; ++lane)
          dwords[lane] = slot.repeats_rows && lane >= 16 ? dwords[lane - 16] : pointed_dword(slot, random);
        const auto* first = reinterpret_cast<const u8*>(dwords.data());
        slots.insert(slots.end(), first, first + lanes * sizeof(u32));
      }
    }
  }
  constexpr unsigned kLastRegister = kFirstOperandRegister + 6 * kRegistersPerOperand - 1;
  kernel.ir = fmt::format(kKernel, lanes, slots.size() / kRounds, code,
                          clobbers('v', 4, kLastRegister) + clobbers('s', 8, 17) +
                              clobbers('s', kFirstOperandRegister, 63) +
                              (!subtarget.has(Feature::MAIInsts) ? "" : clobbers('a', 0, kLastRegister)));
  const auto add_buffer = [&](const char* name, Bytes content) {
    const u64 address = buffer_address(kernel.launch.buffers.size());
    kernel.launch.buffers.push_back(
        {.name = name, .type = ScalarType::U32, .address = address, .initial = std::move(content)});
    kernel.launch.arguments.push_back(
        {.name = name, .kind = Argument::Kind::Pointer, .bytes = Bytes(8), .pointer_offsets = {0}});
    store(kernel.launch.arguments.back().bytes.data(), address);
  };
  add_buffer("slots", std::move(slots));
  add_buffer("windows", Bytes(size_t{kRounds} * lanes * kWindowDwords * sizeof(u32)));
  return kernel;
}

}  // namespace

std::vector<ProbeKernel> make_probe_kernels(const Target& target) {
  const Subtarget& subtarget = subtarget_of(target);
  std::vector<ProbeWriter> writers;
  for (const std::string& example : instructions_to_probe(target)) writers.emplace_back(example, subtarget);
  std::vector<ProbeKernel> kernels;
  for (size_t first = 0; first < writers.size(); first += kProbesPerKernel)
    kernels.push_back(kernel_of(
        std::span(writers).subspan(first, std::min(kProbesPerKernel, writers.size() - first)), subtarget));
  return kernels;
}

}  // namespace lanediff
