#include "compiler_passes/support/plan.h"

#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>

#include "compiler_passes/catalogue/catalogue.h"
#include "compiler_passes/support/report.h"

namespace lanediff::gcn {
namespace {

cl::opt<std::string> selection("gcn", cl::value_desc("NAME=VARIANT,..."),
                               cl::desc("Variants of the gcn transformations; the others are on"));

std::vector<Choice> chosen_variants() {
  try {
    return parse_selection(selection.getValue());
  } catch (const std::invalid_argument& error) {
    reportFatalUsageError(Twine("-gcn: ") + error.what());
  }
}

// Since release 17 LLVM splits a PHI of vectors into words, and then few REG_SEQUENCEs reach one.
void keep_vector_phis_whole() {
  constexpr StringRef kName = "amdgpu-codegenprepare-break-large-phis";
  cl::Option* option = cl::getRegisteredOptions().lookup(kName);
  if (option != nullptr && option->getNumOccurrences() == 0) option->addOccurrence(0, kName, "0");
}

void add(Plan& plan, StringRef name) {
  const KnownPass* pass = find_pass(name);
  if (pass == nullptr) report_fatal_error("the catalogue names " + name + ", which is not registered");
  const StringRef neighbour_name = pass->description.neighbour();
  const PassInfo* neighbour = PassRegistry::getPassRegistry()->getPassInfo(neighbour_name);
  if (neighbour == nullptr) report_fatal_error("this LLVM has no pass named " + neighbour_name);
  std::vector<const PassInfo*>& group = plan.try_emplace(neighbour_name, 1, neighbour).first->second;
  group.insert(pass->description.before.empty() ? group.end() : find(group, neighbour), pass->info);
}

}  // namespace

Plan make_plan(CodeGenOptLevel level) {
  const std::vector<Choice> choices = chosen_variants();
  keep_vector_phis_whole();
  Plan plan;
  if (level != CodeGenOptLevel::None) {
    for (const Choice& choice : choices) {
      for (const std::string_view pass : choice.variant->passes) add(plan, pass);
    }
  }
  add(plan, kReportPass);
  return plan;
}

}  // namespace lanediff::gcn
