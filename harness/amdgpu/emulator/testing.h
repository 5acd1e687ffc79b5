#pragma once

#include <fmt/core.h>

#include "case/testing.h"
#include "emulator/run.h"
#include "toolchain/build.h"

// For tests only: kernels written in assembly.
namespace lanediff {

// `body` starts with the buffers' addresses in s[16:17], s[18:19] and so on, the workgroup's id in s24, the
// work-item's id in v0, four times that in v1, and scratch ready (its resource is in s[0:3] where the target
// has one). No wait or wait state is pending, and s_endpgm follows it.
struct TestKernel {
  std::string body;
  std::string target = "gfx900";
  // At most four.
  std::vector<std::vector<u32>> buffers{std::vector<u32>(64)};
  Dim3 grid{1, 1, 1};
  Dim3 block{64, 1, 1};
  u32 lds = 0;
  u32 scratch = 0;
  unsigned vgprs = 128;
  // More lines for the kernel descriptor, such as ".amdhsa_ieee_mode 0". Denormals are kept unless they say
  // so.
  std::string directives;
  unsigned wave_size = kDefaultWaveSize;
  unsigned sgprs = 96;
  // From CDNA 2 on; as many as the VGPRs unless it is set.
  std::optional<unsigned> agprs;
  std::optional<u32> stack;
  SourceBounds bounds;
  // The body may name halves of registers, such as v4.h, on RDNA 4 too.
  bool names_halves = false;

  std::string source() const {
    const Subtarget& subtarget = subtarget_of(Target::parse(target));
    const bool sets_up_scratch = !subtarget.has(Feature::ArchitectedFlatScratch);
    std::string descriptor = directives + '\n';
    if (directives.find("denorm_mode_32") == std::string::npos)
      descriptor += ".amdhsa_float_denorm_mode_32 3\n";
    if (subtarget.has_unified_vgprs()) descriptor += fmt::format(".amdhsa_accum_offset {}\n", vgprs);
    descriptor += sets_up_scratch
                      ? ".amdhsa_user_sgpr_private_segment_buffer 1\n.amdhsa_user_sgpr_flat_scratch_init 1\n"
                        ".amdhsa_system_sgpr_private_segment_wavefront_offset 1\n"
                      : ".amdhsa_enable_private_segment 1\n";
    const char* flat_scratch =
        !subtarget.has(Feature::GFX10Insts)
            ? "s_add_u32 flat_scratch_lo, s6, s9\ns_addc_u32 flat_scratch_hi, s7, 0"
            : "s_add_u32 s6, s6, s9\ns_addc_u32 s7, s7, 0\n"
              "s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s6\ns_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s7";
    const std::string prologue = sets_up_scratch
                                     ? fmt::format(
                                           "s_load_dwordx8 s[16:23], s[4:5], 0\ns_mov_b32 s24, s8\n{}\n"
                                           "s_add_u32 s0, s0, s9\ns_addc_u32 s1, s1, 0",
                                           flat_scratch)
                                     : fmt::format("s_load_dwordx8 s[16:23], s[0:1], 0\ns_mov_b32 s24, {}",
                                                   subtarget.has(Feature::GFX12Insts) ? "ttmp9" : "s2");
    return fmt::format(
        ".text\n.globl k\n.p2align 8\n.type k,@function\nk:\n{}\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt "
        "lgkmcnt(0)\ns_nop 7\n"
        "{}\ns_endpgm\n.Lend:\n.size k, .Lend - k\n.rodata\n.p2align 6\n.amdhsa_kernel "
        "k\n.amdhsa_kernarg_size 32\n"
        ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_vgpr {}\n.amdhsa_next_free_sgpr {}\n"
        ".amdhsa_group_segment_fixed_size {}\n.amdhsa_private_segment_fixed_size {}\n{}.end_amdhsa_kernel\n",
        prologue, body, subtarget.has_unified_vgprs() ? vgprs + agprs.value_or(vgprs) : vgprs, sgprs, lds,
        scratch, descriptor);
  }

  Launch launch() const {
    Launch launch{.grid = grid, .block = block, .stack_bytes = stack};
    for (const std::vector<u32>& words : buffers) {
      const auto* first = reinterpret_cast<const u8*>(words.data());
      const u64 address = buffer_address(launch.buffers.size());
      const std::string name = fmt::format("buffer{}", launch.buffers.size());
      launch.buffers.push_back({.name = name,
                                .type = ScalarType::U32,
                                .address = address,
                                .initial = Bytes(first, first + 4 * words.size())});
      launch.arguments.push_back({.name = name, .kind = Argument::Kind::Pointer, .bytes = Bytes(8)});
      store(launch.arguments.back().bytes.data(), address);
    }
    return launch;
  }

  std::shared_ptr<const CodeObject> assemble() const {
    const TemporaryFolder folder;
    std::vector<std::string> flags;
    if (wave_size != kDefaultWaveSize) flags.push_back(fmt::format("-mattr=+wavefrontsize{}", wave_size));
    if (names_halves) flags.emplace_back("-mattr=+real-true16");
    const Module module = Build::resolve("llc-22")->compile(
        {.source = folder.write("k.s", source()), .target = Target::parse(target), .flags = flags});
    if (module.failure) throw std::runtime_error(module.failure->message);
    return load_code_objects(module.code, std::nullopt).at(0);
  }
};

class LoadedTestKernel {
 public:
  explicit LoadedTestKernel(const TestKernel& kernel)
      : program_(kernel.assemble()),
        launch_(kernel.launch()),
        dispatch_(program_, program_.code().kernels().at(0), launch_, kernel.bounds) {}

  const Dispatch& dispatch() const { return dispatch_; }
  Run run(const RunOptions& options = {}) const { return run_on_emulator(dispatch_, options); }

 private:
  Program program_;
  Launch launch_;
  Dispatch dispatch_;
};

// The first buffer after a run that must finish.
inline std::vector<u32> output_of(const TestKernel& kernel, const RunOptions& options = {}) {
  const Run run = LoadedTestKernel(kernel).run(options);
  EXPECT_TRUE(run.finished()) << run.stop.message;
  return elements_of<u32>(run.buffers.at(0));
}

template <class Function>
std::vector<u32> for_each_index(u32 count, Function function) {
  std::vector<u32> values(count);
  for (u32 i = 0; i < count; ++i) values[i] = function(i);
  return values;
}

}  // namespace lanediff
