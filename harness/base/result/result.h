#pragma once

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "result/finding.h"
#include "result/reason.h"
#include "result/reference_report.h"
#include "result/transformations.h"

namespace lanediff {

enum class Verdict : u8 { Pass, Fixed, Regressed, Wrong, Differs, Error, Undecided };

constexpr std::array kVerdicts{Verdict::Pass,    Verdict::Fixed, Verdict::Regressed, Verdict::Wrong,
                               Verdict::Differs, Verdict::Error, Verdict::Undecided};

std::string_view name_of(Verdict verdict);

// Instructions in a row.
struct Stretch {
  Location start;
  size_t instructions = 0;
};

// One build's code around the instructions that a failure names.
struct Disassembly {
  struct Line {
    u64 pc = 0;
    // Empty where instructions are left out.
    std::string instruction;
  };

  Side side = Side::Only;
  // Empty for the kernel itself.
  std::string function;
  std::vector<Line> lines;
};

// The judgement of one kernel of one case on one target.
struct Result {
  std::string case_file;
  std::string name;
  std::string kernel;
  std::string target;
  std::string device = "emulator";
  // As the user wrote them: one, or BEFORE and AFTER.
  std::vector<std::string> builds;
  // The clang that made the IR for an llc.
  std::optional<std::string> front_end;

  Verdict verdict = Verdict::Undecided;
  std::optional<std::string> reason;
  // Set with `reason`, but for results that an older release wrote.
  std::optional<Reason> reason_code;
  // The share of the last build's own code that ran.
  std::optional<double> coverage;
  // The share of the stored elements that an oracle or the other build vouched for, or convicted.
  std::optional<double> compared;
  // As under `run`, `exec` and `scan`, which compare no values.
  bool asked_only_checkers = false;
  // Of a scan: the instructions of the kernel and its functions.
  std::optional<u64> scanned;
  // Code that never ran and that only AFTER has, or where there is none, that only BEFORE has.
  std::vector<Stretch> unrun_changes;
  // For a kernel that no case describes: how many launches were judged, and about the one that decided.
  std::optional<size_t> launches;
  std::vector<Detail> launch_details;
  // Nothing where it was not asked, or the source has no IR.
  std::optional<ReferenceReport> reference;
  std::vector<Finding> findings;
  // Shown, but of no weight in the verdict.
  std::vector<Finding> notes;
  // One for each `gcn` build.
  std::vector<TransformationReport> transformations;
  // Of a failure.
  std::vector<Disassembly> disassemblies;
  // Of a failure: the steps around the first finding of the last build that has a wave.
  std::optional<WaveTrace> wave_trace;
  // The folder of its intermediate files, with --save-temps.
  std::string temps;
  // A shell command that judges it again. Empty for a pass.
  std::string command;
  // The one that takes a failure further, if any does.
  std::string next;
  // In a nightly run: its part of the matrix, and whether a second try passed.
  std::string job;
  bool passed_on_retry = false;

  void set_reason(Doubt doubt) {
    reason_code = doubt.reason;
    reason = std::move(doubt.text);
  }
  bool has_crash() const {
    return std::ranges::count(findings, FindingKind::CompilerCrash, &Finding::kind) != 0;
  }
};

// 1 if any result has a fault, else 2 for an error, else 3 for an undecided one, else 0. With `fail_on`, only
// those verdicts count.
int exit_code(std::span<const Result> results, const std::optional<std::set<Verdict>>& fail_on = {});

}  // namespace lanediff
