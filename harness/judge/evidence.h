#pragma once

// All that a verdict rests on. It is plain data, so that `decide` can be tested as a table.

#include <set>

#include "result/finding.h"
#include "result/reason.h"

namespace lanediff {

enum class Question : u8 {
  // `check` and `compare`: is the code right?
  Values,
  // `run`: do the checkers find a fault of the compiler?
  Checkers,
  // `exec`: do they find any fault, the program's included?
  Program,
};

// Who chose a launch.
enum class Origin : u8 {
  // A case, or the program under test.
  Given,
  // A program, which ran other code for this kernel.
  Captured,
  // lanediff, from the IR or a shader's types.
  Inferred,
  // lanediff, from no more than a code object's metadata.
  Guessed,
};

constexpr bool is_chosen_by_lanediff(Origin origin) { return origin >= Origin::Inferred; }

constexpr Side side_of(size_t build, size_t builds) {
  return builds == 1 ? Side::Only : build == 0 ? Side::Before : Side::After;
}

// What one build did on one launch.
struct BuildEvidence {
  bool has_finished = false;
  bool has_stored = false;
  std::vector<Finding> findings;
  std::vector<Finding> notes;
  // Why it cannot be cleared, whatever its outputs are.
  std::optional<Doubt> obstacle;
};

// What is known of the source on one launch, apart from any build.
struct SourceEvidence {
  // The reference ran it to its end, by the one path that every correct build takes.
  bool is_defined = false;
  // It ends without a stray access or a trap, by the reference or by the case's `expect`.
  bool is_known_to_end = false;
  // As in ReferenceRun.
  bool is_contended = false;
  bool has_bare_barrier = false;
  bool has_bare_flag = false;
  // It is assembly, so its faults are those of the code under test.
  bool is_machine_code = false;
  // The buffers that have `expect`, and those that may hold the padding of structs.
  std::set<std::string> expected;
  std::set<std::string> padded;
  // Its own undefined behaviour or trap.
  std::optional<Doubt> fault;
  // Why correct builds may do different things.
  std::optional<Doubt> latitude;
};

// A buffer, a device variable, or what the kernel prints.
struct OutputEvidence {
  std::string name;
  // The elements that were stored, and those of them that an oracle or the other build vouched for or
  // convicted.
  u64 stored = 0;
  u64 compared = 0;
  // Why the others were not.
  std::optional<Doubt> doubt;

  bool is_mostly_compared() const { return 2 * compared >= stored; }
};

struct LaunchEvidence {
  Origin origin = Origin::Given;
  // One, or BEFORE and AFTER.
  std::vector<BuildEvidence> builds;
  SourceEvidence source;
  std::vector<OutputEvidence> outputs;
  // Between the builds, or between one build's repeats, where no oracle says what is right.
  std::vector<Finding> disagreements;
  // Both builds are wrong, and AFTER also where BEFORE is right.
  bool has_new_wrong_elements = false;
  // BEFORE makes AFTER's stray access too, once it is let past its own.
  bool shares_stray_access = false;
  // The builds' code is mostly the same, as after one patch.
  bool is_code_alike = false;
  // Why the launch cannot pass, if that is neither build's doing.
  std::optional<Doubt> obstacle;

  // Whether the source or the launch may be behind anything that a kernel can cause.
  bool clears_nothing() const { return source.fault || source.latitude || origin == Origin::Guessed; }
};

// How much of the kernel all its launches ran.
struct ReachEvidence {
  double coverage = 0;
  double least_coverage = 0;
  // Counted only where the builds' code is mostly the same.
  size_t unrun_changed_instructions = 0;
};

// Of one kernel.
struct Evidence {
  Question question = Question::Values;
  // At least one.
  std::vector<LaunchEvidence> launches;
  // What a scan of all paths adds to them.
  std::optional<LaunchEvidence> scan;
  // A compiler that had nothing to do, since the source is already built.
  std::optional<std::string> idle_compiler;
  // Nothing where the device hides its code.
  std::optional<ReachEvidence> reach;
  // How the program that made the launches ended, if it failed with AFTER alone.
  std::optional<std::string> program_failure;
};

}  // namespace lanediff
