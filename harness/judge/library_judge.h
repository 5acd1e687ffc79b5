#pragma once

#include <list>

#include "judge/launch_results.h"

namespace lanediff {

// The device that ran a capture. As under `exec`, XNACK is off unless it was asked for.
Target target_of_capture(const Case& capture);

// Judges a program's launches, as they are captured, on two builds of a library that it uses.
class LibraryJudge {
 public:
  // Both builds are built code.
  LibraryJudge(const JudgeSettings& settings, std::string program)
      : settings_(settings), program_(std::move(program)) {}

  // Throws InputError if the capture or a build cannot be read.
  void add(const fs::path& capture);
  // One for each kernel, in the order of their first launches.
  std::vector<Result> results() const;
  // For each kernel that a build has no code for, its distinct launches.
  const std::map<std::string, u64>& left_out() const { return left_out_; }

 private:
  struct LaunchedKernel {
    const CompiledCase& compiled_case;
    std::string name;
    LaunchResults launches;
    // Kept only if it is to be saved.
    Launch deciding;
  };

  const CompiledCase& compiled_case_of(const Case& capture);
  // Null if it is left out.
  LaunchedKernel* kernel_of(const Case& capture);

  const JudgeSettings& settings_;
  std::string program_;
  // By the code object that the program ran, and its target.
  std::map<std::pair<fs::path, std::string>, CompiledCase> compiled_cases_;
  std::list<LaunchedKernel> kernels_;
  std::map<std::pair<const CompiledCase*, std::string>, LaunchedKernel*> by_symbol_;
  std::map<std::string, u64> left_out_;
};

}  // namespace lanediff
