#pragma once

#include <functional>

#include "case/case.h"
#include "devices/device.h"
#include "judge/checked_run.h"
#include "result/result.h"
#include "toolchain/build.h"

namespace llvm {
class ThreadPoolInterface;
}

namespace lanediff {

class Captures;
class HintsFile;

struct JudgeSettings {
  // One, or BEFORE and AFTER.
  std::vector<std::shared_ptr<const Build>> builds;
  RunSettings run;
  DeviceSettings device;
  // Nothing is launched. There are then no builds for code that is already built.
  bool only_scans = false;
  // Without it only the checkers are asked, and no value is compared.
  bool uses_expected = true;
  // IR instructions of a wave, for one launch. With 0 the reference is not asked.
  u64 reference_steps = 10'000'000;
  // Unless the user has set them, those are for each workgroup, and these for the launch.
  u64 reference_launch_steps = 2'000'000'000;
  // The share of a kernel's own code that inferred launches must run for a pass. With 0, changed code need
  // not run either.
  double min_coverage = 0.8;
  // Scales the search for launches.
  unsigned effort = 1;
  std::shared_ptr<const HintsFile> hints;
  // If not, a kernel is judged only on its captures, and one with none is left out.
  bool infers_launches = true;
  // Whether a source with a `main` is built and run. If not, its kernels get inferred launches.
  bool runs_programs = true;
  std::chrono::seconds compile_time_limit{300};
  // Picks cases by their path, and kernels by their name. All, if it is empty.
  std::function<bool(const std::string&)> selects;
  // Of a bare file's kernels, only these symbols are judged.
  std::optional<std::set<std::string>> only_kernels;
  // Is shown the launch before it runs, and may throw InputError.
  std::function<void(const Launch&)> inspect_launch;
  // Is given the last build's buffers after a run that finished.
  std::function<void(const Launch&, const std::vector<Bytes>&)> take_outputs;
  // Where each bare kernel's deciding launch is written, as a case.
  std::optional<fs::path> save_folder;
  // Where each case's intermediate files are written.
  std::optional<fs::path> temps_folder;
  // Whether a failure keeps the steps of its wave.
  bool traces_waves = true;
  // Is given a bare kernel's deciding launch, with the kernel's result.
  std::function<void(const Case&, const Result&)> take_case;
  // Whether the run has no other file or target.
  bool is_only_task = true;
  // Set for a file of a project, which need not have kernels.
  std::shared_ptr<Captures> project_captures;
  // The threads that share a file's kernels, if any.
  llvm::ThreadPoolInterface* pool = nullptr;
};

// A Vulkan driver is both a build and the device that runs it. Throws InputError.
void require_builds_for_device(const JudgeSettings& settings);

// One result for a case file, and one for each kernel of a bare kernel file. Bad input is a result too.
std::vector<Result> judge_case(const fs::path& file, const std::optional<Target>& target,
                               const JudgeSettings& settings);
// The same for a case in memory. Its `file` only names it, and is where relative paths in its flags start.
std::vector<Result> judge_case(const Case& subject, const std::optional<Target>& target,
                               const JudgeSettings& settings);

}  // namespace lanediff
