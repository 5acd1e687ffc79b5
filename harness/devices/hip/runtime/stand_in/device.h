#pragma once

#include <mutex>

#include "devices/hip/runtime/common/fat_binaries.h"
#include "devices/hip/runtime/stand_in/device_memory.h"
#include "devices/hip/runtime/stand_in/launcher.h"
#include "devices/hip/runtime/stand_in/streams.h"

namespace lanediff::hip {

// 5, 6 or 7.
int release();

// A program may try one module after another, as Tensile does. Few look at what a launch returns.
enum class LoadFailure : u8 { MayBeHandled, Counts };

// The one GPU that a program sees. All work is done by the time that the call which asked for it returns.
class Device {
 public:
  // Never destroyed, since programs call HIP from their own destructors.
  static Device& get();

  // Fixed at first use: the user's, or else one that the program has code for.
  const Target& target(const std::vector<Target>& offered = {});
  std::unique_ptr<Module> load(std::string_view image, const std::optional<std::string>& origin,
                               LoadFailure weight);
  void unload(const Module& module);
  // The variable's address, by which the host may change it from now on.
  void* expose(Module& module, const Symbol& variable);
  // Checks the launch as HIP does, and returns the work of running it. Throws Refusal.
  Work prepare(KernelCall call);

  std::recursive_mutex mutex;
  const HostedSettings settings = HostedSettings::from_environment(HostedLibrary::StandIn);
  Reporter reporter{settings};
  DeviceMemory memory;
  FatBinaries binaries{[this](FatBinary& binary) { load(binary); }};
  Streams streams;
  // By hipLimit_t: the stack of each lane, the printf buffer, the heap.
  static constexpr unsigned kStackLimit = 0;
  std::array<size_t, 3> limits{1024, 4 << 20, 8 << 20};
  // What a kernel that did not finish left the device with. Only a reset clears it.
  Status failure = Status::Success;
  // Why the last module that was refused did not load.
  std::optional<std::string> refused_module;

 private:
  void load(FatBinary& binary);

  Launcher launcher_{settings, memory, reporter};
  std::optional<Target> target_ = settings.target;
};

}  // namespace lanediff::hip
