#include "devices/hip/runtime/stand_in/properties.h"

#include <llvm/ADT/StringExtras.h>
#include "devices/hip/runtime/common/device_properties.h"
#include "devices/hip/runtime/stand_in/api.h"
#include "subtarget/subtarget.h"
#include "support/llvm_processors.h"

namespace lanediff::hip {
namespace {

constexpr int kNone = -1;
constexpr u64 kClockKhz = 1'000'000;
// hipDeviceArch_t: all its bits but funnel shifts, the extended barriers, surfaces and dynamic parallelism.
constexpr u64 kArchitectureFlags = 0b0'1001'0111'1111'1111;

constexpr size_t kNameBytes = 256;

// One that is not listed is 0.
struct Property {
  // As a hipDeviceAttribute_t.
  int attribute;
  // As a field of each layout.
  int first_offset;
  int r0600_offset;
  size_t bytes;
  u64 value;
};

std::vector<Property> properties_of(const Subtarget& subtarget) {
  const u64 lds = subtarget.lds_bytes;
  const u64 waves = subtarget.most_waves();
  llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(name_in_llvm(subtarget.name));
  version.Stepping = llvm::hexDigitValue(subtarget.name.back());
  return {
      {84, 256, 288, 8, kDeviceBytes},           // totalGlobalMem
      {74, 264, 296, 8, lds},                    // sharedMemPerBlock
      {75, kNone, 696, 8, lds},                  // sharedMemPerBlockOptin
      {76, kNone, 640, 8, lds},                  // sharedMemPerMultiprocessor
      {10002, 376, 1416, 8, lds},                // maxSharedMemoryPerMultiProcessor
      {71, 272, 304, 4, 65536},                  // regsPerBlock
      {72, kNone, 648, 4, 65536},                // regsPerMultiprocessor
      {87, 276, 308, 4, subtarget.wave_size()},  // warpSize
      {56, 280, 320, 4, kMaxBlockVolume},        // maxThreadsPerBlock
      {26, 284, 324, 4, kMaxBlockVolume},        // maxThreadsDim[0]
      {27, 288, 328, 4, kMaxBlockVolume},        // maxThreadsDim[1]
      {28, 292, 332, 4, kMaxBlockVolume},        // maxThreadsDim[2]
      {29, 296, 336, 4, INT32_MAX},              // maxGridSize[0]
      {30, 300, 340, 4, INT32_MAX},              // maxGridSize[1]
      {31, 304, 344, 4, INT32_MAX},              // maxGridSize[2]
      {5, 308, 348, 4, kClockKhz},               // clockRate
      {60, 312, 608, 4, kClockKhz},              // memoryClockRate
      {10000, 352, 1424, 4, kClockKhz},          // clockInstructionRate
      {10017, kNone, kNone, 4, kClockKhz},       // wallClockRate
      {59, 316, 612, 4, 2048},                   // memoryBusWidth
      {83, 320, 352, 8, INT32_MAX},              // totalConstMem
      {23, 328, 360, 4, version.Major},          // major
      {61, 332, 364, 4, version.Minor},          // minor
      {kNone, 392, kNone, 4, version.Major * 100 + version.Minor * 10 + version.Stepping},  // gcnArch
      {63, 336, 388, 4, kComputeUnits},                  // multiProcessorCount
      {10015, kNone, kNone, 4, kComputeUnits},           // physicalMultiProcessorCount
      {19, 340, 616, 4, 4 << 20},                        // l2CacheSize
      {57, 344, 624, 4, waves * subtarget.wave_size()},  // maxThreadsPerMultiProcessor
      {25, kNone, 712, 4, waves},                        // maxBlocksPerMultiProcessor
      {kNone, 356, 1428, 4, kArchitectureFlags},         // arch
      {8, 360, 576, 4, 1},                               // concurrentKernels
      {3, 388, 400, 4, 1},                               // canMapHostMemory
      {4, kNone, 684, 4, 1},                             // canUseHostPointerForRegisteredMem
      {90, kNone, 728, 4, 1},                            // hostRegisterSupported
      {85, kNone, 604, 4, 1},                            // unifiedAddressing
      {24, 772, 652, 4, 1},                              // managedMemory
      {9, 780, 676, 4, 1},                               // concurrentManagedAccess
      {13, 776, 708, 4, 1},                              // directManagedMemAccessFromHost
      {88, kNone, 744, 4, 1},                            // memoryPoolsSupported
      {78, kNone, 628, 4, 1},                            // streamPrioritiesSupported
      {2, kNone, 600, 4, 1},                             // asyncEngineCount
      {10011, 764, 1464, 4, 1},                          // isLargeBar
      {10012, 768, 1468, 4, 2},                          // asicRevision
      {58, 712, 312, 8, INT32_MAX},                      // memPitch
      {81, 720, 368, 8, kPitchAlignment},                // textureAlignment
      {82, 728, 376, 8, kPitchAlignment},                // texturePitchAlignment
  };
}

std::string name_of_device(Device& device) {
  return fmt::format("lanediff emulator ({})", device.target().processor);
}

// A GPU has each of its features either on or off. From RDNA 2 on there are none.
std::string full_target_id(Target target) {
  if (subtarget_of(target).has(Feature::SupportsSRAMECC)) target.sramecc = target.sramecc.value_or(true);
  if (has_feature(target, Feature::SupportsXNACK)) target.xnack = target.xnack.value_or(false);
  return target.id();
}

Status describe(char* properties, int ordinal, PropertiesLayout layout, int Property::* offset) {
  return call([&](Device& device) {
    require_device(ordinal);
    std::memset(&out(properties), 0, layout.bytes);
    name_of_device(device).copy(properties, kNameBytes - 1);
    full_target_id(device.target()).copy(properties + layout.target_id_at, kNameBytes - 1);
    for (const Property& property : properties_of(subtarget_of(device.target()))) {
      if (property.*offset != kNone)
        std::memcpy(properties + property.*offset, &property.value, property.bytes);
    }
  });
}

Status write_text(char* to, int room, int ordinal, const std::function<std::string(Device&)>& text) {
  return call([&](Device& device) {
    require_device(ordinal);
    require(to != nullptr && room > 0);
    std::snprintf(to, room, "%s", text(device).c_str());
  });
}

}  // namespace

int workgroups_in_a_unit(Device& device, const Kernel& kernel, u64 workgroup_size, u64 dynamic_lds) {
  constexpr u64 kSimds = 4;
  const Subtarget& subtarget = subtarget_of(device.target());
  const u64 file = subtarget.simd_vgprs * 64 / kernel.wave_size;
  const u64 waves = std::min<u64>(subtarget.most_waves() * subtarget.wave_size() / kernel.wave_size,
                                  file / vgprs_of(device, kernel) * kSimds);
  const u64 lds = std::max<u64>(kernel.descriptor.lds_bytes + dynamic_lds, 1);
  return std::min(waves / (align_up(workgroup_size, kernel.wave_size) / kernel.wave_size),
                  subtarget.lds_bytes / lds);
}

int vgprs_of(Device& device, const Kernel& kernel) {
  return kernel.descriptor.vgpr_granules * subtarget_of(device.target()).vgpr_granule(kernel.wave_size);
}

extern "C" {

Status hipGetDeviceProperties(char* properties, int ordinal) {
  return describe(properties, ordinal, kFirstLayout, &Property::first_offset);
}
HIP_ALIAS(hipGetDevicePropertiesR0000, hipGetDeviceProperties)
Status hipGetDevicePropertiesR0600(char* properties, int ordinal) {
  return describe(properties, ordinal, kR0600Layout, &Property::r0600_offset);
}

Status hipDeviceGetAttribute(int* value, int attribute, int ordinal) {
  return call([&](Device& device) {
    require_device(ordinal);
    require(attribute >= 0);
    out(value) = 0;
    for (const Property& property : properties_of(subtarget_of(device.target()))) {
      if (property.attribute == attribute) *value = std::min<u64>(property.value, INT32_MAX);
    }
  });
}

Status hipDeviceComputeCapability(int* major, int* minor, int ordinal) {
  constexpr int kMajor = 23;
  constexpr int kMinor = 61;
  const Status status = hipDeviceGetAttribute(major, kMajor, ordinal);
  return status == Status::Success ? hipDeviceGetAttribute(minor, kMinor, ordinal) : status;
}

Status hipDeviceGetName(char* name, int room, int ordinal) {
  return write_text(name, room, ordinal, name_of_device);
}
Status hipDeviceGetPCIBusId(char* id, int room, int ordinal) {
  return write_text(id, room, ordinal, [](Device&) { return "0000:00:00.0"; });
}
Status hipDeviceGetUuid(std::array<char, 16>* uuid, int) { return answer(uuid, std::array<char, 16>{}); }
Status hipDeviceTotalMem(size_t* bytes, int) { return answer(bytes, kDeviceBytes); }

}  // extern "C"
}  // namespace lanediff::hip
