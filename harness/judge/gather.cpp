#include "judge/gather.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/code_changes.h"
#include "judge/decide.h"
#include "judge/lavapipe.h"
#include "judge/oracle.h"
#include "judge/outputs.h"
#include "judge/printed.h"
#include "judge/reference.h"
#include "judge/sample.h"
#include "judge/source_bounds.h"
#include "judge/source_evidence.h"
#include "judge/variables.h"
#include "judge/wave_sizes.h"
#include "judge/wave_traces.h"

namespace lanediff {
namespace {

bool may_print(const Kernel& kernel) {
  return kernel.parameters && std::ranges::any_of(*kernel.parameters, [](const KernelParameter& parameter) {
           return parameter.kind == "hidden_hostcall_buffer" || parameter.kind == "hidden_printf_buffer";
         });
}

class Gatherer {
 public:
  Gatherer(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
           const LaunchRequest& request, const Launch& whole, const Variables& variables)
      : compiled_case_(compiled_case),
        kernel_(kernel),
        request_(request),
        launch_(whole),
        variables_(variables),
        of_ir_(ask_reference(compiled_case, kernel, launch_, request.threads)),
        lavapipe_(compiled_case, launch_, of_ir_ ? &*of_ir_ : nullptr, request.wants_second_opinion),
        reference_(lavapipe_.reference()),
        finished_(reference_ != nullptr && reference_->finished() ? reference_ : nullptr) {}

  // Threads are a shortcut to `pass`. Anything else comes from runs that can be repeated exactly.
  Gathered run() const {
    const bool is_emulated = compiled_case_.settings().device.kind == DeviceKind::Emulator;
    if (is_emulated && request_.threads > 1 && volume(launch_.grid) >= kLeastWorkgroupsForThreads) {
      if (std::optional<Gathered> gathered = run_with(request_.threads)) return std::move(*gathered);
    }
    return std::move(*run_with(1));
  }

 private:
  std::optional<Gathered> run_with(unsigned threads) const {
    Gathered gathered{.evidence = {.origin = request_.origin}};
    const bool knows_order = finished_ != nullptr && !finished_->open_choice && !lavapipe_.stands_in();
    const std::unique_ptr<Executor> executor =
        Executor::of(compiled_case_, source_bounds(compiled_case_, kernel_, launch_, of_ir_),
                     knows_order ? finished_ : nullptr, threads);
    const std::vector<Execution> executions = execute(*executor, gathered);
    LaunchEvidence& evidence = gathered.evidence;
    evidence.source = source_evidence(compiled_case_, request_, reference_, lavapipe_.stands_in());
    for (size_t build = 0; build < executions.size(); ++build)
      evidence.builds.push_back(weigh_run(executions, build));
    const Question question = question_of(compiled_case_.settings());
    const bool is_meaningful = !evidence.source.fault || request_.origin == Origin::Captured;
    std::string sampled;
    if (question == Question::Values && is_meaningful) {
      weigh_outputs(executions, evidence);
      if (reference_ != nullptr) sampled = weigh_sample(*reference_, launch_, executions, evidence);
      weigh_unmatched_variables(*executor, executions, evidence);
    }
    lavapipe_.add_to(evidence, gathered.details);
    weigh_findings(executions, evidence);
    if (threads > 1 && decide_launch(evidence, question).gravity != Gravity::Pass) return std::nullopt;

    if (compiled_case_.settings().traces_waves) trace_findings(executions.back(), evidence);
    add_wave_sizes(gathered.details, compiled_case_, kernel_);
    if (reference_ != nullptr) gathered.reference = report_of(*reference_);
    if (!sampled.empty()) gathered.details.push_back({"IR", gathered.reference->message += sampled});
    if (finished_ != nullptr && !finished_->message.empty())
      gathered.details.push_back({"IR", finished_->message});
    if (is_chosen_by_lanediff(request_.origin)) {
      const bool has_followed = of_ir_ && of_ir_->end != ReferenceRun::End::Unknown;
      gathered.ir_blocks = has_followed ? of_ir_->blocks_reached
                                        : run_outline(compiled_case_, kernel_, launch_).blocks_reached;
    }
    for (const Execution& execution : executions) {
      const bool is_wanted = execution.is_emulated || is_chosen_by_lanediff(request_.origin);
      const CheckedRun* twin = is_wanted ? execution.emulated() : nullptr;
      gathered.executed.push_back(twin != nullptr ? twin->executed() : std::vector<u64>{});
    }
    if (compiled_case_.settings().take_outputs && executions.back().finished()) {
      const auto first = executions.back().outputs.front()->begin();
      compiled_case_.settings().take_outputs(request_.launch,
                                             {first, first + std::ssize(request_.launch.buffers)});
    }
    return gathered;
  }

  LoadedKernel code_of(size_t build) const {
    const Compiled& compiled = compiled_case_.compiled()[build];
    return compiled.code.empty() ? LoadedKernel{} : find_kernel(compiled.code, kernel_);
  }

  std::vector<Execution> execute(const Executor& executor, Gathered& gathered) const {
    std::vector<Execution> executions(compiled_case_.compiled().size());
    for (size_t build = executions.size(); build-- > 0;) {
      const bool can_share = build + 1 < executions.size() && executions.back().is_emulated;
      if (const std::optional<Finding>& crash = compiled_case_.compiled()[build].crash) {
        executions[build].examination.findings = {*crash};
      } else if (can_share && has_same_code(code_of(build), code_of(build + 1))) {
        executions[build] = executions.back();
        if (!compiled_case_.subject().launch)
          gathered.details.push_back({"code", "the same in both builds, so it ran once"});
      } else {
        executions[build] = executor.run({*compiled_case_.settings().builds[build], code_of(build)}, launch_);
        add_printed(executions[build], code_of(build));
      }
    }
    return executions;
  }

  // A real device does not show what a kernel prints, so the emulator must. The reference stops at any
  // printf.
  void add_printed(Execution& execution, const LoadedKernel& code) const {
    if (execution.is_emulated || finished_ != nullptr || code.kernel == nullptr || !may_print(*code.kernel))
      return;
    if (const CheckedRun* twin = execution.finished_twin()) execution.printed = twin->run().printed;
    execution.has_stored |= !execution.printed.empty();
  }

  BuildEvidence weigh_run(const std::vector<Execution>& executions, size_t build) const {
    const Execution& execution = executions[build];
    BuildEvidence evidence = evidence_of(execution);
    if (execution.hang) weigh_hang(execution, executions[executions.size() - 1 - build], evidence);
    if (finished_ == nullptr) return evidence;
    evidence.has_stored = evidence.has_stored && !stores_only_undefined_bytes(*finished_, launch_);
    for (const auto& [index, elements] : execution.examination.unstable) {
      const Buffer& buffer = launch_.buffers[index];
      if (elements.without(Oracle(*finished_, index, buffer).partly_undefined())) continue;
      std::erase_if(evidence.findings, [&](const Finding& finding) {
        return finding.kind == FindingKind::UndefinedLane && finding.argument == buffer.name;
      });
    }
    return evidence;
  }

  // A run that was stopped is a hang only beside something that ends far sooner.
  void weigh_hang(const Execution& execution, const Execution& other, BuildEvidence& evidence) const {
    Finding hang = *execution.hang;
    if (other.is_quick) {
      hang.message += other.is_emulated
                          ? fmt::format(", and the other build ended after {}", other.emulated()->run().steps)
                          : ", and the other build ended";
    } else if (finished_ != nullptr && !finished_->open_choice && !finished_->is_contended &&
               finished_->steps <= execution.quick_reference_steps) {
      hang.message +=
          fmt::format(", and the IR interpreter ended after {} IR instructions", finished_->steps);
    } else {
      return;
    }
    evidence.findings.push_back(std::move(hang));
    evidence.obstacle.reset();
  }

  void weigh_outputs(const std::vector<Execution>& executions, LaunchEvidence& evidence) const {
    const bool is_of_ir = finished_ != nullptr && !lavapipe_.stands_in();
    const Oracles oracles{
        .uses_expected = !evidence.source.fault,
        .reference = finished_,
        .module = is_of_ir ? reference_module(compiled_case_).get() : nullptr,
        .why_none = reference_ != nullptr ? reference_->message
                    : compiled_case_.settings().reference_steps == 0
                        ? "the IR interpreter is turned off"
                        : "there is no IR for the IR interpreter to run",
        .ask_reference_of_before = [&] { return ask_reference_of_before(compiled_case_, kernel_, launch_); },
        .find_stored_buffers = [&] { return buffers_stored_by_ir(compiled_case_, kernel_, launch_); }};
    Excuses excuses(compiled_case_, kernel_, launch_, executions);
    weigh_buffers(executions, launch_, oracles, excuses, evidence);
    weigh_printed(executions, excuses, evidence);
  }

  // Nothing can be held against them, so a store to one is an output that was not compared.
  void weigh_unmatched_variables(const Executor& executor, const std::vector<Execution>& executions,
                                 LaunchEvidence& evidence) const {
    const auto add = [&](const std::string& name, u64 stored) {
      evidence.outputs.push_back(
          {name, stored, 0,
           Doubt{Reason::NotCompared, fmt::format("the kernel stores to the variable `{}`, which a build "
                                                  "or the IR lacks, or gives another size",
                                                  name)}});
    };
    for (const std::string& name : variables_.lost) add(name, 1);
    for (size_t build = 0; build < executions.size(); ++build) {
      const std::optional<Launch> wider = with_variables(request_.launch, variables_.unmatched[build]);
      if (!wider || !executions[build].finished()) continue;
      const Execution run = executor.run({*compiled_case_.settings().builds[build], code_of(build)}, *wider);
      for (size_t i = request_.launch.buffers.size(); run.finished() && i < wider->buffers.size(); ++i) {
        const Buffer& variable = wider->buffers[i];
        if (const Difference stored = changed_elements(variable, (*run.outputs.front())[i]))
          add(variable.name, stored.count);
      }
    }
  }

  // A real device's findings are told on the emulator, which may not repeat them.
  static void trace_findings(const Execution& last, LaunchEvidence& evidence) {
    if (!last.is_emulated) return;
    add_wave_traces(evidence.builds.back().findings, *last.emulated());
    add_wave_traces(evidence.disagreements, *last.emulated());
  }

  // What is costly to learn, and matters only once there is a finding.
  void weigh_findings(const std::vector<Execution>& executions, LaunchEvidence& evidence) const {
    const auto has_findings = [](const BuildEvidence& build) { return !build.findings.empty(); };
    if (evidence.disagreements.empty() && std::ranges::none_of(evidence.builds, has_findings)) return;
    if (!evidence.source.latitude)
      evidence.source.latitude = wave_size_latitude(compiled_case_, kernel_, launch_, reference_);
    if (executions.size() == 1 || !std::ranges::all_of(executions, &Execution::is_emulated)) return;
    evidence.is_code_alike = is_code_alike(Listing(code_of(0)), Listing(code_of(1)));
    // A run ends at its first fault, and two builds may order their accesses differently.
    const auto strays = [](const Execution& one) {
      return one.emulated()->run().stop.kind == Stop::Kind::OutOfBounds;
    };
    evidence.shares_stray_access =
        std::ranges::all_of(executions, strays) &&
        also_faults(*executions[0].emulated(), executions[1].emulated()->run().stop.fault);
  }

  const CompiledCase& compiled_case_;
  const std::optional<std::string>& kernel_;
  const LaunchRequest& request_;
  const Launch& launch_;
  const Variables& variables_;
  std::optional<ReferenceRun> of_ir_;
  LavapipeOpinion lavapipe_;
  const ReferenceRun* reference_;
  const ReferenceRun* finished_;
};

}  // namespace

Question question_of(const JudgeSettings& settings) {
  return settings.uses_expected ? Question::Values : Question::Checkers;
}

Gathered gather(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                const LaunchRequest& request, const Variables& variables) {
  require_wave_size(compiled_case, kernel);
  const std::optional<Launch> whole = with_variables(request.launch, variables.shared);
  return Gatherer(compiled_case, kernel, request, whole ? *whole : request.launch, variables).run();
}

BuildEvidence evidence_of(const Execution& execution) {
  const Examination& examination = execution.examination;
  return {.has_finished = execution.finished(),
          .has_stored = execution.has_stored,
          .findings = examination.findings,
          .notes = examination.notes,
          .obstacle = examination.obstacle};
}

}  // namespace lanediff
