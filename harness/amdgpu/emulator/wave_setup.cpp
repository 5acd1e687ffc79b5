// LLVM's AMDGPUUsage, "Kernel Descriptor" and "Initial Kernel Execution State".

#include "emulator/wave_setup.h"

#include "emulator/buffer_resource.h"

namespace lanediff {
namespace {

class WaveSetup {
 public:
  WaveSetup(Wave& wave, const Dispatch& dispatch)
      : wave_(wave),
        dispatch_(dispatch),
        descriptor_(dispatch.kernel.descriptor),
        subtarget_(dispatch.subtarget()) {}

  std::vector<PresetRegister> run() && {
    Registers& registers = wave_.registers;
    const u64 first_item = u64{wave_.index} * registers.wave_size;
    const u64 exec = low_bits(volume(dispatch_.launch.block) - first_item) & registers.all_lanes;
    push_user_sgprs();
    next_ = descriptor_.user_sgprs.count;
    push_system_sgprs();
    if (subtarget_.has(Feature::ArchitectedSGPRs)) push_trap_temporaries();
    set_workitem_ids(first_item, exec);
    next_ = kExec;
    push_pair(exec);
    if (subtarget_.has(Feature::ArchitectedFlatScratch)) {
      next_ = kFlatScratch;
      push_pair(wave_.scratch_address());
    }
    registers.mode =
        descriptor_.float_mode | (descriptor_.dx10_clamp ? mode::kDx10Clamp : 0) |
        (descriptor_.ieee_mode ? mode::kIeee : 0) |
        (descriptor_.fp16_overflow && subtarget_.has(Feature::GFX9Insts) ? mode::kF16Overflow : 0) |
        (subtarget_.has(Feature::GFX12Insts) ? mode::kImpliedOnGfx12 : 0);
    wave_.block = &dispatch_.program.block_at(
        dispatch_.program.base() + dispatch_.kernel.entry + bytes_before_start(dispatch_.kernel, subtarget_),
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
    return subtarget_.has(Feature::KernargPreload) ? descriptor_.user_sgprs.kernarg_preload_length : 0;
  }

  void push_user_sgprs() {
    const KernelDescriptor::UserSgprs& wants = descriptor_.user_sgprs;
    if (wants.private_segment_buffer) {
      for (const u32 word : scratch_resource(subtarget_.family, kScratchBase, dispatch_.wave_size))
        push(word);
    }
    if (wants.dispatch_ptr) push_pair(kDispatchPacketBase);
    if (wants.queue_ptr) push_pair(kQueueBase);
    if (wants.kernarg_segment_ptr) push_pair(kKernargBase);
    if (wants.dispatch_id) push_pair(0);
    // GCN 3 gives an offset from a hidden base, and a size.
    if (wants.flat_scratch_init)
      push_pair(subtarget_.has(Feature::GFX9Insts) ? kScratchBase : u64{dispatch_.scratch_bytes} << 32);
    if (wants.private_segment_size) push(dispatch_.scratch_bytes);
    for (unsigned i = 0; i < preloaded_dwords() && next_ < wants.count; ++i) {
      const size_t offset = (size_t{wants.kernarg_preload_offset} + i) * 4;
      if (offset >= dispatch_.kernargs.size()) break;
      push(load<u32>(&dispatch_.kernargs[offset]));
    }
  }

  void push_system_sgprs() {
    const Dim3 id = dispatch_.workgroup_id(wave_.workgroup);
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (descriptor_.workgroup_id[axis] && !subtarget_.has(Feature::ArchitectedSGPRs)) push(id[axis]);
    }
    const u32 place = (wave_.index == 0 ? 1U << 31 : 0) |
                      (subtarget_.has(Feature::WaveIndexInWorkgroupInfo) ? wave_.index << 20 : 0);
    // RDNA 4 has the wave's place in TTMP8 alone (RDNA4, section 3.5.3.4).
    if (descriptor_.workgroup_info)
      push((subtarget_.has(Feature::ArchitectedSGPRs) ? 0 : place) | wave_.index << 6 |
           dispatch_.waves_per_workgroup);
    if (descriptor_.enable_private_segment && !subtarget_.has(Feature::ArchitectedFlatScratch))
      push(wave_.scratch_address() - kScratchBase);
  }

  // RDNA4, section 3.5.3.4.
  void push_trap_temporaries() {
    const Dim3 id = dispatch_.workgroup_id(wave_.workgroup);
    const bool has_y_and_z = descriptor_.workgroup_id[1] || descriptor_.workgroup_id[2];
    next_ = kTtmp0 + (has_y_and_z ? 7 : 8);
    if (has_y_and_z) push((descriptor_.workgroup_id[2] ? id[2] << 16 : 0) | bits(id[1], 15, 0));
    push(u32{has_y_and_z} << 30 | wave_.index << 25);
    push(id[0]);
  }

  void set_workitem_ids(u64 first_item, u64 exec) {
    const Dim3& block = dispatch_.launch.block;
    const unsigned axes = descriptor_.workitem_id_axes;
    const bool is_packed = subtarget_.has(Feature::PackedTID);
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
  const Subtarget& subtarget_;
  Reg next_ = 0;
  std::vector<PresetRegister> preset_;
};

}  // namespace

u64 bytes_before_start(const Kernel& kernel, const Subtarget& subtarget) {
  constexpr u64 kPrologueBytes = 256;
  const bool preloads =
      subtarget.has(Feature::KernargPreload) && kernel.descriptor.user_sgprs.kernarg_preload_length != 0;
  return preloads ? kPrologueBytes : 0;
}

std::vector<PresetRegister> set_up_wave(Wave& wave, const Dispatch& dispatch, const Junk& junk) {
  Registers& registers = wave.registers;
  const u64 place = (wave.workgroup * kMaxWavesPerWorkgroup + wave.index) * 4;
  junk.fill(registers.scalars.data(), kScalarCount * sizeof(u32), place);
  registers.scalars[kScc] &= 1;
  junk.fill(&registers.vector(kVgpr0), dispatch.vgprs * sizeof(Lanes), place + 1);
  junk.fill(&registers.vector(kAgpr0), dispatch.agprs * sizeof(Lanes), place + 2);
  wave.scratch.reset(junk, place + 3);
  wave.observer_mask.reset();
  registers.clock = registers.last_clock_read = 0;
  wave.clause_start = ~u64{0} / 2;
  wave.state = Wave::State::Ready;
  wave.has_signalled = wave.is_barrier_complete = false;
  return WaveSetup(wave, dispatch).run();
}

}  // namespace lanediff
