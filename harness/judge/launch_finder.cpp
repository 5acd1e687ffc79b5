#include "judge/launch_finder.h"

#include "case/source_kind.h"
#include "explain/follow_lanes.h"
#include "infer/calling_kernels.h"
#include "infer/overlaps.h"
#include "judge/listing.h"
#include "judge/reference.h"
#include "support/error.h"
#include "toolchain/shader/kernel_abi.h"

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

// What AFTER alone has comes first.
std::vector<solve::Trace> follow_last_build(const KernelPair& pair, const Launch& launch,
                                            const Visitors& visitors, u64 most_steps) {
  const LoadedKernel& last = pair.sides.back();
  const auto program = std::make_shared<const Program>(last.code);
  std::vector<solve::Trace> traces =
      follow_lanes(Dispatch(*program, *last.kernel, launch), visitors.workgroup, visitors.wave,
                   visitors.lanes, most_steps);
  std::set<std::string> older;
  if (pair.sides.size() == 2 && pair.sides.front().kernel != nullptr) {
    const Listing listing(pair.sides.front());
    for (const Listing::BasicBlock& block : listing.blocks())
      older.insert(block.lines.begin(), block.lines.end());
  }
  for (solve::Trace& trace : traces) {
    trace.owner = std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
        std::array<std::shared_ptr<const void>, 2>{program, trace.owner});
    for (solve::Spot& spot : trace.spots)
      spot.is_urgent =
          !older.empty() &&
          !older.contains(
              program->block_at(spot.key / 4 * 4, last.kernel->wave_size).instructions.front().text);
  }
  return traces;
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
  // Its reference is the IR that went into the backend.
  const bool has_one_ir = is_ir(compiled_case.subject().source) || compiled_case.shader() != nullptr;
  for (size_t side = compiled_case.compiled().size(); side-- > 0 && guides_.empty() && !has_one_ir;) {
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
  if (guides_.empty() && is_ir(compiled_case.subject().source)) add_guide(compiled_case.subject().source);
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
      .effort =
          compiled_case_.settings().effort *
          (compiled_case_.settings().project_captures && attempt < guides_.size() ? 1
                                                                                  : kEffortOutsideProjects),
      .may_run_alone = compiled_case_.subject().is_llvm_test};
  if (pair.sides.back().kernel != nullptr)
    settings.follow_code = std::bind_front(follow_last_build, std::cref(pair));
  for (size_t side = 0; side < pair.sides.size(); ++side) {
    const Kernel* kernel = pair.sides[side].kernel;
    if (kernel == nullptr) continue;
    settings.wave_size = kernel->wave_size;
    settings.free_lds = std::min(settings.free_lds, lds - std::min(lds, kernel->descriptor.lds_bytes));
  }
  return settings;
}

Inference LaunchFinder::find(const KernelPair& pair, size_t attempt) const {
  const ReferenceModule* guide = guides_.empty() ? nullptr : guides_[attempt % guides_.size()].get();
  const Kernel* kernel = &pair.kernel();
  if (guide != nullptr && !defines(*guide, kernel->symbol) && pair.sides.front().kernel != nullptr)
    kernel = pair.sides.front().kernel;
  const Shader* shader = compiled_case_.shader();
  Profile profile = guide != nullptr ? profile_from_ir(*guide, kernel->symbol, *guides_.back(), shader)
                                     : profile_from_metadata(*kernel);
  if (guide != nullptr) restrict_to_code(profile, pair);
  if (std::ranges::any_of(profile.inputs, &Input::is_descriptor))
    profile.descriptor_format = shader_processor(compiled_case_.request().target).descriptor_format;
  const std::vector<std::string> unknown =
      profile.take_hints(hints_for(compiled_case_.subject(), compiled_case_.settings(),
                                   shown_name(compiled_case_, *kernel), kernel->symbol));
  const SearchSettings settings = settings_for(pair, attempt);
  if (settings.effort > 1 && has_source_ir_ && shader == nullptr)
    profile.overlaps = overlaps_that_all_allow(compiled_case_, kernel->symbol);
  Inference inference = guide != nullptr ? infer_launches(*guide, kernel->symbol, profile, settings)
                                         : guess_launches(profile, settings);
  if (guide == nullptr) inference.obstacle = why_no_ir_;
  if (!inference.advice.empty()) inference.advice = "a hint may help: " + inference.advice;
  if (!unknown.empty())
    inference.idle_hint =
        fmt::format("a hint names `{}`, but the kernel has no such argument", unknown.front());
  return inference;
}

void add_advice(Result& result, const Inference& inference) {
  if (!inference.idle_hint.empty()) result.launch_details.push_back({"hint", inference.idle_hint});
  if (result.verdict != Verdict::Undecided || result.reason_code == Reason::NoOracle) return;
  if (!inference.obstacle.empty())
    result.launch_details.push_back({"search", "met an obstacle: " + inference.obstacle});
  if (!inference.advice.empty()) result.launch_details.push_back({"hint", inference.advice});
}

std::string shown_name(const CompiledCase& compiled_case, const Kernel& kernel) {
  return compiled_case.subject().source != compiled_case.subject().file ? without_caller_suffixes(kernel.name)
                                                                        : kernel.name;
}

}  // namespace lanediff
