#pragma once

// Real devices. Each runs in a child process, so that a fault or a hang there ends one run alone.

#include <chrono>

#include "case/launch.h"
#include "support/files.h"

namespace lanediff {

enum class DeviceKind : u8 { Emulator, Hip, Vulkan };

std::string_view name_of(DeviceKind kind);

struct DeviceSettings {
  DeviceKind kind = DeviceKind::Emulator;
  unsigned gpu = 0;
  unsigned repeats = 1;
  // For one launch.
  std::chrono::seconds time_limit{60};
};

struct DeviceRun {
  enum class End : u8 {
    Finished,
    // A memory fault, a lost device, or a store into the guard words around a buffer.
    Faulted,
    // The kernel ran a trap instruction, as a failed assert does.
    Trapped,
    // The runtime itself says that it will never end.
    Hung,
    TimedOut,
    // The driver's own compiler crashed, or refused the shader.
    CompilerCrashed,
  };

  End end = End::Finished;
  std::string message;
  // The buffer whose guard words changed, if that is the fault.
  std::string buffer;
  // For each repeat that finished, the launch's buffers and variables in its order.
  std::vector<std::vector<Bytes>> outputs;
  // Of the slowest repeat.
  double seconds = 0;
  // On Vulkan; 0 where the driver may vary it.
  u32 subgroup_size = 0;
};

}  // namespace lanediff
