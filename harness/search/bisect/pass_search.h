#pragma once

#include "bisect/experiment_runner.h"

// The steps of bisect_passes. Each that returns true has written its conclusion.
namespace lanediff {

namespace stage {
constexpr const char* kSource = "source";
constexpr const char* kOptimiser = "optimiser";
constexpr const char* kIrPasses = "IR passes";
// All that follows the IR passes.
constexpr const char* kCodeGeneration = "code generation";
constexpr const char* kSelection = "instruction selection";
constexpr const char* kMachinePasses = "machine passes";
constexpr const char* kAllocation = "register allocation";
constexpr const char* kWaits = "wait insertion";
constexpr const char* kHazards = "hazard recognition";
}  // namespace stage

constexpr const char* kLegalizerPass = "si-memory-legalizer";
constexpr const char* kWaitPass = "si-insert-waitcnts";
constexpr const char* kHazardPass = "post-RA-hazard-rec";

// A failing compile, and what is known of it so far.
struct PassSearch {
  ExperimentRunner& runner;
  PassBisection& found;
  Setup setup;
  Pipeline pipeline = runner.trace(setup);
  // The reference has cleared the passes before this one.
  size_t cleared = 0;

  // Those that were skipped alone, and without which the case still fails.
  std::set<size_t> needless;

  const Pass& pass(size_t index) const { return pipeline.passes.at(index); }
  bool is_ir_cleared() const;
  bool uses_global_isel() const { return pipeline.position_of({"irtranslator"}) < pipeline.passes.size(); }
  // Names the culprit, with its diff. With no `function`, it is the only one that the pass changed, if any.
  bool blame(size_t index, std::string account, bool is_confirmed, std::string function = {});
  bool blame_stage(const char* name, std::string account, const std::vector<size_t>& suspects);

  // That run of the pass alone, and if the fault stays, all its runs.
  Outcome test_without(size_t index);
  // The last pass in [first, end) whose absence mends `failing`, which is the setup under a limit.
  std::optional<size_t> last_needed(const Setup& failing, size_t first, size_t end);
  Outcome test_other_selector(const Setup& failing);
  Outcome test_other_allocator(const Setup& failing);
};

// Where -opt-bisect-limit turns the case from passing to failing.
struct Turn {
  // The least limit with which it fails.
  Setup failing;
  // Nothing if it fails with every optional pass off, or with a limit it cannot be judged.
  std::optional<PassRun> run;
};

Turn find_turn(PassSearch& search);

// Gives the compile of the backend alone, if the fault is not the optimiser's.
std::optional<Setup> search_optimiser(ExperimentRunner& runner, PassBisection& found, const Setup& whole);
bool search_ir_passes(PassSearch& search);
bool search_misbehaviour(PassSearch& search);
// For a fault that needs no optional machine pass: where in selection, or after it, the fault comes in.
// `lead` starts the account.
bool search_selection(PassSearch& search, const Setup& failing, const std::string& lead);
// A pass may only use a register that an earlier one set aside. If so, this names both.
bool search_reserved_register(PassSearch& search, size_t user);
// Says which selector a fault of selection is in, and for SelectionDAG whether its combiner is needed.
void describe_selector(PassSearch& search);
bool search_timing_fault(PassSearch& search);
bool search_crash(PassSearch& search);

// Of two files of IR or MIR. Of MIR only the code of `function` counts, or with none of all.
std::string diff_of(ExperimentRunner& runner, const fs::path& before, const fs::path& after,
                    const std::string& function);
const char* stage_of(const Pipeline& pipeline, size_t index);

// The argument name of a pass that an older clang prints by its class, such as InstCombinePass.
std::optional<std::string> name_of_pass_class(ExperimentRunner& runner, const Setup& clang,
                                              const std::string& name);

}  // namespace lanediff
