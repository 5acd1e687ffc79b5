#include "infer/scout.h"

#include <llvm/IR/Module.h>
#include <utility>

namespace lanediff {
namespace {

// Each build then flushes a denormal, or not, as it likes.
bool may_flush(const llvm::Function* kernel) {
  return kernel != nullptr &&
         kernel->getDenormalMode(llvm::APFloat::IEEEsingle()) != llvm::DenormalMode::getIEEE();
}

// Evenly spread, from the first to the last.
Visitors some_visitors(const Survivor& survivor, u32 block, unsigned most_lanes) {
  Visitors some =
      survivor.first_visitors[std::ranges::lower_bound(survivor.blocks, block) - survivor.blocks.begin()];
  const u64 all = std::exchange(some.lanes, 0);
  for (unsigned i = 0; i < most_lanes; ++i) {
    u64 rest = all;
    for (unsigned skipped = 0; skipped < i * (std::popcount(all) - 1) / (most_lanes - 1); ++skipped)
      rest &= rest - 1;
    some.lanes |= rest & -rest;
  }
  return some;
}

}  // namespace

InferredLaunch Survivor::launch() const {
  InferredLaunch inferred{memory->closed_launch(), is_checked};
  if (!is_checked) return inferred;
  size_t next = 0;
  const auto shrink = [&](u32& bytes) {
    // Room to spare, for a load that only unoptimised code makes.
    if (next < lds_reached.size()) bytes = std::min<u32>(bytes, align_up(lds_reached[next++] + 1, 256));
  };
  shrink(inferred.launch.dynamic_lds);
  for (Argument& argument : inferred.launch.arguments) {
    if (argument.kind == Argument::Kind::Local) shrink(argument.lds_bytes);
  }
  return inferred;
}

ReferenceRun Scout::run(const Launch& launch, u64 max_steps, MemoryMaker* maker, Following* following) {
  ReferenceRun run = module_.run(kernel_, launch,
                                 {.target = settings_.target,
                                  .max_steps = max_steps,
                                  .memory_maker = maker,
                                  .following = following,
                                  .wave_size = settings_.wave_size});
  steps_spent_ += run.steps + kStepsPerRun;
  return run;
}

std::vector<solve::Trace> Scout::follow_code(const Survivor& survivor, u32 block, unsigned most_lanes) {
  constexpr u64 kMostInstructionsPerStep = 100;
  std::vector<solve::Trace> traces =
      settings_.follow_code(survivor.launch().launch, some_visitors(survivor, block, most_lanes),
                            kMostInstructionsPerStep * (survivor.steps + kStepsPerRun));
  steps_spent_ += survivor.steps + kStepsPerLaunch;
  for (solve::Trace& trace : traces) {
    steps_spent_ += trace.formula.size();
    for (const auto& [place, term] : std::exchange(trace.variables, {}))
      trace.variables[survivor.memory->opened(place)] = term;
  }
  return traces;
}

Following Scout::follow(const Survivor& survivor, u32 block, unsigned most_lanes) {
  Following following{some_visitors(survivor, block, most_lanes)};
  MadeMemory memory(profile_, survivor.plan);
  run(memory.open_launch(), survivor.steps + kStepsPerRun, &memory, &following);
  for (const solve::Trace& trace : following.traces) steps_spent_ += trace.formula.size();
  return following;
}

const Survivor* Scout::attempt(Plan plan, u64 max_steps) {
  plan.grid = profile_.required_grid.value_or(plan.grid);
  if (std::ranges::count(tried_, plan) != 0) return nullptr;
  tried_.push_back(plan);
  auto memory = std::make_unique<MadeMemory>(profile_, plan);
  ReferenceRun outcome = run(memory->open_launch(), max_steps, memory.get());
  // Only a launch that needs no maker can be tried in several orders.
  if (outcome.finished() && outcome.open_choice) outcome = run(memory->closed_launch(), max_steps, nullptr);
  if (!first_obstacle_ && !outcome.finished())
    first_obstacle_ = {outcome.end, outcome.fault, outcome.message};
  const bool is_unknown = outcome.end == ReferenceRun::End::Unknown;
  if (!outcome.finished() && !is_unknown) return nullptr;
  // Only the reference can tell what fast math may make of an infinity or a denormal.
  if (is_unknown && !plan.has_plain_floats && std::ranges::any_of(profile_.inputs, holds_floats) &&
      (settings_.approximates_floats() || may_flush(module_.ir().getFunction(kernel_)))) {
    Plan plain = plan;
    plain.has_plain_floats = true;
    return attempt(plain, max_steps);
  }
  if (is_unknown) memory->assume_lengths();
  if (profile_.required_lds && !outcome.lds_reached.empty())
    outcome.lds_reached.front() = *profile_.required_lds;
  return &survivors_.emplace_back(
      Survivor{plan, std::move(memory), std::move(outcome.blocks_reached), std::move(outcome.first_visitors),
               outcome.steps, outcome.has_stored || is_unknown, !is_unknown, !outcome.open_choice,
               outcome.may_depend_on_order, std::move(outcome.lds_reached)});
}

bool Scout::leaves_undefined(const Survivor& survivor) {
  if (!survivor.is_checked) return false;
  const ReferenceRun outcome =
      run(survivor.memory->closed_launch(), 2 * survivor.steps + kStepsPerRun, nullptr);
  const auto has_any = [](const std::vector<bool>& flags) {
    return std::find(flags.begin(), flags.end(), true) != flags.end();
  };
  return !outcome.finished() || std::ranges::any_of(outcome.undefined, has_any);
}

}  // namespace lanediff
