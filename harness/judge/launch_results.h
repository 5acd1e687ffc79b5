#pragma once

#include "judge/decide.h"
#include "judge/gather.h"
#include "scan/scan.h"

namespace lanediff {

// Gathers the evidence of one kernel's launches, and gives the one result of them all.
class LaunchResults {
 public:
  // `kernel` is a name as find_kernel takes it. Throws InputError and Unsupported.
  LaunchResults(const CompiledCase& compiled_case, std::optional<std::string> kernel);

  // Returns whether this launch is graver than all before it. `about` says where it came from. Throws
  // InputError and Unsupported.
  bool add(const LaunchRequest& request, std::optional<Detail> about = {});
  // The same for a launch that could not be judged.
  bool add_obstacle(Doubt doubt, Detail about);

  bool is_empty() const { return evidence_.launches.empty(); }
  // Whether no further launch is worth judging.
  bool is_settled() const;
  // Whether further launches could turn an `undecided` into a verdict.
  bool wants_more() const;
  // `program_failure` is as in Evidence.
  Result result(const std::optional<std::string>& program_failure = {}) const;

 private:
  // What a report says of a launch.
  struct Account {
    std::optional<ReferenceReport> reference;
    std::vector<Detail> details;
  };

  struct Reached {
    // For each build, as in Gathered.
    std::array<std::vector<u64>, 2> executed;
    std::set<u32> ir_blocks;

    void include(const Gathered& gathered);
  };

  bool record(Gathered gathered, std::optional<Detail> about);
  Result decision(const std::optional<std::string>& program_failure) const;
  std::optional<ReachEvidence> measure_reach(Result& result) const;

  const CompiledCase& compiled_case_;
  std::optional<std::string> kernel_;
  Variables variables_;
  std::vector<Scan> scans_;
  Evidence evidence_;
  std::optional<Gravity> gravest_;
  Account deciding_;
  std::vector<Doubt> set_aside_;
  // Of the launches that were not set aside, and of those among them that compared every output.
  Reached reached_;
  Reached compared_;
  // Until the next launch.
  mutable std::optional<Result> decision_;
};

}  // namespace lanediff
