#include "judge/reference.h"

#include <llvm/IR/Module.h>
#include "case/source_kind.h"
#include "infer/stored_buffers.h"
#include "judge/reference_cache.h"
#include "judge/wave_sizes.h"
#include "reference/reached_functions.h"
#include "subtarget/subtarget.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Entry = ReferenceCache::Entry;

FloatFreedom freedom_of(const CompiledCase& compiled_case) {
  FloatFreedom all;
  for (const auto& build : compiled_case.settings().builds) {
    const FloatFreedom one = build->float_freedom(compiled_case.request());
    all = {all.contracts || one.contracts, all.is_fast || one.is_fast,
           all.flushes_denormals || one.flushes_denormals};
  }
  all.selects_dots = has_feature(compiled_case.request().target, Feature::Dot10Insts);
  all.has_fnuz_floats = has_feature(compiled_case.request().target, Feature::FnuzFloats);
  return all;
}

const Entry& entry_of(const CompiledCase& compiled_case, size_t side) {
  ReferenceCache& cache = compiled_case.reference_cache();
  const std::scoped_lock lock(cache.mutex);
  const Build& build = *compiled_case.settings().builds[side];
  if (const auto found = cache.entries.find(&build); found != cache.entries.end()) return found->second;
  Entry entry;
  // Messages then count the lines of the user's own file.
  const bool is_ir =
      source_kind(compiled_case.request().source) == SourceKind::TextIr && !build.is_prebuilt();
  entry.file = is_ir ? compiled_case.request().source
                     : build.reference_ir(compiled_case.request(), compiled_case.compiled()[side].module);
  try {
    if (entry.file)
      entry.module = ReferenceModule::load(compiled_case.saved_reference_ir(side).value_or(*entry.file),
                                           freedom_of(compiled_case));
  } catch (const Unsupported& obstacle) {
    entry.obstacle = obstacle.what();
  }
  return cache.entries[&build] = std::move(entry);
}

// The side whose IR is taken, or else one whose IR cannot be read.
std::optional<size_t> chosen_side(const CompiledCase& compiled_case) {
  std::optional<size_t> unreadable;
  for (size_t side = compiled_case.compiled().size(); side-- > 0;) {
    const Entry& entry = entry_of(compiled_case, side);
    if (entry.module) return side;
    if (entry.file) unreadable = side;
  }
  return unreadable;
}

ReferenceRun run_side(const CompiledCase& compiled_case, size_t side,
                      const std::optional<std::string>& kernel, const Launch& launch,
                      std::optional<ReferenceOptions> machine = {}, const ReferenceModule* outline = nullptr,
                      unsigned threads = 1) {
  const Entry& entry = entry_of(compiled_case, side);
  if (!entry.module) return {.end = ReferenceRun::End::Unknown, .message = entry.obstacle};
  const Compiled& compiled =
      compiled_case
          .compiled()[compiled_case.compiled()[side].crash ? compiled_case.compiled().size() - 1 - side
                                                           : side];
  const std::string& symbol = find_kernel(compiled.code, kernel).kernel->symbol;
  const bool is_given = !machine;
  if (is_given)
    machine = {.target = compiled_case.request().target,
               .wave_size = wave_size_of(compiled_case, side, kernel),
               .threads = threads};
  if (outline == nullptr) {
    machine->max_steps = machine->max_workgroup_steps = compiled_case.settings().reference_steps;
    if (is_given)
      machine->max_steps = std::max(machine->max_steps, compiled_case.settings().reference_launch_steps);
  }
  try {
    return (outline != nullptr ? outline : entry.module.get())->run(symbol, launch, *machine);
  } catch (const InputError& misfit) {
    // Whether the launch fits the code is for the device to say.
    return {.end = ReferenceRun::End::Unknown,
            .message = fmt::format("the IR interpreter cannot make this launch: {}", misfit.what())};
  }
}

}  // namespace

bool is_reference_asked(const CompiledCase& compiled_case) {
  const auto has_code = [](const Compiled& one) { return !one.crash; };
  return compiled_case.settings().uses_expected && compiled_case.settings().reference_steps != 0 &&
         std::ranges::any_of(compiled_case.compiled(), has_code);
}

std::shared_ptr<const ReferenceModule> reference_module(const CompiledCase& compiled_case) {
  const std::optional<size_t> side = chosen_side(compiled_case);
  if (!side) return nullptr;
  const Entry& entry = entry_of(compiled_case, *side);
  if (!entry.module) throw Unsupported("{}", entry.obstacle);
  return entry.module;
}

std::vector<std::shared_ptr<const ReferenceModule>> reference_modules(const CompiledCase& compiled_case) {
  std::vector<std::shared_ptr<const ReferenceModule>> modules;
  for (size_t side = 0; side < compiled_case.compiled().size(); ++side) {
    if (const Entry& entry = entry_of(compiled_case, side); entry.module) modules.push_back(entry.module);
  }
  return modules;
}

ReferenceRun run_outline(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                         const Launch& launch) {
  const std::optional<size_t> side = chosen_side(compiled_case);
  if (!side || !entry_of(compiled_case, *side).module) return {};
  const fs::path& file = *entry_of(compiled_case, *side).file;
  ReferenceCache& cache = compiled_case.reference_cache();
  std::call_once(cache.loads_outline, [&] { cache.outline = ReferenceModule::load_outline(file); });
  return run_side(compiled_case, *side, kernel, launch, {}, cache.outline.get());
}

std::set<size_t> buffers_stored_by_ir(const CompiledCase& compiled_case,
                                      const std::optional<std::string>& kernel, const Launch& launch) {
  std::set<size_t> stored;
  const ReferenceRun outline =
      is_reference_asked(compiled_case) ? run_outline(compiled_case, kernel, launch) : ReferenceRun{};
  for (size_t i = 0; i < outline.buffers.size(); ++i) {
    if (launch.buffers[i].has_initial && outline.buffers[i] != launch.buffers[i].initial) stored.insert(i);
  }
  const Compiled& compiled = compiled_case.compiled().back();
  if (!compiled.module.ir && !is_ir(compiled_case.subject().source)) return stored;
  const fs::path& file = compiled.module.ir ? *compiled.module.ir : compiled_case.subject().source;
  stored.merge(stored_buffers(file, find_kernel(compiled.code, kernel).kernel->symbol, launch));
  return stored;
}

bool asks_for_fma(const CompiledCase& compiled_case, const std::optional<std::string>& kernel) {
  const std::optional<size_t> side = chosen_side(compiled_case);
  if (!side || !entry_of(compiled_case, *side).module || compiled_case.compiled()[*side].crash) return false;
  const llvm::Function* function =
      entry_of(compiled_case, *side)
          .module->ir()
          .getFunction(find_kernel(compiled_case.compiled()[*side].code, kernel).kernel->symbol);
  const auto is_library = [](const llvm::Function& one) { return is_library_symbol(one.getName()); };
  return function != nullptr &&
         std::ranges::any_of(reached_functions(*function, is_library), [](const llvm::Function* one) {
           return one->getName().starts_with("llvm.fma.") || one->getName().starts_with("__ocml_fma_");
         });
}

const OwnCode* own_code_of(const CompiledCase& compiled_case) {
  const std::optional<size_t> side = chosen_side(compiled_case);
  if (!side || !entry_of(compiled_case, *side).module) return nullptr;
  const fs::path& file = *entry_of(compiled_case, *side).file;
  ReferenceCache& cache = compiled_case.reference_cache();
  std::call_once(cache.loads_own_code, [&] { cache.own_code.emplace(ReferenceModule::load(file)); });
  return &*cache.own_code;
}

std::optional<ReferenceRun> ask_reference(const CompiledCase& compiled_case,
                                          const std::optional<std::string>& kernel, const Launch& launch,
                                          unsigned threads) {
  const std::optional<size_t> side =
      is_reference_asked(compiled_case) ? chosen_side(compiled_case) : std::nullopt;
  if (!side) return std::nullopt;
  return run_side(compiled_case, *side, kernel, launch, {}, nullptr, threads);
}

std::optional<ReferenceRun> ask_reference(const CompiledCase& compiled_case,
                                          const std::optional<std::string>& kernel, const Launch& launch,
                                          const ReferenceOptions& machine) {
  const std::optional<size_t> side =
      is_reference_asked(compiled_case) ? chosen_side(compiled_case) : std::nullopt;
  if (!side) return std::nullopt;
  return run_side(compiled_case, *side, kernel, launch, machine);
}

std::optional<ReferenceRun> ask_reference_of_side(const CompiledCase& compiled_case, size_t side,
                                                  const std::optional<std::string>& kernel,
                                                  const Launch& launch) {
  if (!is_reference_asked(compiled_case) || !entry_of(compiled_case, side).module) return std::nullopt;
  return run_side(compiled_case, side, kernel, launch);
}

std::optional<ReferenceRun> ask_reference_of_before(const CompiledCase& compiled_case,
                                                    const std::optional<std::string>& kernel,
                                                    const Launch& launch) {
  if (!is_reference_asked(compiled_case) || chosen_side(compiled_case) != 1U) return std::nullopt;
  const Entry& own = entry_of(compiled_case, 0);
  if (!own.module || own.file == entry_of(compiled_case, 1).file) return std::nullopt;
  return run_side(compiled_case, 0, kernel, launch);
}

}  // namespace lanediff
