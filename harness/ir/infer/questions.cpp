#include "infer/questions.h"
#include <utility>

namespace lanediff {
namespace {

using solve::Patches;
using solve::Spot;
using solve::Trace;

// In steps of the reference, at an effort of one.
constexpr u64 kStepsForBranches = 120'000;
constexpr u64 kStepsForEdges = 60'000;
constexpr u64 kStepsForMachineEdges = 30'000;
constexpr unsigned kTriesPerBlock = 4;
// A larger one takes long to run, and seldom shows more.
constexpr u64 kLargestSize = 4096;

}  // namespace

std::optional<Patches> Questions::solve(const Survivor& base, Trace& trace, const solve::Goal& goal,
                                        std::optional<u64> largest_size) {
  const auto limit = [&](const solve::Place& place) -> std::optional<u64> {
    const Input* input = base.memory->input_at(place);
    if (input == nullptr || input->kind == Input::Kind::Pointer ||
        (input->hides_pointers && place.bytes >= 4) ||
        (input->hint.least && input->hint.least == input->hint.most))
      return 0;
    return input->bounds_lanes || input->bounds_trips ? largest_size : std::nullopt;
  };
  return solver_.solve(trace, goal, limit, steps_left() / 2);
}

const Survivor* Questions::attempt(const Survivor& base, const Patches& patches) {
  Plan plan = base.plan;
  for (const auto& [place, value] : patches) {
    const Input& input = *base.memory->input_at(place);
    // Strides follow the sizes.
    if (is_size(input) && place.offset == input.offset && place.bytes == size_of(input.type)) {
      plan.choices[&input - profile_.inputs.data()] = Choice::of(sign_extend(value, 8 * place.bytes));
    } else {
      plan.patches[place] = value;
    }
  }
  const Survivor* found = scout_.attempt(plan, run_limit_ + 2 * base.steps);
  return found != nullptr && found->is_checked >= base.is_checked && found->is_settled >= base.is_settled
             ? found
             : nullptr;
}

void Questions::open_branches(const std::vector<const Survivor*>& kept, const std::set<u32>& reached,
                              u64 run_limit, const std::function<void(const Survivor&)>& keep) {
  budget_ = steps_spent() + kStepsForBranches * effort_;
  run_limit_ = run_limit;
  std::map<u32, unsigned> tries;
  const auto is_wanted = [&](u32 block) {
    return !reached.contains(block) && !profile_.dead_ends.contains(block) && tries[block] < kTriesPerBlock &&
           steps_left() != 0;
  };
  // By index, because it grows.
  for (size_t i = 0; i != kept.size(); ++i) {
    const Survivor& base = *kept[i];
    std::set<u32> followed;
    for (const Fork& fork : profile_.forks) {
      if (fork.tests.empty() || followed.contains(fork.block) || !base.reaches(fork.block) ||
          std::ranges::none_of(fork.successors, is_wanted))
        continue;
      Following following = scout_.follow(base, fork.block, 2);
      followed.merge(following.blocks);
      for (Trace& trace : following.traces) {
        for (const Spot& spot : trace.spots) {
          if (spot.role != Spot::Role::Branch || !is_wanted(spot.block)) continue;
          const solve::Goal goal = edges_of(spot, trace.formula).front();
          std::optional<Patches> patches = solve(base, trace, goal, kLargestSize);
          if (++tries[spot.block] == 1 && !patches) patches = solve(base, trace, goal, std::nullopt);
          if (const Survivor* found = patches ? attempt(base, *patches) : nullptr) keep(*found);
        }
      }
    }
  }
}

// The edges of what some lanes of one wave ran. Each lane has data of its own, so one launch can put each on
// another edge.
class Questions::EdgeRound {
 public:
  EdgeRound(Questions& questions, const Survivor& base, std::vector<Trace> traces,
            std::vector<const Survivor*>& found)
      : questions_(questions), base_(base), traces_(std::move(traces)), found_(found) {
    std::map<u64, size_t> numbers;
    for (size_t lane = 0; lane < traces_.size(); ++lane) {
      for (const Spot& spot : traces_[lane].spots) {
        if (spot.role == Spot::Role::Branch) continue;
        if (numbers.try_emplace(spot.key, operations_.size()).second) operations_.emplace_back();
        operations_[numbers.at(spot.key)].push_back({lane, &spot});
      }
    }
    std::ranges::sort(operations_, {}, [](const std::vector<Run>& runs) {
      return std::tuple(!runs[0].spot->is_urgent, runs[0].spot->role != Spot::Role::Comparison, runs[0].lane,
                        runs[0].spot);
    });
  }

  // Each operation gets its likeliest edges before any gets its others.
  void run() {
    constexpr size_t kEdgesInTurn = 3;
    for (size_t first = 0; !operations_.empty(); first += kEdgesInTurn) {
      for (std::vector<Run>& runs : operations_) {
        for (size_t edge = first; edge < first + kEdgesInTurn && !runs.empty(); ++edge) {
          if (questions_.steps_left() == 0 || edge >= edges_of(runs[0]).size()) {
            runs.clear();
          } else if (questions_.edges_tried_.emplace(runs[0].spot->key, edge).second) {
            seek(runs, edge);
          }
        }
      }
      std::erase_if(operations_, [](const std::vector<Run>& runs) { return runs.empty(); });
    }
    flush();
  }

 private:
  // Of one operation in one lane.
  struct Run {
    size_t lane;
    const Spot* spot;
    std::optional<std::vector<solve::Goal>> edges;
  };

  const std::vector<solve::Goal>& edges_of(Run& run) {
    if (!run.edges) run.edges = solve::edges_of(*run.spot, traces_[run.lane].formula);
    return *run.edges;
  }

  void seek(std::vector<Run>& runs, size_t edge) {
    const auto is_free = [&](const Run& run) { return !pack_.contains(run.lane); };
    if (std::ranges::none_of(runs, is_free)) flush();
    // A loop's later trips have more inputs behind them.
    Run* first = &*std::ranges::find_if(runs, is_free);
    Run* last = &*std::find_if(runs.rbegin(), runs.rend(), is_free);
    if (!seek_in(*first, edge, first == last) && first != last) seek_in(*last, edge, true);
  }

  bool seek_in(Run& run, size_t edge, bool is_last_try) {
    if (edge >= edges_of(run).size()) return false;
    solve::Goal goal = edges_of(run)[edge];
    goal.is_essential &=
        is_last_try || !goal.gates.empty() || traces_[run.lane].formula[goal.term].mantissa_bits != 0;
    const std::optional<Patches> patches = questions_.solve(base_, traces_[run.lane], goal, kLargestSize);
    if (!patches) return false;
    const auto is_shared = [&](const auto& patch) {
      return std::ranges::count_if(traces_,
                                   [&](const Trace& one) { return one.variables.contains(patch.first); }) > 1;
    };
    if (patches->empty()) {
      if (std::ranges::count(found_, &base_) == 0) found_.push_back(&base_);
    } else if (std::ranges::any_of(*patches, is_shared)) {
      launch({&*patches, 1});
    } else {
      pack_[run.lane] = *patches;
    }
    return true;
  }

  void flush() {
    std::vector<Patches> all;
    for (auto& [lane, patches] : std::exchange(pack_, {})) all.push_back(std::move(patches));
    if (!all.empty()) launch(all);
  }

  void launch(std::span<const Patches> pack) {
    Patches all;
    for (const Patches& one : pack) all.insert(one.begin(), one.end());
    if (const Survivor* survivor = questions_.attempt(base_, all)) {
      found_.push_back(survivor);
      questions_.steps_to_judge_ += survivor->steps + Scout::kStepsPerLaunch;
    } else if (pack.size() > 1 && questions_.steps_left() != 0) {
      // One edge that has undefined behaviour should not take the others with it.
      launch(pack.first(pack.size() / 2));
      launch(pack.subspan(pack.size() / 2));
    }
  }

  Questions& questions_;
  const Survivor& base_;
  std::vector<Trace> traces_;
  std::vector<const Survivor*>& found_;
  std::vector<std::vector<Run>> operations_;
  // For the next launch, by lane.
  std::map<size_t, Patches> pack_;
};

std::vector<const Survivor*> Questions::reach_edges(std::span<const Survivor* const> bases, u64 run_limit,
                                                    Code code) {
  budget_ = steps_spent() + (code == Code::Ir ? kStepsForEdges : kStepsForMachineEdges) * effort_;
  run_limit_ = run_limit;
  std::vector<const Survivor*> found;
  std::set<u32> followed;
  for (const Survivor* base : bases) {
    for (const u32 block : base->blocks) {
      // Following it and judging one launch must both fit.
      if (!base->is_checked || followed.contains(block) || steps_left() < 3 * base->steps) continue;
      const unsigned lanes = std::min<size_t>(4 * effort_, Following::kMostLanes);
      Following following = scout_.follow(*base, block, lanes);
      followed.merge(following.blocks);
      EdgeRound(*this, *base,
                code == Code::Ir ? std::move(following.traces) : scout_.follow_code(*base, block, lanes),
                found)
          .run();
    }
  }
  return found;
}

}  // namespace lanediff
