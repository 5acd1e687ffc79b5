#pragma once

#include <optional>
#include <set>
#include <string>

#include "case/target.h"
#include "support/bytes.h"
#include "support/files.h"

namespace lanediff {

// Each has its own environment variable, so that one can run in front of the other.
enum class HostedLibrary : u8 {
  // The libamdhip64 that runs kernels on the emulator.
  StandIn,
  // What only captures launches, in front of a real runtime.
  Recorder,
};

struct CaptureSettings {
  fs::path folder;
  // A regular expression for kernel names.
  std::optional<std::string> filter;
  std::optional<u64> most_for_a_kernel;
  bool saves_expected = false;
  // Those that change no memory.
  bool keeps_idle_launches = false;
  // lanediff judges and removes each case while the program runs, so there is no limit, but the program may
  // have to wait.
  bool is_queue = false;
};

// What lanediff tells its library in a user's program, and in all that the program starts.
struct HostedSettings {
  // Where the library leaves its results. With none, it prints them.
  std::optional<fs::path> journal;
  // With none, one that the program has code for.
  std::optional<Target> target;
  std::optional<u64> workgroup_steps;
  std::optional<u64> launch_steps;
  std::set<std::string> ignored_rules;
  unsigned threads = 1;
  std::optional<CaptureSettings> capture;
  // The code object of a program that was built without one. Only its launches are captured.
  std::optional<fs::path> own_code;

  // NAME=value
  std::string as_environment(HostedLibrary library) const;
  // The defaults, where lanediff did not start the program.
  static HostedSettings from_environment(HostedLibrary library);
};

}  // namespace lanediff
