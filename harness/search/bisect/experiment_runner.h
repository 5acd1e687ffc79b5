#pragma once

#include "bisect/fault.h"
#include "bisect/ir_oracle.h"
#include "bisect/pipeline.h"

namespace lanediff {

// Thrown by an experiment that would start after the deadline.
struct OutOfTime {};

// A compiler with its flags, and the IR that it is given.
struct Setup {
  IrCompiler compiler;
  fs::path input;
  // How it departs from the user's build, for the list of experiments.
  std::string remark;

  Setup with(const text::Words& flags) const;
  Setup limited_to(size_t passes) const;
  Setup on(const fs::path& other_input) const { return {compiler, other_input, remark}; }
};

enum class PassEnd { Before, After };

// Runs the experiments of a search for a pass, and lists them.
class ExperimentRunner {
 public:
  ExperimentRunner(IrReproducer reproducer, const Result& failure, const JudgeSettings& settings,
                   std::chrono::seconds budget, std::vector<Experiment>& experiments);

  const Fault& fault() const { return fault_; }
  const IrReproducer& reproducer() const { return reproducer_; }
  // A file that lasts as long as this.
  fs::path write(std::string_view name, std::string_view content);

  // Compiles, runs and judges. `what` names it in the list, in place of the remark of the setup.
  Outcome test(const Setup& setup, const std::string& what = {});
  // The first of these sets of flags that the compiler can work with decides.
  Outcome test_any(const Setup& setup, const std::vector<text::Words>& choices);
  // Skips these passes, all of one name, and nothing else.
  Outcome test_without(const Setup& setup, const std::vector<Pass>& passes);
  // The rest of the pipeline, from that place and on that MIR.
  Setup resume(const Setup& setup, PassEnd edge, const Pass& pass, const std::string& machine_ir);
  // Stands for how the last test's code went wrong: its outputs, or else its finding.
  const std::string& symptom() const { return symptom_; }

  // The oracle knows what the first failing test left in the buffers.
  const IrOracle& oracle();
  IrOracle::Answer ask_reference(const std::optional<fs::path>& ir, const std::string& when);

  // What the compiler says, however it ends.
  IrCompiler::Output observe(const Setup& setup, const text::Words& action = {});
  Pipeline trace(const Setup& setup, const text::Words& action = {});
  // The code at that place: a .ll file while it is IR, and then a .mir file. Nothing if the compiler cannot
  // stop there, or if it turns out that the name is not this pass's.
  std::optional<fs::path> stop_at(const Setup& setup, PassEnd edge, const Pass& pass);
  // The text of that file, or an empty one.
  std::string code_at(const Setup& setup, PassEnd edge, const Pass& pass);

 private:
  fs::path fresh_folder();
  Experiment judge(const Setup& setup);
  std::optional<Setup> resumed(const Setup& setup, const std::vector<Pass>& passes, PassEnd edge);
  Outcome note(Experiment experiment, std::string what);

  IrReproducer reproducer_;
  Fault fault_;
  JudgeSettings settings_;
  std::chrono::steady_clock::time_point deadline_;
  std::vector<Experiment>& experiments_;
  TemporaryFolder scratch_;
  size_t folders_ = 0;
  // With its symptom, by the digest of the object: most passes change nothing.
  std::map<std::string, std::pair<Experiment, std::string>> judged_;
  std::string symptom_;
  std::optional<std::vector<Bytes>> wrong_outputs_;
  bool has_failed_ = false;
  std::optional<IrOracle> oracle_;
};

}  // namespace lanediff
