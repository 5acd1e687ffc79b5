#include "bisect/pass_search.h"

#include <fmt/format.h>

#include "bisect/machine_ir.h"
#include "bisect/search.h"
#include "support/process.h"

namespace lanediff {
namespace {

std::string code_in(const fs::path& file, const std::string& function) {
  std::string content = read_file(file);
  if (file.extension() != ".mir")
    return std::string(text::after(content, "; ModuleID").empty()
                           ? content
                           : text::after(text::after(content, "; ModuleID"), "\n"));
  std::string bodies;
  for (const MachineFunctionText& one : machine_functions_in(content)) {
    if (function.empty() || one.name() == function) bodies.append(one.body) += '\n';
  }
  return bodies;
}

}  // namespace

const char* stage_of(const Pipeline& pipeline, size_t index) {
  const Pass& pass = pipeline.passes[index];
  if (!pass.is_legacy) return stage::kOptimiser;
  if (index < pipeline.first_selector()) return stage::kIrPasses;
  if (index <= pipeline.last_selector()) return stage::kSelection;
  if (text::is_any(pass.name, {"greedy", "regallocfast", "regallocbasic", "virtregrewriter"}))
    return stage::kAllocation;
  return pass.name == kWaitPass     ? stage::kWaits
         : pass.name == kHazardPass ? stage::kHazards
                                    : stage::kMachinePasses;
}

std::string diff_of(ExperimentRunner& runner, const fs::path& before, const fs::path& after,
                    const std::string& function) {
  // The selector makes all of its code anew.
  const bool is_new = before.extension() != after.extension();
  return run_process({{"diff", "-U2", "--label", "before", "--label", "after",
                       runner.write("before", is_new ? "" : code_in(before, function)),
                       runner.write("after", code_in(after, function))}})
      .output;
}

bool PassSearch::is_ir_cleared() const {
  return pipeline.changers(cleared, pipeline.first_selector()).empty();
}

bool PassSearch::blame(size_t index, std::string account, bool is_confirmed, std::string function) {
  if (function.empty()) {
    std::set<std::string> changed;
    for (const PassRun& run : pipeline.runs) {
      if (run.pass == index && run.changed_code) changed.insert(run.function);
    }
    if (changed.size() == 1) function = *changed.begin();
  }
  if (!function.empty()) found.function = function;
  blame_stage(stage_of(pipeline, index), std::move(account), {index});
  found.is_confirmed = is_confirmed;

  const std::optional<fs::path> before = runner.stop_at(setup, PassEnd::Before, pass(index));
  const std::optional<fs::path> after = runner.stop_at(setup, PassEnd::After, pass(index));
  // A pass that crashes leaves nothing after it.
  if (!after && !(before && runner.fault().is_crash())) {
    found.account += fmt::format(" The compiler calls it \"{}\", and gives no argument name for it.",
                                 pass(index).description);
    found.suspects = {pass(index).description};
    return true;
  }
  found.culprit = pass(index).name;
  found.suspects.clear();
  if (before && before->extension() == ".mir") {
    found.mir_before = read_file(*before);
    if (after) found.mir_after = read_file(*after);
  }
  if (before && after) found.diff = diff_of(runner, *before, *after, function);
  return true;
}

bool PassSearch::blame_stage(const char* name, std::string account, const std::vector<size_t>& suspects) {
  if (name != nullptr) found.stage = name;
  found.account = std::move(account);
  found.suspects.clear();
  for (const size_t index : suspects) {
    if (std::ranges::count(found.suspects, pass(index).label()) == 0)
      found.suspects.push_back(pass(index).label());
  }
  return true;
}

Outcome PassSearch::test_without(size_t index) {
  const Outcome alone = runner.test_without(setup, {pass(index)});
  std::vector<Pass> all;
  std::ranges::copy_if(pipeline.passes, std::back_inserter(all), [&](const Pass& other) {
    return other.description == pass(index).description && other.instance >= pass(index).instance;
  });
  return alone == Outcome::Bad && all.size() > 1 ? runner.test_without(setup, all) : alone;
}

std::optional<size_t> PassSearch::last_needed(const Setup& failing, size_t first, size_t end) {
  std::vector<size_t> candidates = runner.trace(failing).changers(first, end);
  std::ranges::reverse(candidates);
  for (const size_t index : candidates) {
    // No code comes out without these.
    if (text::is_any(
            pass(index).name,
            {"", "greedy", "regallocfast", "virtregrewriter", "postrapseudos", "phi-node-elimination",
             "twoaddressinstruction", "si-lower-control-flow", "si-insert-waitcnts", "irtranslator",
             "legalizer", "regbankselect", "amdgpu-regbankselect", "amdgpu-regbanklegalize"}))
      continue;
    const Outcome without = runner.test_without(failing, {pass(index)});
    if (without == Outcome::Good) return index;
    if (without == Outcome::Bad) needless.insert(index);
  }
  return {};
}

Outcome PassSearch::test_other_selector(const Setup& failing) {
  return runner.test(failing.with({uses_global_isel() ? "-global-isel=0" : "-global-isel"}));
}

Outcome PassSearch::test_other_allocator(const Setup& failing) {
  if (pipeline.position_of({"regallocfast"}) < pipeline.passes.size())
    return runner.test(failing.with({"-optimize-regalloc"}));
  const std::string other = pipeline.position_of({"greedy"}) < pipeline.passes.size() ? "basic" : "greedy";
  return runner.test_any(failing,
                         {{"-sgpr-regalloc=" + other, "-vgpr-regalloc=" + other}, {"-regalloc=" + other}});
}

Turn find_turn(PassSearch& search) {
  const Setup& setup = search.setup;
  const size_t count = search.pipeline.optional_runs();
  if (count == 0) return {setup};
  const auto test = [&](size_t limit) {
    const std::string last =
        limit == 0
            ? ""
            : fmt::format(" (up to {})", search.pass(search.pipeline.run_numbered(limit).pass).label());
    return search.runner.test(setup.limited_to(limit), setup.limited_to(limit).remark + last);
  };
  const Outcome with_none = test(0);
  if (with_none == Outcome::Bad) return {setup.limited_to(0)};
  const Boundary boundary = narrow({0, count}, test);
  Turn turn{setup.limited_to(boundary.bad)};
  if (boundary.is_exact() && (boundary.good != 0 || with_none == Outcome::Good))
    turn.run = search.pipeline.run_numbered(boundary.bad);
  return turn;
}

}  // namespace lanediff
