#include "bisect/experiment_runner.h"

#include <fmt/ranges.h>

#include "bisect/machine_ir.h"
#include "case/wave_size.h"
#include "ir/text/lines.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

using text::Words;

constexpr size_t kNoLimit = 1'000'000'000;
constexpr int kFirstWithOptDisable = 22;

std::string limit_flag(size_t passes) { return fmt::format("-opt-bisect-limit={}", passes); }

bool is_limit(const std::string& flag) { return flag.starts_with("-opt-bisect-limit="); }

bool is_limited(const Setup& setup) { return std::ranges::any_of(setup.compiler.flags().backend, is_limit); }

std::string place_flag(std::string_view action, PassEnd edge, const Pass& pass) {
  return fmt::format("-{}-{}={},{}", action, edge == PassEnd::Before ? "before" : "after", pass.name,
                     pass.instance);
}

// Releases before 10 give every function an empty body when they stop in the IR.
bool has_machine_code(std::string_view machine_ir) {
  return text::contains(text::after(machine_ir, "\nbody:"), "\n  bb.");
}

// What rests on unwritten state changes with any register, so there the rule must do.
std::string symptom_of(const Result& result, const std::optional<std::vector<Bytes>>& outputs) {
  std::string symptom;
  for (const Finding& finding : result.findings) symptom += finding.signature();
  if (!outputs || std::ranges::count(result.findings, FindingKind::UndefinedLane, &Finding::kind) != 0)
    return symptom;
  for (const Bytes& bytes : *outputs)
    symptom += digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  return symptom;
}

}  // namespace

Setup Setup::with(const Words& flags) const {
  return {compiler.with(flags), input,
          fmt::format("{}{}{}", remark, remark.empty() ? "" : " ", fmt::join(flags, " "))};
}

Setup Setup::limited_to(size_t passes) const { return with({limit_flag(passes)}); }

ExperimentRunner::ExperimentRunner(IrReproducer reproducer, const Result& failure,
                                   const JudgeSettings& settings, std::chrono::seconds budget,
                                   std::vector<Experiment>& experiments)
    : reproducer_(std::move(reproducer)),
      fault_(failure),
      settings_(for_experiments(settings)),
      deadline_(std::chrono::steady_clock::now() + budget),
      experiments_(experiments) {
  // It is read for every experiment, and a project's file may hold hundreds of kernels.
  if (reproducer_.reference_ir && reproducer_.subject.kernel) {
    const ir::Lines lines = ir::parse(read_file(*reproducer_.reference_ir));
    const ir::Lines needed = ir::reachable_from(lines, reproducer_.symbols());
    if (needed.size() < lines.size() / 2) reproducer_.reference_ir = write("source.ll", ir::print(needed));
  }
}

fs::path ExperimentRunner::fresh_folder() {
  fs::path folder = scratch_.path() / std::to_string(++folders_);
  fs::create_directory(folder);
  return folder;
}

fs::path ExperimentRunner::write(std::string_view name, std::string_view content) {
  fs::path file = fresh_folder() / name;
  write_file(file, content);
  return file;
}

IrCompiler::Output ExperimentRunner::observe(const Setup& setup, const Words& action) {
  if (std::chrono::steady_clock::now() > deadline_) throw OutOfTime{};
  return setup.compiler.run(setup.input, fresh_folder() / "output", action);
}

Experiment ExperimentRunner::judge(const Setup& setup) {
  const IrCompiler::Output object = observe(setup);
  const std::string key = object.failure ? "" : digest(read_file(object.file));
  symptom_.clear();
  if (const auto known = judged_.find(key); known != judged_.end()) {
    symptom_ = known->second.second;
    return known->second.first;
  }
  Module module = setup.compiler.link(object);
  if (module.failure) {
    const bool is_same = fault_.is_crash() && fault_.is_same_crash(module.failure->message);
    return {.outcome = is_same ? Outcome::Bad : Outcome::Unclear,
            .remark = is_same ? "compiler-crash" : "it does not compile"};
  }
  if (fault_.is_crash()) return {.outcome = Outcome::Good};

  JudgeSettings settings = settings_;
  const auto make_ready = [&](std::shared_ptr<const Build>& build, const Module& code) {
    build = std::make_shared<ReadyBuild>(build, code, reproducer_.floats_may_vary);
  };
  make_ready(settings.builds.back(), module);
  if (reproducer_.good_code) make_ready(settings.builds.front(), *reproducer_.good_code);
  std::optional<std::vector<Bytes>> outputs;
  settings.take_outputs = [&](const Launch&, const std::vector<Bytes>& buffers) { outputs = buffers; };
  Case subject = reproducer_.subject;
  subject.source = reproducer_.reference_ir.value_or(setup.input);
  // The good build's code keeps its own wave size.
  if (reproducer_.good_code)
    std::erase_if(subject.flags, [](const std::string& flag) { return wave_size_required_by(flag); });
  const Result result = judge_case(subject, subject.target, settings).front();
  const Outcome outcome = fault_.outcome_in(result);
  symptom_ = symptom_of(result, outputs);
  if (outcome == Outcome::Bad && !std::exchange(has_failed_, true)) wrong_outputs_ = std::move(outputs);
  const Experiment experiment{.outcome = outcome, .remark = outcome == Outcome::Good ? "" : gist_of(result)};
  judged_[key] = {experiment, symptom_};
  return experiment;
}

Outcome ExperimentRunner::note(Experiment experiment, std::string what) {
  experiment.what = std::move(what);
  return experiments_.emplace_back(std::move(experiment)).outcome;
}

Outcome ExperimentRunner::test(const Setup& setup, const std::string& what) {
  return note(judge(setup), what.empty() ? setup.remark : what);
}

Outcome ExperimentRunner::test_any(const Setup& setup, const std::vector<Words>& choices) {
  for (const Words& flags : choices) {
    const Setup varied = setup.with(flags);
    const Experiment experiment = judge(varied);
    if (experiment.outcome != Outcome::Unclear || &flags == &choices.back())
      return note(experiment, varied.remark);
  }
  return Outcome::Unclear;
}

Setup ExperimentRunner::resume(const Setup& setup, PassEnd edge, const Pass& pass,
                               const std::string& machine_ir) {
  // Counting starts anew in each part. Under a limit, only passes beyond it are skipped.
  return (is_limited(setup) ? setup.limited_to(0) : setup)
      .on(write("kernel.mir", readable_again(machine_ir)))
      .with({place_flag("start", edge, pass)});
}

// Stops before each pass, and starts again at its `edge`.
std::optional<Setup> ExperimentRunner::resumed(const Setup& setup, const std::vector<Pass>& passes,
                                               PassEnd edge) {
  Setup part = setup;
  for (const Pass& pass : passes) {
    const std::optional<fs::path> code = stop_at(part, PassEnd::Before, pass);
    if (!code) return {};
    part = resume(setup, edge, pass, read_file(*code));
    if (code->extension() == ".ll") part.input = *code;
  }
  return part;
}

Outcome ExperimentRunner::test_without(const Setup& setup, const std::vector<Pass>& passes) {
  const Pass& first = passes.front();
  const std::string what = fmt::format("{}{}without {}{}", setup.remark, setup.remark.empty() ? "" : " ",
                                       passes.size() > 1 ? "every " : "", first.label());
  const Compiler& compiler = setup.compiler.compiler();
  Experiment experiment{.remark = "the compiler cannot skip it alone"};
  if (const std::optional<Setup> skipping =
          compiler.is_clang() ? std::nullopt : resumed(setup, passes, PassEnd::After)) {
    experiment = judge(*skipping);
    // Some of the compiler's state does not survive being written out, which can hide a fault by itself.
    const std::optional<Setup> control =
        experiment.outcome == Outcome::Good ? resumed(setup, passes, PassEnd::Before) : std::nullopt;
    if (experiment.outcome == Outcome::Good && (!control || judge(*control).outcome != Outcome::Bad))
      experiment = {.remark = "stopping there hides the fault even with the pass"};
  }
  if (experiment.outcome == Outcome::Unclear && compiler.release >= kFirstWithOptDisable &&
      !first.name.empty() && !is_limited(setup)) {
    // It ignores a pass that cannot be turned off, so only a cure counts.
    const Setup disabled = setup.with({"-opt-disable=" + first.name});
    if (const Experiment other = judge(disabled); other.outcome == Outcome::Good)
      return note(other, disabled.remark);
  }
  return note(experiment, what);
}

const IrOracle& ExperimentRunner::oracle() {
  if (!oracle_) oracle_.emplace(reproducer_, wrong_outputs_);
  return *oracle_;
}

IrOracle::Answer ExperimentRunner::ask_reference(const std::optional<fs::path>& ir, const std::string& when) {
  IrOracle::Answer answer =
      ir ? oracle().ask(*ir) : IrOracle::Answer{.remark = "the compiler cannot stop there"};
  note({.outcome = answer.outcome, .remark = answer.remark},
       fmt::format("the IR {}, on the IR interpreter", when));
  return answer;
}

Pipeline ExperimentRunner::trace(const Setup& setup, const Words& action) {
  const Setup counting = is_limited(setup) ? setup : setup.limited_to(kNoLimit);
  const std::string log = observe(counting.with({kTraceFlag}), action).log;
  // After some errors the compiler goes on to the end.
  return Pipeline::parse(std::string_view(log).substr(0, log.find("error: ")));
}

std::string ExperimentRunner::code_at(const Setup& setup, PassEnd edge, const Pass& pass) {
  const std::optional<fs::path> file = stop_at(setup, edge, pass);
  return file ? read_file(*file) : "";
}

std::optional<fs::path> ExperimentRunner::stop_at(const Setup& setup, PassEnd edge, const Pass& pass) {
  if (!pass.is_legacy || pass.name.empty()) return {};
  const IrCompiler::Output output =
      observe(setup.with({place_flag("stop", edge, pass), "-debug-pass=Structure"}));
  if (output.failure) return {};
  const std::string code = read_file(output.file);
  const auto runs = std::ranges::count(listed_descriptions(output.log), pass.description);
  const bool starts_late = std::ranges::any_of(
      setup.compiler.flags().backend, [](const std::string& flag) { return flag.starts_with("-start-"); });
  if (!code.starts_with("--- |") ||
      (!starts_late && runs != pass.instance + (edge == PassEnd::After ? 1 : 0)))
    return {};
  // Some releases run on past a pass that is there only because another needs it.
  if (pass.is_ir_pass && has_machine_code(code)) return {};
  return has_machine_code(code) ? write("kernel.mir", code) : write("kernel.ll", ir_in_machine_ir(code));
}

}  // namespace lanediff
