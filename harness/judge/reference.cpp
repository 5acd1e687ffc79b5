#include "judge/reference.h"

#include "case/source_kind.h"
#include "judge/reference_cache.h"
#include "judge/wave_sizes.h"
#include "support/error.h"
#include "toolchain/text.h"

namespace lanediff {
namespace {

using Entry = ReferenceCache::Entry;

// Up to this release, the backend flushes float denormals unless told otherwise.
constexpr int kLastFlushingRelease = 10;

// A front end writes what its flags allow into its IR. A backend's flags leave no trace there.
FloatFreedom freedom_of(const Trial& trial) {
  FloatFreedom freedom;
  const auto read = [&](std::string_view flag) {
    if (flag.ends_with("=0") || flag.ends_with("=false") || flag.ends_with("=ieee")) return;
    freedom.contracts |= text::contains(flag, "-fp-contract=fast");
    freedom.is_fast |= (text::contains(flag, "-enable-") && text::contains(flag, "-fp-math")) ||
                       text::is_any(flag, {"-ffast-math", "-Ofast", "-funsafe-math-optimizations"});
    freedom.flushes_denormals |= text::contains_any(flag, {"denormal-fp-math", "-fp32-denormals"});
  };
  std::ranges::for_each(trial.request().flags, read);
  for (const auto& build : trial.settings().builds) {
    std::ranges::for_each(text::split(build->word(), " \t"), read);
    freedom.flushes_denormals |=
        build->reads_ir_up_to().value_or(kLastFlushingRelease + 1) <= kLastFlushingRelease;
  }
  return freedom;
}

const Entry& entry_of(const Trial& trial, size_t side) {
  ReferenceCache& cache = trial.reference_cache();
  const std::scoped_lock lock(cache.mutex);
  const Build& build = *trial.settings().builds[side];
  if (const auto found = cache.entries.find(&build); found != cache.entries.end()) return found->second;
  Entry entry;
  // Messages then count the lines of the user's own file.
  const bool is_ir = source_kind(trial.request().source) == SourceKind::TextIr && !build.is_prebuilt();
  entry.file =
      is_ir ? trial.request().source : build.reference_ir(trial.request(), trial.compiled()[side].module);
  try {
    if (entry.file) entry.module = ReferenceModule::load(*entry.file, freedom_of(trial));
  } catch (const Unsupported& obstacle) {
    entry.obstacle = obstacle.what();
  }
  return cache.entries[&build] = std::move(entry);
}

// The side whose IR is taken, or else one whose IR cannot be read.
std::optional<size_t> chosen_side(const Trial& trial) {
  std::optional<size_t> unreadable;
  for (size_t side = trial.compiled().size(); side-- > 0;) {
    const Entry& entry = entry_of(trial, side);
    if (entry.module) return side;
    if (entry.file) unreadable = side;
  }
  return unreadable;
}

ReferenceRun run_side(const Trial& trial, size_t side, const std::optional<std::string>& kernel,
                      const Launch& launch, std::optional<ReferenceOptions> machine = {},
                      const ReferenceModule* outline = nullptr) {
  const Entry& entry = entry_of(trial, side);
  if (!entry.module) return {.end = ReferenceRun::End::Unknown, .message = entry.obstacle};
  const Compiled& compiled =
      trial.compiled()[trial.compiled()[side].crash ? trial.compiled().size() - 1 - side : side];
  const std::string& symbol = find_kernel(compiled.code, kernel).kernel->symbol;
  if (!machine) machine = {.target = trial.request().target, .wave_size = wave_size_of(trial, side, kernel)};
  if (outline == nullptr) machine->max_steps = trial.settings().reference_steps;
  try {
    return (outline != nullptr ? outline : entry.module.get())->run(symbol, launch, *machine);
  } catch (const InputError& misfit) {
    // Whether the launch fits the code is for the device to say.
    return {.end = ReferenceRun::End::Unknown,
            .message = fmt::format("the reference cannot make this launch: {}", misfit.what())};
  }
}

}  // namespace

bool is_reference_asked(const Trial& trial) {
  const auto has_code = [](const Compiled& one) { return !one.crash; };
  return trial.settings().uses_expected && trial.settings().reference_steps != 0 &&
         std::ranges::any_of(trial.compiled(), has_code);
}

std::shared_ptr<const ReferenceModule> reference_module(const Trial& trial) {
  const std::optional<size_t> side = chosen_side(trial);
  if (!side) return nullptr;
  const Entry& entry = entry_of(trial, *side);
  if (!entry.module) throw Unsupported("{}", entry.obstacle);
  return entry.module;
}

std::vector<u32> blocks_in_outline(const Trial& trial, const std::optional<std::string>& kernel,
                                   const Launch& launch) {
  const std::optional<size_t> side = chosen_side(trial);
  if (!side || !entry_of(trial, *side).module) return {};
  const fs::path& file = *entry_of(trial, *side).file;
  ReferenceCache& cache = trial.reference_cache();
  std::call_once(cache.loads_outline, [&] { cache.outline = ReferenceModule::load_outline(file); });
  return run_side(trial, *side, kernel, launch, {}, cache.outline.get()).blocks_reached;
}

const OwnCode* own_code_of(const Trial& trial) {
  const std::optional<size_t> side = chosen_side(trial);
  if (!side || !entry_of(trial, *side).module) return nullptr;
  const fs::path& file = *entry_of(trial, *side).file;
  ReferenceCache& cache = trial.reference_cache();
  std::call_once(cache.loads_own_code, [&] { cache.own_code.emplace(ReferenceModule::load(file)); });
  return &*cache.own_code;
}

std::optional<ReferenceRun> ask_reference(const Trial& trial, const std::optional<std::string>& kernel,
                                          const Launch& launch) {
  const std::optional<size_t> side = is_reference_asked(trial) ? chosen_side(trial) : std::nullopt;
  if (!side) return std::nullopt;
  return run_side(trial, *side, kernel, launch);
}

std::optional<ReferenceRun> ask_reference(const Trial& trial, const std::optional<std::string>& kernel,
                                          const Launch& launch, const ReferenceOptions& machine) {
  const std::optional<size_t> side = is_reference_asked(trial) ? chosen_side(trial) : std::nullopt;
  if (!side) return std::nullopt;
  return run_side(trial, *side, kernel, launch, machine);
}

std::optional<ReferenceRun> ask_reference_of_side(const Trial& trial, size_t side,
                                                  const std::optional<std::string>& kernel,
                                                  const Launch& launch) {
  if (!is_reference_asked(trial) || !entry_of(trial, side).module) return std::nullopt;
  return run_side(trial, side, kernel, launch);
}

std::optional<ReferenceRun> ask_reference_of_before(const Trial& trial,
                                                    const std::optional<std::string>& kernel,
                                                    const Launch& launch) {
  if (!is_reference_asked(trial) || chosen_side(trial) != 1U) return std::nullopt;
  const Entry& own = entry_of(trial, 0);
  if (!own.module || own.file == entry_of(trial, 1).file) return std::nullopt;
  return run_side(trial, 0, kernel, launch);
}

}  // namespace lanediff
