#pragma once

#include "case/launch.h"
#include "result/result.h"

namespace lanediff {

// Joins the results of one kernel's launches into one. The gravest decides.
class Tally {
 public:
  void add(Result result, Launch launch);

  bool is_empty() const { return !deciding_; }
  // Whether some launch says something of the compilers, or lanediff itself is what stands in the way.
  bool is_decided() const;
  // Whether no further launch could change the verdict.
  bool is_settled() const;
  // With the instructions that all the launches ran.
  Result result() const;
  const Launch& deciding_launch() const { return launch_; }

 private:
  std::optional<Result> deciding_;
  Launch launch_;
  std::vector<u64> executed_;
  size_t judged_ = 0;
  std::vector<std::string> set_aside_;
};

bool has_stored_nothing(const Result& result);

// For a launch that the reference could not clear of undefined behaviour: makes the verdict `undecided` where
// the launch itself may be at fault. `cause` says why the reference could not.
void doubt_faults(Result& result, bool knows_types, const std::string& cause);

}  // namespace lanediff
