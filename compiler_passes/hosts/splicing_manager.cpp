#include "compiler_passes/hosts/splicing_manager.h"

#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Support/CommandLine.h>

namespace lanediff::gcn {
namespace {

cl::opt<std::string>& limit_option(const Twine& name) {
  return *static_cast<cl::opt<std::string>*>(cl::getRegisteredOptions().lookup(name.str()));
}

}  // namespace

SplicingManager::SplicingManager(legacy::PassManagerBase& real, Plan plan)
    : real_(real), plan_(std::move(plan)) {
  for (const StringRef edge : {"start", "stop"}) {
    move_limit_to_neighbour(edge, "before");
    move_limit_to_neighbour(edge, "after");
  }
}

// LLVM can start and stop only at its own passes. For a limit inside a group, it is told to take in the whole
// group, and the group is cut here.
void SplicingManager::move_limit_to_neighbour(StringRef edge, StringRef side) {
  cl::opt<std::string>& option = limit_option(edge + "-" + side);
  StringRef name = option.getValue();
  name.consume_back(",0");
  const KnownPass* ours = find_pass(name);
  const auto group = plan_.find(ours != nullptr ? ours->description.neighbour() : name);
  // A limit at LLVM's own pass takes in its whole group, or none. But what follows that pass follows it
  // always.
  if (ours == nullptr && (group == plan_.end() || option.ArgStr != "start-after")) return;
  if (group == plan_.end() || (ours != nullptr && !is_contained(group->second, ours->info)))
    reportFatalUsageError(name + " is not in the pipeline of these variants");

  std::vector<const PassInfo*>& passes = group->second;
  auto cut = find_if(passes, [&](const PassInfo* pass) { return pass->getPassArgument() == name; });
  if (side == "after" && cut != passes.end()) ++cut;
  const bool is_start = edge == "start";
  passes.erase(is_start ? passes.begin() : cut, is_start ? cut : passes.end());
  option = "";
  limit_option(is_start ? "start-before" : "stop-after") = group->first.str();
}

void SplicingManager::add(Pass* pass) {
  std::unique_ptr<Pass> offered(pass);
  const PassInfo* info = PassRegistry::getPassRegistry()->getPassInfo(pass->getPassID());
  const auto group = info != nullptr ? plan_.find(info->getPassArgument()) : plan_.end();
  if (group == plan_.end()) return real_.add(offered.release());
  for (const PassInfo* member : group->second)
    real_.add(member == info ? offered.release() : member->createPass());
}

}  // namespace lanediff::gcn
