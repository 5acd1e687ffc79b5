#pragma once

#include "devices/hip/runtime/common/reporter.h"
#include "devices/hip/runtime/common/snapshot.h"

namespace lanediff::hip {

// Saves launches as cases, each distinct one once, in a folder that other processes may be filling too.
class Capturer {
 public:
  Capturer(CaptureSettings settings, Reporter& reporter);

  // False for a launch that the settings leave out.
  bool wants(const Function& function) const;
  // `launch` is a snapshot with its pointers marked, and `outputs` is what its buffers held afterwards. One
  // that cannot be saved is reported as undecided. Buffers that hold junk get no expected values.
  void save(const Function& function, const Target& target, Launch launch, std::vector<Bytes> outputs,
            const MemoryMap& memory, bool has_finished, bool has_effect,
            const std::set<std::string>& with_junk = {});

 private:
  void write(const Function& function, const Target& target, Launch launch);
  bool enqueue(const fs::path& draft, const std::string& ending);
  bool publish(const fs::path& draft, const std::string& label);

  CaptureSettings settings_;
  Reporter& reporter_;
  std::function<bool(const std::string&)> selects_;
  std::map<std::string, u64> saved_;
  // The digests of those that this process has put into a queue.
  std::set<std::string> queued_;
  u64 saved_bytes_ = 0;
};

}  // namespace lanediff::hip
