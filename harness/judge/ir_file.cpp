#include "judge/ir_file.h"

#include "code_object/source_name.h"
#include "infer/calling_kernels.h"
#include "infer/visible_effects.h"
#include "ir/text/lines.h"
#include "judge/bare_kernels.h"
#include "judge/decide.h"
#include "judge/own_lines.h"
#include "support/error.h"
#include "toolchain/bitcode.h"
#include "toolchain/cache.h"

namespace lanediff {
namespace {

using Results = std::vector<Result>;
using Symbols = std::set<std::string>;

bool is_of_whole_file(const Results& results) {
  return results.size() == 1 && results.front().kernel.empty();
}

// As when one function uses a symbol that nothing defines.
bool share_an_obstacle(const Results& results) {
  return results.size() > 1 && std::ranges::count_if(results, [&](const Result& result) {
                                 return result.reason_code == Reason::Unsupported &&
                                        result.reason == results.back().reason;
                               }) > std::ssize(results) / 2;
}

bool is_result_of(const Result& result, const std::string& symbol) {
  const std::string own = without_caller_suffixes(symbol);
  return result.kernel == own || result.kernel == without_caller_suffixes(source_name(symbol));
}

class IrFileJudge {
 public:
  IrFileJudge(const Case& subject, const std::optional<Target>& target, const JudgeSettings& settings,
              Result& heading)
      : subject_(subject),
        target_(target),
        settings_(settings),
        heading_(heading),
        kernels_(add_calling_kernels(read_ir_text(subject.source))) {}

  Results run() const {
    // Callers could change the code of the file's own kernels. But no code object holds a shader.
    const bool is_kept = kernels_.added.empty() || (!kernels_.own.empty() && kernels_.of_shaders.empty());
    Results results = is_kept ? judge(subject_.source, std::nullopt) : Results{};
    if (subject_.is_llvm_test && share_an_obstacle(results))
      results = judge_apart(read_ir_text(subject_.source), kernels_.own, results);
    Symbols rest = kernels_.added;
    if (!is_kept) rest.insert(kernels_.own.begin(), kernels_.own.end());
    if (is_of_whole_file(results) || (settings_.take_outputs && !results.empty()) ||
        (is_kept && subject_.kernel))
      return results;
    if (!rest.empty()) std::ranges::move(judge_copy(kernels_.ir, rest), std::back_inserter(results));
    if (!settings_.take_outputs) look_again(results);
    return results;
  }

 private:
  Results judge(const fs::path& source, std::optional<Symbols> symbols) const {
    Case copy = subject_;
    copy.source = source;
    JudgeSettings settings = settings_;
    settings.only_kernels = std::move(symbols);
    return judge_bare_kernels(CompiledCase(std::move(copy), target_, settings, heading_));
  }

  Results judge_guarded(const std::string& ir, const Symbols& symbols) const try {
    return judge(store_in_cache(ir, ".ll"), symbols);
  } catch (const std::runtime_error&) {
    return {result_of_exception(heading_)};
  }

  Results judge_copy(const std::string& ir, const Symbols& symbols) const {
    const Results together = judge_guarded(ir, symbols);
    return is_of_whole_file(together) || share_an_obstacle(together) ? judge_apart(ir, symbols, together)
                                                                     : together;
  }

  // One function that does not compile or load should not take the others with it.
  Results judge_apart(const std::string& ir, const Symbols& symbols, const Results& together) const {
    const ir::Lines lines = ir::parse(ir);
    Results apart;
    for (const std::string& symbol : symbols) {
      const std::string name = without_caller_suffixes(source_name(symbol));
      if (!is_selected(settings_, heading_, name) && !is_selected(settings_, heading_, symbol)) continue;
      Results own = symbols.size() == 1 && kernels_.own.empty()
                        ? together
                        : judge_guarded(ir::print(ir::reachable_from(lines, {symbol})), {symbol});
      for (Result& result : own) {
        if (kernels_.of_shaders.contains(symbol) &&
            (result.has_crash() || result.verdict == Verdict::Error)) {
          const std::string seen = result.has_crash() ? result.findings.front().message : *result.reason;
          result = unjudged(heading_,
                            {Reason::Unsupported, "this shader does not compile as compute code: " + seen});
        }
        result.kernel = name;
        apart.push_back(std::move(result));
      }
    }
    const auto is_alike = [&](const Result& result) { return result.verdict == together.front().verdict; };
    const bool is_lost = together.front().has_crash() && std::ranges::none_of(apart, &Result::has_crash) &&
                         kernels_.of_shaders.empty();
    return is_lost || (is_of_whole_file(together) && std::ranges::all_of(apart, is_alike)) ? together : apart;
  }

  // Only a verdict replaces an `undecided`.
  void look_again(Results& results) const try {
    std::map<std::string, Result*> undecided;
    Symbols symbols;
    for (Result& result : results) {
      if (result.verdict != Verdict::Undecided || result.reason_code == Reason::NoOracle ||
          !result.findings.empty())
        continue;
      for (const Symbols* some : {&kernels_.own, &kernels_.added}) {
        const auto found = std::ranges::find_if(*some, std::bind_front(is_result_of, std::cref(result)));
        if (found != some->end()) undecided[*symbols.insert(*found).first] = &result;
      }
    }
    if (symbols.empty()) return;
    const VisibleEffects visible = make_effects_visible(kernels_.ir, symbols);
    symbols.clear();
    for (const auto& [symbol, stand_in] : visible.stand_ins) symbols.insert(stand_in);
    if (symbols.empty()) return;
    for (Result& second : judge_copy(visible.ir, symbols)) {
      const auto first =
          std::ranges::find_if(undecided, [&](const auto& one) { return is_result_of(second, one.first); });
      if (first == undecided.end() || second.has_crash() || second.verdict == Verdict::Undecided ||
          second.verdict == Verdict::Error)
        continue;
      // The copying would make up the coverage that the kernel lacks.
      if (second.verdict == Verdict::Pass && first->second->coverage.value_or(1) < settings_.min_coverage)
        continue;
      second.launch_details.push_back(
          {"source", "a copy in which LDS and undefined pointers lead to buffers"});
      *first->second = std::move(second);
    }
  } catch (const Unsupported&) {
    // The first results stand, and say why the IR cannot be read.
    return;
  }

  const Case& subject_;
  const std::optional<Target>& target_;
  const JudgeSettings& settings_;
  Result& heading_;
  const CallingKernels kernels_;
};

}  // namespace

std::vector<Result> judge_ir_file(const Case& subject, const std::optional<Target>& target,
                                  const JudgeSettings& settings, Result& heading) {
  std::vector<Result> results = IrFileJudge(subject, target, settings, heading).run();
  OwnLines own(subject.source);
  for (Result& result : results) {
    if (result.reason) result.reason = own.cite(*result.reason);
    if (result.reference) result.reference->message = own.cite(result.reference->message);
    for (Detail& detail : result.launch_details) detail.text = own.cite(detail.text);
  }
  return results;
}

}  // namespace lanediff
