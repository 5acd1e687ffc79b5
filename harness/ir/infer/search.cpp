#include "infer/search.h"

#include <map>

#include "infer/advice.h"
#include "infer/mutation.h"
#include "infer/questions.h"
#include "infer/scout.h"

namespace lanediff {
namespace {

// In steps of the reference, at an effort of one.
constexpr u64 kStepsForFoothold = 600'000;
constexpr u64 kStepsForForks = 150'000;
constexpr u64 kStepsForVariety = 20'000;
constexpr u64 kStepsToExplore = 60'000;
constexpr u64 kStepsToJudge = 40'000;
constexpr u64 kStepsOfShortRun = 10'000;
constexpr unsigned kTriesPerFork = 6;
constexpr unsigned kTriesToExplore = 60;
constexpr unsigned kMostOverlaps = 28;

u32 lds_share(const Profile& profile, const SearchSettings& settings) {
  const auto users =
      static_cast<u32>(std::ranges::count(profile.parameters, Argument::Kind::Local, &Parameter::kind)) +
      (profile.has_dynamic_lds ? 1 : 0);
  if (users <= 1 && profile.has_dynamic_lds) return settings.free_lds;
  // Some is lost to alignment.
  return users == 0 ? 0 : std::max(settings.free_lds / users / 256, 1U) * 256 - 256;
}

class Search {
 public:
  Search(const ReferenceModule& module, const std::string& kernel, const Profile& profile,
         const SearchSettings& settings)
      : profile_(profile),
        settings_(settings),
        scout_(module, kernel, profile, settings),
        mutator_(profile),
        questions_(scout_, profile, settings.effort) {}

  Inference run() && {
    if (const Survivor* foothold = or_alone(find_foothold())) {
      run_limit_ = 4 * foothold->steps + kStepsOfShortRun * settings_.effort;
      foothold = tighten(foothold);
      keep(*foothold);
      widen(*foothold);
      open_forks();
      questions_.open_branches(kept_, reached_, run_limit_, [&](const Survivor& found) { keep(found); });
      choose_for_coverage();
      add_variety(*foothold);
      if (settings_.effort > 1) explore(*foothold);
      if (settings_.effort > 1) add_loop_versions();
      add_overlaps();
      add_edges();
    }
    const std::optional<Obstacle>& obstacle = scout_.first_obstacle();
    Inference inference{.obstacle = obstacle ? obstacle->message : "",
                        .advice = advice_for(profile_, obstacle, reached_)};
    for (const Survivor* survivor : chosen_) inference.launches.push_back(survivor->launch());
    return inference;
  }

 private:
  u64 budget_from_now(u64 steps) const { return scout_.steps_spent() + steps * settings_.effort; }
  static u64 cost_of(const Survivor& survivor) { return survivor.steps + Scout::kStepsPerLaunch; }

  std::vector<Plan> first_plans() const {
    std::vector<Plan> plans;
    const std::vector<Dim3> blocks = likely_blocks(profile_);
    const auto add = [&](bool is_round, Spacing spacing, Choice indexes) {
      for (const Dim3& block : blocks) {
        Plan& plan = plans.emplace_back(cautious_plan(profile_, block, is_round));
        plan.lds = lds_share(profile_, settings_);
        plan.spacing = spacing;
        for (InputId id = 0; id < profile_.inputs.size(); ++id) {
          const Input& input = profile_.inputs[id];
          if (input.kind == Input::Kind::Memory && input.addresses) plan.choices[id] = indexes;
        }
      }
    };
    add(false, Spacing::Wide, {});
    add(true, Spacing::Wide, {});
    add(false, Spacing::Wide, {Pattern::Ascending});
    add(false, Spacing::Nested, {});
    add(true, Spacing::Tight, Choice::of(0));
    return plans;
  }

  // The first plan that runs cleanly, or failing that the one that comes nearest.
  const Survivor* find_foothold() {
    const u64 budget = budget_from_now(kStepsForFoothold);
    const Survivor* nearest = nullptr;
    const std::vector<Plan> plans = first_plans();
    for (const Plan& plan : plans) {
      if (scout_.steps_spent() >= budget || (nearest != nullptr && plan.is_round)) break;
      const Survivor* survivor = scout_.attempt(plan, (budget - scout_.steps_spent()) / 2);
      if (survivor == nullptr) continue;
      const bool has_lds = profile_.has_static_lds || profile_.has_dynamic_lds;
      if (survivor->is_settled && !(has_lds && scout_.leaves_undefined(*survivor))) return survivor;
      if (nearest == nullptr) nearest = survivor;
    }
    // Perhaps a size may not exceed a tile.
    for (size_t i = 0; i < plans.size() && nearest == nullptr && scout_.steps_spent() < budget; ++i) {
      Plan plan = plans[i];
      for (InputId id = 0; id < profile_.inputs.size(); ++id) {
        if (is_size(profile_.inputs[id])) plan.choices[id] = Choice::of(plan.is_round ? 16 : 11);
      }
      if (plan != plans[i]) nearest = scout_.attempt(plan, (budget - scout_.steps_spent()) / 4);
    }
    // Or it traps or spins unless some input has a certain value.
    for (unsigned round = 0; round < kTriesPerFork && nearest == nullptr; ++round) {
      for (const Fork& fork : profile_.forks) {
        if (nearest == nullptr && scout_.steps_spent() < budget &&
            std::ranges::any_of(fork.tests, is_of_a_value, {}))
          nearest = scout_.attempt(mutator_.aimed_at(fork, plans.front()), kStepsOfShortRun);
      }
      if (nearest == nullptr && scout_.steps_spent() < budget) {
        const Pattern pattern = round % 3 == 2 ? Pattern::Wide : Pattern::Near;
        nearest = scout_.attempt(mutator_.with_data(plans.front(), pattern, true), kStepsOfShortRun);
      }
    }
    // Or its sizes and strides must fit each other, in a way that small ones meet by chance.
    for (unsigned round = 0; round < kTriesToExplore && (nearest == nullptr || !nearest->is_settled) &&
                             scout_.steps_spent() < budget;
         ++round) {
      const Survivor* found =
          scout_.attempt(mutator_.with_modest_integers(plans[round % plans.size()]), 4 * kStepsOfShortRun);
      if (found != nullptr && found->has_stored && (nearest == nullptr || found->is_settled)) nearest = found;
    }
    return nearest;
  }

  // One work-item races with no other. A launch of many that is only unsettled is still judged.
  const Survivor* or_alone(const Survivor* many) {
    const bool is_needed = many == nullptr || !many->is_settled || many->may_depend_on_order;
    if (!is_needed || !(settings_.may_run_alone || profile_.stores_to_one_place) ||
        profile_.reads_other_lanes || !allows_block(profile_, {1, 1, 1}))
      return many;
    for (Plan plan : first_plans()) {
      plan.block = {1, 1, 1};
      const Survivor* alone = scout_.attempt(plan, kStepsOfShortRun * settings_.effort);
      if (alone == nullptr || !alone->is_settled || !alone->is_checked) continue;
      if (many == nullptr) return alone;
      // Atomics have more to show in a whole wave.
      if (many->is_settled) {
        choose(*alone);
        return many;
      }
      chosen_.push_back(many);
      return alone;
    }
    return many;
  }

  static bool is_of_a_value(const Fork::Test& test) { return test.landmark.has_value(); }

  // Short strides keep the buffers small.
  const Survivor* tighten(const Survivor* survivor) {
    Plan plan = survivor->plan;
    if (plan.spacing != Spacing::Wide ||
        std::ranges::count(plan.choices, Pattern::Stride, &Choice::pattern) == 0)
      return survivor;
    plan.spacing = Spacing::Tight;
    const Survivor* tight = scout_.attempt(plan, run_limit_);
    return tight != nullptr ? tight : survivor;
  }

  bool keep(const Survivor& survivor) {
    const size_t known = reached_.size();
    reached_.insert(survivor.blocks.begin(), survivor.blocks.end());
    const bool is_first_to_store = survivor.has_stored && std::ranges::none_of(kept_, &Survivor::has_stored);
    if (reached_.size() == known && !is_first_to_store) return false;
    kept_.push_back(&survivor);
    return true;
  }

  // Code that places a workgroup is only tested where its id is not 0.
  void widen(const Survivor& foothold) {
    const u64 limit = std::max(3 * foothold.steps, kStepsToJudge * settings_.effort / 2);
    const Survivor* widest = &foothold;
    for (const unsigned axis : {0, 2, 1}) {
      if (!profile_.uses_group_id[axis] || 2 * widest->steps > limit) continue;
      std::array<bool, 3> axes{};
      axes[axis] = true;
      if (const Survivor* wider =
              scout_.attempt(mutator_.with_groups(widest->plan, axes), limit + kStepsOfShortRun))
        widest = wider;
    }
    keep(*widest);
    if (widest->has_stored) choose(*widest);
  }

  // Forks that test the same inputs in the same way, as in an unrolled loop, share their tries.
  const Fork* next_fork() {
    const Fork* best = nullptr;
    for (const Fork& fork : profile_.forks) {
      const bool can_turn = !fork.tests.empty() || fork.depends_on_group || fork.depends_on_lane;
      const auto is_reached = [&](u32 block) { return reached_.contains(block); };
      if (!can_turn || !is_reached(fork.block) || std::ranges::all_of(fork.successors, is_reached)) continue;
      const unsigned tries = tries_[fork.tests];
      if (tries < kTriesPerFork * std::min(settings_.effort, 4U) &&
          (best == nullptr || tries < tries_[best->tests]))
        best = &fork;
    }
    return best;
  }

  void open_forks() {
    const u64 budget = budget_from_now(kStepsForForks);
    while (scout_.steps_spent() < budget) {
      const Fork* fork = next_fork();
      if (fork == nullptr) break;
      std::vector<const Survivor*> bases;
      std::ranges::copy_if(kept_, std::back_inserter(bases),
                           [&](const Survivor* one) { return one->reaches(fork->block); });
      unsigned& tries = tries_[fork->tests];
      const Survivor& base = *bases[tries++ % bases.size()];
      const Survivor* found =
          scout_.attempt(mutator_.aimed_at(*fork, base.plan), run_limit_ + 2 * base.steps);
      if (found != nullptr && found->is_settled >= base.is_settled && keep(*found)) --tries;
    }
  }

  void choose(const Survivor& survivor) {
    chosen_.push_back(&survivor);
    covered_.insert(survivor.blocks.begin(), survivor.blocks.end());
    steps_chosen_ += cost_of(survivor);
  }

  void choose_for_coverage() {
    const u64 budget = kStepsToJudge * settings_.effort;
    const auto worth = [&](const Survivor* one) {
      const auto fresh =
          std::ranges::count_if(one->blocks, [&](u32 block) { return !covered_.contains(block); });
      return static_cast<double>(fresh) / static_cast<double>(cost_of(*one));
    };
    if (const auto storing = std::ranges::find_if(kept_, &Survivor::has_stored); chosen_.empty())
      choose(storing != kept_.end() ? **storing : *kept_.front());
    // However costly the first is, there is room for more.
    for (const u64 first = steps_chosen_; steps_chosen_ < first + budget;) {
      const Survivor* best = *std::ranges::max_element(kept_, {}, worth);
      if (worth(best) == 0) break;
      choose(*best);
    }
  }

  // The same code, on other values, lanes and trip counts.
  void add_variety(const Survivor& foothold) {
    const u64 budget = steps_chosen_ + kStepsForVariety * settings_.effort;
    const u64 search_budget = budget_from_now(2 * kStepsForVariety);
    const auto add = [&](const Plan& plan) {
      if (steps_chosen_ + cost_of(foothold) > budget || scout_.steps_spent() > search_budget) return false;
      const Survivor* found = scout_.attempt(plan, std::min(run_limit_, budget - steps_chosen_));
      if (found != nullptr && found->has_stored && found->is_settled >= foothold.is_settled) choose(*found);
      return found != nullptr;
    };
    std::vector<const Survivor*> bases;
    std::ranges::copy_if(kept_, std::back_inserter(bases), &Survivor::has_stored);
    if (bases.empty()) return;
    const auto vary_data = [&](const Plan& plan, Pattern pattern) {
      if (!add(mutator_.with_data(plan, pattern, true))) add(mutator_.with_data(plan, pattern, false));
    };
    // Whole numbers hide every fault of rounding, so this one is judged whatever it costs.
    if (std::ranges::any_of(profile_.inputs, holds_floats)) {
      const Survivor* found = scout_.attempt(mutator_.with_fractions(bases.front()->plan), 2 * run_limit_);
      if (found != nullptr && found->has_stored) chosen_.push_back(found);
    }
    vary_data(bases.front()->plan, Pattern::Mixed);
    if (std::ranges::any_of(profile_.inputs, is_size)) add(mutator_.with_large_sizes(bases.front()->plan));
    if (settings_.effort == 1) return;
    for (const u32 lanes : {100, 256}) {
      if (foothold.plan.block[0] == volume(foothold.plan.block) && profile_.uses_lane_id[0])
        add(mutator_.with_data(mutator_.with_block(bases.front()->plan, {lanes, 1, 1}), Pattern::Near,
                               false));
    }
    for (unsigned round = 0; round < 3; ++round) {
      for (const Pattern pattern : {Pattern::Wide, Pattern::Near, Pattern::Magnitudes, Pattern::Edges})
        vary_data(bases[next_base_++ % bases.size()]->plan, pattern);
    }
  }

  // The IR's blocks say nothing of selects, carries or the loops that a backend unrolls, so chance must find
  // those.
  void explore(const Survivor& foothold) {
    std::vector<const Survivor*> bases;
    std::ranges::copy_if(kept_, std::back_inserter(bases), &Survivor::has_stored);
    const u64 budget = budget_from_now(kStepsToExplore);
    // A tiny kernel has little to hide, and nothing has counted the steps of a launch that the reference
    // cannot follow.
    const unsigned most_tries =
        std::min(profile_.instructions, kTriesToExplore / (foothold.is_checked ? 1 : 3));
    for (unsigned tries = 0; !bases.empty() && tries < most_tries && scout_.steps_spent() < budget; ++tries) {
      Plan plan = bases[scrambled(tries) % bases.size()]->plan;
      if (tries % 2 == 0) plan = mutator_.reshaped(plan);
      const Survivor* found = scout_.attempt(mutator_.with_any_data(plan, 1 + tries % 3), run_limit_);
      if (found == nullptr || found->is_checked < foothold.is_checked) continue;
      chosen_.push_back(found);
      if (found->has_stored) bases.push_back(found);
    }
  }

  // Behind branches that the IR lacks, a build keeps copies of a loop for a stride of 1 and for whole rounds
  // of unrolled trips.
  void add_loop_versions() {
    const u64 budget = budget_from_now(kStepsToExplore);
    for (const i64 value : {1, 16, 32}) {
      for (const Survivor* base : kept_) {
        for (InputId id = 0; id < profile_.inputs.size() && scout_.steps_spent() < budget; ++id) {
          const Input& input = profile_.inputs[id];
          const bool is_stride = input.kind == Input::Kind::Scalar && input.addresses && !is_size(input);
          if (!base->has_stored || !(value == 1 ? is_stride : is_size(input))) continue;
          Plan plan = base->plan;
          plan.choices[id] = Choice::of(value);
          plan.spacing = Spacing::Wide;
          const Survivor* found = plan != base->plan ? scout_.attempt(plan, run_limit_) : nullptr;
          if (found != nullptr && found->has_stored && found->is_checked >= base->is_checked)
            chosen_.push_back(found);
        }
      }
    }
  }

  // Only buffers that overlap show a load that was moved past a store.
  void add_overlaps() {
    const auto base = std::ranges::find_if(kept_, &Survivor::has_stored);
    for (size_t i = 0; base != kept_.end() && i < std::min<size_t>(profile_.overlaps.size(), kMostOverlaps);
         ++i) {
      Plan plan = (*base)->plan;
      plan.overlap = profile_.overlaps[i];
      const Survivor* found = scout_.attempt(plan, run_limit_);
      if (found != nullptr &&
          (found->is_checked ? found->is_settled : settings_.has_clean_outline(found->launch().launch)))
        chosen_.push_back(found);
    }
  }

  void add_edges() {
    std::vector<const Survivor*> bases;
    std::ranges::copy_if(kept_, std::back_inserter(bases), &Survivor::has_stored);
    for (const Questions::Code code : {Questions::Code::Ir, Questions::Code::Machine}) {
      if (code == Questions::Code::Machine && (settings_.effort == 1 || !settings_.follow_code)) break;
      for (const Survivor* found : questions_.reach_edges(bases, run_limit_, code)) {
        if (std::ranges::count(chosen_, found) == 0) chosen_.push_back(found);
      }
    }
  }

  const Profile& profile_;
  const SearchSettings& settings_;
  Scout scout_;
  Mutator mutator_;
  Questions questions_;
  u64 run_limit_ = 0;
  // Those that reached new code, and all that they reached.
  std::vector<const Survivor*> kept_;
  std::set<u32> reached_;
  std::map<std::set<Fork::Test>, unsigned> tries_;
  // Those to be judged, and all that they reach.
  std::vector<const Survivor*> chosen_;
  std::set<u32> covered_;
  u64 steps_chosen_ = 0;
  size_t next_base_ = 0;
};

}  // namespace

Inference infer_launches(const ReferenceModule& module, const std::string& kernel, const Profile& profile,
                         const SearchSettings& settings) {
  return Search(module, kernel, profile, settings).run();
}

Inference guess_launches(const Profile& profile, const SearchSettings& settings) {
  Inference inference;
  Plan plan = cautious_plan(profile, likely_blocks(profile).front(), false);
  plan.lds = lds_share(profile, settings);
  for (const Pattern pattern : {Pattern::Small, Pattern::Ascending}) {
    for (InputId id = 0; id < profile.inputs.size(); ++id) {
      if (profile.inputs[id].kind == Input::Kind::Memory) plan.choices[id] = {pattern};
    }
    MadeMemory memory(profile, plan);
    memory.assume_lengths();
    inference.launches.push_back({memory.closed_launch(), false});
  }
  return inference;
}

}  // namespace lanediff
