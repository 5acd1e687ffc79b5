#include "hunt/hunt.h"

#include <future>
#include <regex>

#include "generate/generate.h"
#include "isa/processor.h"
#include "judge/trial.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Clock = std::chrono::steady_clock;

// Starting a compiler and a linker takes longer than compiling one kernel.
constexpr u64 kKernelsPerModule = 16;

std::vector<Target> targets_known_to(const Build& build) {
  const TemporaryFolder folder;
  const fs::path source = folder.write("empty.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n");
  std::vector<Target> targets;
  std::string refusal;
  for (const Processor& processor : emulated_processors()) {
    const Target plain{.processor = std::string(processor.name)};
    if (const Module module = build.compile({.source = source, .target = plain}); module.failure) {
      refusal = module.failure->message;
      continue;
    }
    for (const bool xnack : {false, true}) targets.emplace_back(plain).xnack = xnack;
  }
  if (targets.empty()) throw InputError("{} compiles for no emulated target:\n{}", build.word(), refusal);
  return targets;
}

class Hunter {
 public:
  Hunter(const JudgeSettings& settings, const HuntOptions& options)
      : settings_(settings),
        options_(options),
        deadline_(start_ + std::chrono::duration_cast<Clock::duration>(options.time)),
        triage_(settings, options.folder, options.jobs, deadline_, options.on_cause) {
    hunt_.targets = options.targets.empty() ? targets_known_to(*settings.builds.back()) : options.targets;
  }

  Hunt run() && {
    std::vector<std::future<void>> workers;
    workers.reserve(options_.jobs);
    for (unsigned i = 0; i < options_.jobs; ++i)
      workers.push_back(std::async(std::launch::async, [this] { work(); }));
    for (std::future<void>& worker : workers) worker.get();
    hunt_.causes = triage_.causes();
    hunt_.seconds = std::chrono::duration<double>(Clock::now() - start_).count();
    return std::move(hunt_);
  }

 private:
  bool is_over() const {
    return has_failed_ || Clock::now() >= deadline_ ||
           (options_.causes && triage_.cause_count() >= *options_.causes);
  }

  void work() try {
    while (!is_over()) {
      const u64 module = next_module_++;
      const u64 first = module * kKernelsPerModule;
      std::vector<GeneratedKernel> kernels;
      for (u64 index = first;
           index < std::min(first + kKernelsPerModule, options_.kernels.value_or(UINT64_MAX)); ++index)
        kernels.push_back(generate_kernel(options_.seed, index));
      if (kernels.empty()) return;
      check(kernels, hunt_.targets[module % hunt_.targets.size()]);
    }
  } catch (...) {
    has_failed_ = true;
    throw;
  }

  // Together while they pass. Any other is judged again as the case that is kept.
  void check(std::span<const GeneratedKernel> kernels, const Target& target) {
    const TemporaryFolder scratch;
    const fs::path source = scratch.write("kernels.ll", module_of(kernels));
    Result heading;
    std::optional<Trial> trial;
    try {
      trial.emplace(Case{.file = source, .source = source}, target, settings_, heading);
    } catch (const InputError&) {
      // One kernel that the compiler rejects takes the others with it.
      trial.reset();
    }
    for (const GeneratedKernel& kernel : kernels) {
      if (is_over()) return;
      if (trial && !trial->compiled().back().crash &&
          judge_launch(*trial, kernel.name, kernel.launch, 1).verdict == Verdict::Pass) {
        count(Verdict::Pass);
      } else {
        check_alone(kernel, target, scratch.path());
      }
    }
  }

  void check_alone(const GeneratedKernel& kernel, const Target& target, const fs::path& scratch) {
    const Result result =
        judge_case(write_generated(kernel, target, scratch / kernel.name), target, settings_).at(0);
    count(result.verdict);
    const auto keep = [&](const fs::path& folder) {
      return write_generated(kernel, target, folder / kernel.name);
    };
    if (result.verdict == Verdict::Wrong) {
      triage_.add(result, keep);
    } else if (result.verdict != Verdict::Pass) {
      // Paths and numbers differ from kernel to kernel.
      static const std::regex kParticular(R"(\S*/\S*|\b\w*\d\w*)");
      const std::scoped_lock lock(mutex_);
      auto& [kernels, example] =
          hunt_.obstacles[std::regex_replace(result.reason.value_or(""), kParticular, "_")];
      if (kernels++ != 0) return;
      example = result;
      example.case_file = keep(options_.folder / "undecided");
    }
  }

  void count(Verdict verdict) {
    const std::scoped_lock lock(mutex_);
    ++hunt_.verdicts[verdict];
  }

  const JudgeSettings& settings_;
  const HuntOptions& options_;
  const Clock::time_point start_ = Clock::now();
  const Clock::time_point deadline_;
  Triage triage_;
  std::atomic<u64> next_module_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  Hunt hunt_;
};

}  // namespace

u64 Hunt::kernels() const {
  u64 total = 0;
  for (const auto& [verdict, count] : verdicts) total += count;
  return total;
}

Hunt hunt(const JudgeSettings& settings, const HuntOptions& options) {
  if (settings.builds.back()->is_prebuilt() || settings.builds.back()->vulkan_driver() != nullptr)
    throw InputError("{}: cannot compile LLVM IR, which is what `hunt` generates",
                     settings.builds.back()->word());
  return Hunter(settings, options).run();
}

}  // namespace lanediff
