#include "judge/launch_finder.h"

#include "case/source_kind.h"
#include "infer/overlaps.h"
#include "judge/reference.h"
#include "support/error.h"

namespace lanediff {
namespace {

// A file that the user names has few kernels, and is often a bug report.
constexpr unsigned kEffortOutsideProjects = 8;

// Keeps to what every build's code allows.
void restrict_to_code(Profile& profile, const KernelPair& pair) {
  for (const auto& [code, kernel] : pair.sides) {
    if (kernel == nullptr) continue;
    profile.wave_size = kernel->wave_size;
    profile.most_block_volume =
        std::min(profile.most_block_volume, kernel->max_workgroup_size.value_or(kMaxBlockVolume));
    std::erase_if(profile.variables, [&](const Variable& variable) {
      const auto symbol =
          std::ranges::find(code->variables(), profile.inputs[variable.memory].name, &Symbol::name);
      return symbol == code->variables().end() || symbol->size != variable.size;
    });
  }
}

// At -O0 a front end leaves out TBAA, which the other build may use.
std::vector<std::pair<size_t, size_t>> overlaps_that_all_allow(const CompiledCase& compiled_case,
                                                               const std::string& symbol) {
  std::optional<std::vector<std::pair<size_t, size_t>>> common;
  for (const auto& module : reference_modules(compiled_case)) {
    const std::vector<std::pair<size_t, size_t>> own = parameters_that_may_overlap(*module, symbol);
    if (!common) common = own;
    std::erase_if(*common, [&](const auto& pair) { return std::ranges::count(own, pair) == 0; });
  }
  return common.value_or(std::vector<std::pair<size_t, size_t>>{});
}

}  // namespace

LaunchFinder::LaunchFinder(const CompiledCase& compiled_case) : compiled_case_(compiled_case) {
  const std::optional<SourceKind> kind = source_kind(compiled_case.subject().source);
  const bool is_ir = kind == SourceKind::TextIr || kind == SourceKind::Bitcode;
  for (size_t side = compiled_case.compiled().size(); side-- > 0 && guides_.empty() && !is_ir;) {
    if (const std::optional<fs::path>& ir = compiled_case.compiled()[side].module.ir) add_guide(*ir);
  }
  try {
    if (std::shared_ptr<const ReferenceModule> module = reference_module(compiled_case)) {
      guides_.push_back(std::move(module));
      has_source_ir_ = true;
    }
  } catch (const Unsupported& obstacle) {
    why_no_ir_ = obstacle.what();
  }
  // Built code has no IR of its own, but it is said to come from this source.
  if (guides_.empty() && is_ir) add_guide(compiled_case.subject().source);
}

void LaunchFinder::add_guide(const fs::path& ir) {
  try {
    guides_.push_back(ReferenceModule::load(ir));
  } catch (const Unsupported& obstacle) {
    why_no_ir_ = obstacle.what();
  }
}

size_t LaunchFinder::attempts() const {
  return guides_.empty() ? 1 : guides_.size() + (compiled_case_.settings().project_captures ? 1 : 0);
}

SearchSettings LaunchFinder::settings_for(const KernelPair& pair, size_t attempt) const {
  const Target& target = compiled_case_.request().target;
  const u32 lds = subtarget_of(target).lds_bytes;
  SearchSettings settings{
      .target = target,
      .approximates_floats = [this, name = pair.name] { return compiled_case_.approximates_floats(name); },
      .has_clean_outline =
          [this, name = pair.name](const Launch& launch) {
            const ReferenceRun outline = run_outline(compiled_case_, name, launch);
            return outline.finished() && !outline.open_choice;
          },
      .free_lds = lds,
      .effort = compiled_case_.settings().project_captures && attempt < guides_.size()
                    ? 1
                    : kEffortOutsideProjects};
  for (size_t side = 0; side < pair.sides.size(); ++side) {
    const Kernel* kernel = pair.sides[side].kernel;
    if (kernel == nullptr) continue;
    settings.wave_size = kernel->wave_size;
    settings.free_lds = std::min(settings.free_lds, lds - std::min(lds, kernel->descriptor.lds_bytes));
  }
  return settings;
}

Inference LaunchFinder::find(const KernelPair& pair, size_t attempt) const {
  if (guides_.empty()) {
    Inference inference = guess_launches(profile_from_metadata(pair.kernel()), settings_for(pair, attempt));
    inference.obstacle = why_no_ir_;
    return inference;
  }
  const ReferenceModule& guide = *guides_[attempt % guides_.size()];
  const Kernel* kernel = &pair.kernel();
  if (!defines(guide, kernel->symbol) && pair.sides.front().kernel != nullptr)
    kernel = pair.sides.front().kernel;
  Profile profile = profile_from_ir(guide, kernel->symbol, *guides_.back());
  restrict_to_code(profile, pair);
  const SearchSettings settings = settings_for(pair, attempt);
  if (settings.effort > 1 && has_source_ir_)
    profile.overlaps = overlaps_that_all_allow(compiled_case_, kernel->symbol);
  return infer_launches(guide, kernel->symbol, profile, settings);
}

}  // namespace lanediff
