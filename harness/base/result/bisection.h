#pragma once

#include "result/result.h"

// What the searches of search/bisect find, as plain data.
namespace lanediff {

// Whether a variation of a failing build still has the fault.
enum class Outcome : u8 { Good, Bad, Unclear };

constexpr std::string_view name_of(Outcome outcome) {
  return std::array{"good", "bad", "unclear"}[static_cast<size_t>(outcome)];
}

struct Experiment {
  // A build, a commit, or how the compiler was run.
  std::string what;
  Outcome outcome = Outcome::Unclear;
  std::string remark;
};

struct PassBisection {
  // The failure that was followed.
  Result failure;
  // The pass's argument name. Nothing unless the experiments single it out.
  std::optional<std::string> culprit;
  std::optional<std::string> function;
  // The part of the compiler that holds the fault; docs/bisect.md lists them. Nothing if none was ruled out.
  std::optional<std::string> stage;
  // Why this culprit or stage, in a sentence or two.
  std::string account;
  // The case passes when only the culprit is skipped, or the reference finds that it breaks the IR.
  bool is_confirmed = false;
  // Where there is no culprit: the passes that could not be told apart.
  std::vector<std::string> suspects;
  // A pass that the fault needs, but that is not to blame.
  std::optional<std::string> exposed_by;
  // For a fault in selection: SelectionDAG or GlobalISel.
  std::optional<std::string> selector;
  // The first pass, or part of the selector, after which the fault is known to be there.
  std::optional<std::string> first_stage;
  // What the culprit did to the IR or MIR, as a unified diff.
  std::string diff;
  // Where the culprit is a machine pass: the whole files of MIR before and after it.
  std::string mir_before;
  std::string mir_after;
  std::vector<Experiment> experiments;
  bool ran_out_of_time = false;
};

// A place in a list of builds, or in a history, where the verdict changes.
struct VerdictChange {
  // Changed is one fault giving way to another.
  enum class Kind : u8 { Broke, Mended, Changed };

  Kind kind = Kind::Broke;
  std::string before;
  std::string after;
  // Those between the two, which could not be judged. Any of them may be where it changed.
  std::vector<std::string> skipped;
  // What came in, or was mended.
  std::string fault;
};

struct HistoryBisection {
  // The first build or commit after the first change. Nothing if there is none, or skipped ones hide it.
  std::optional<std::string> culprit;
  // A commit's first line.
  std::string subject;
  std::vector<VerdictChange> changes;
  std::vector<Experiment> experiments;
};

}  // namespace lanediff
