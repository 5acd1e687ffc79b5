// LLVM's AMDGPUUsage, "Kernel Descriptor" and "Initial Kernel Execution State".

#include "emulator/wave_setup.h"

#include "emulator/buffer_resource.h"

namespace lanediff {
namespace {

// Where arguments are preloaded, a wave starts after the code that would load them.
constexpr u64 kPreloadPrologueBytes = 256;

class WaveSetup {
 public:
  WaveSetup(Wave& wave, const Dispatch& dispatch)
      : wave_(wave),
        dispatch_(dispatch),
        descriptor_(dispatch.kernel.descriptor),
        processor_(dispatch.program.processor()) {}

  std::vector<PresetRegister> run() && {
    Registers& registers = wave_.registers;
    const u64 first_item = u64{wave_.index} * registers.wave_size;
    const u64 exec = low_bits(volume(dispatch_.launch.block) - first_item) & registers.all_lanes;
    push_user_sgprs();
    next_ = bits(descriptor_.rsrc2, 5, 1);
    push_system_sgprs();
    set_workitem_ids(first_item, exec);
    next_ = kExec;
    push_pair(exec);
    if (processor_.has_architected_scratch) {
      next_ = kFlatScratch;
      push_pair(wave_.scratch_address());
    }
    registers.mode = bits(descriptor_.rsrc1, 19, 12) | (bit(descriptor_.rsrc1, 21) ? mode::kDx10Clamp : 0) |
                     (bit(descriptor_.rsrc1, 23) ? mode::kIeee : 0) |
                     (bit(descriptor_.rsrc1, 26) ? mode::kF16Overflow : 0);
    wave_.block = &dispatch_.program.block_at(dispatch_.program.base() + dispatch_.kernel.entry +
                                                  (preloaded_dwords() != 0 ? kPreloadPrologueBytes : 0),
                                              dispatch_.wave_size);
    return std::move(preset_);
  }

 private:
  void push(u32 value) {
    wave_.registers.scalars[next_] = value;
    preset_.push_back({next_++, ~u64{0}});
  }

  void push_pair(u64 value) {
    push(static_cast<u32>(value));
    push(static_cast<u32>(value >> 32));
  }

  unsigned preloaded_dwords() const {
    return processor_.preloads_kernargs ? bits(descriptor_.kernarg_preload, 6, 0) : 0;
  }

  void push_user_sgprs() {
    const auto wants = [&](unsigned property) { return bit(descriptor_.code_properties, property); };
    if (wants(0)) {
      for (const u32 word : scratch_resource(processor_.family(), kScratchBase, dispatch_.wave_size))
        push(word);
    }
    if (wants(1)) push_pair(kDispatchPacketBase);
    if (wants(2)) push_pair(kQueueBase);
    if (wants(3)) push_pair(kKernargBase);
    if (wants(4)) push_pair(0);  // The dispatch id.
    if (wants(5)) push_pair(kScratchBase);
    if (wants(6)) push(dispatch_.scratch_bytes);
    const Reg user_sgprs = bits(descriptor_.rsrc2, 5, 1);
    for (unsigned i = 0; i < preloaded_dwords() && next_ < user_sgprs; ++i) {
      const size_t offset = (size_t{bits(descriptor_.kernarg_preload, 15, 7)} + i) * 4;
      if (offset >= dispatch_.kernargs.size()) break;
      push(load<u32>(&dispatch_.kernargs[offset]));
    }
  }

  void push_system_sgprs() {
    const Dim3 id = dispatch_.workgroup_id(wave_.workgroup);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (bit(descriptor_.rsrc2, 7 + axis)) push(id[axis]);
    }
    if (bit(descriptor_.rsrc2, 10))
      push((wave_.index == 0 ? 1U << 31 : 0) | (processor_.tells_wave_index ? wave_.index << 20 : 0) |
           wave_.index << 6 | dispatch_.waves_per_workgroup);
    if (bit(descriptor_.rsrc2, 0) && !processor_.has_architected_scratch)
      push(wave_.scratch_address() - kScratchBase);
  }

  void set_workitem_ids(u64 first_item, u64 exec) {
    const Dim3& block = dispatch_.launch.block;
    const unsigned axes = std::min(bits(descriptor_.rsrc2, 12, 11) + 1, 3U);
    const bool is_packed = processor_.packs_workitem_ids;
    for (const unsigned lane : LanesOf(exec)) {
      const auto item = static_cast<u32>(first_item + lane);
      const Dim3 id{item % block[0], item / block[0] % block[1], item / block[0] / block[1]};
      wave_.registers.vector(kVgpr0)[lane] = id[0];
      for (unsigned axis = 1; axis < axes; ++axis) {
        if (is_packed) {
          wave_.registers.vector(kVgpr0)[lane] |= id[axis] << (10 * axis);
        } else {
          wave_.registers.vector(kVgpr0 + axis)[lane] = id[axis];
        }
      }
    }
    for (unsigned i = 0; i < (is_packed ? 1 : axes); ++i)
      preset_.push_back({static_cast<Reg>(kVgpr0 + i), exec});
  }

  Wave& wave_;
  const Dispatch& dispatch_;
  const KernelDescriptor& descriptor_;
  const Processor& processor_;
  Reg next_ = 0;
  std::vector<PresetRegister> preset_;
};

}  // namespace

std::vector<PresetRegister> set_up_wave(Wave& wave, const Dispatch& dispatch, const Junk& junk) {
  Registers& registers = wave.registers;
  const u64 place = (wave.workgroup * kMaxWavesPerWorkgroup + wave.index) * 4;
  junk.fill(registers.scalars.data(), kScalarCount * sizeof(u32), place);
  registers.scalars[kScc] &= 1;
  junk.fill(&registers.vector(kVgpr0), dispatch.vgprs * sizeof(Lanes), place + 1);
  junk.fill(&registers.vector(kAgpr0), dispatch.agprs * sizeof(Lanes), place + 2);
  wave.scratch.reset(junk, place + 3);
  wave.audience.reset();
  registers.clock = 0;
  wave.clause_start = ~u64{0} / 2;
  wave.state = Wave::State::Ready;
  return WaveSetup(wave, dispatch).run();
}

}  // namespace lanediff
