// Each rule has its own states at the start of each block, and follows the block once for each. Together they
// would have as many as the product.

#include "checks/hazard/explain.h"
#include "explain/location.h"
#include "scan/sightings.h"

namespace lanediff::scan {
namespace {

using namespace hazard;

// For one rule at one block.
constexpr size_t kMostStates = 1024;
// Past these, a state is dropped where the rule cannot tell it from another.
constexpr size_t kFewStates = 8;

bool are_alike(const HazardState& one, const HazardState& other) {
  return std::ranges::equal(one, other, [](Mark mark, const Mark& like) {
    const bool has_format = mark.instruction->format == like.instruction->format;
    mark.instruction = like.instruction;
    return has_format && mark == like;
  });
}

class HazardScanner {
 public:
  HazardScanner(const KernelContext& context, const FlowGraph& graph, Sightings& sightings)
      : context_(context),
        graph_(graph),
        sightings_(sightings),
        rulebook_(context.subtarget()),
        rows_(path_rows_for(context)),
        arrivals_(graph.blocks.size()),
        work_(graph) {}

  void run() {
    arrive(0, History());
    for (u32 row = 0; row < rows_.size(); ++row) arrive(0, row, {});
    while (const std::optional<BlockId> block = work_.take()) visit(*block);
    for (const auto& [clash, later] : clashes_) report(clash, *later);
    for (const auto& [row, violation, later] : violations_) report(row, violation, *later);
  }

 private:
  struct Marks {
    u32 row;
    bool is_new;
    HazardState state;
  };

  struct Arrivals {
    // The rows that have come with no mark, and those among them that are still to be followed.
    u64 unmarked = 0;
    u64 newly_unmarked = 0;
    std::vector<Marks> marked;
    std::vector<History> histories;
    size_t followed_histories = 0;
  };

  struct Broken {
    u32 row;
    Violation violation;
    const Instruction* later;
  };

  void overflow(BlockId block, std::string_view what) {
    const Location at = locate(context_, graph_.code[graph_.blocks[block].first]);
    sightings_.give_up(
        fmt::format("too many paths meet at {}+{:#x} to follow {} on each", at.function, at.pc, what));
  }

  void arrive(BlockId block, const History& history) {
    std::vector<History>& known = arrivals_[block].histories;
    if (std::ranges::find(known, history) != known.end()) return;
    if (known.size() == kMostStates) return overflow(block, "the wait states");
    known.push_back(history);
    work_.add(block);
  }

  void arrive(BlockId block, u32 row, const HazardState& state) {
    Arrivals& known = arrivals_[block];
    if (state.empty()) {
      if (bit(known.unmarked, row)) return;
      known.unmarked |= u64{1} << row;
      known.newly_unmarked |= u64{1} << row;
      return work_.add(block);
    }
    size_t count = 0;
    for (Marks& marks : known.marked) {
      if (marks.row != row) continue;
      if (rows_[row]->join == nullptr) {
        if (marks.state == state) return;
        if (count >= kFewStates && rows_[row]->needs_only_format && are_alike(marks.state, state)) {
          merged_rows_ |= u64{1} << row;
          return;
        }
        ++count;
        continue;
      }
      if (marks.state != state) merged_rows_ |= u64{1} << row;
      if (!rows_[row]->join(marks.state, state)) return;
      marks.is_new = true;
      return work_.add(block);
    }
    if (count == kMostStates) return overflow(block, rows_[row]->rule.name);
    known.marked.push_back({row, true, state});
    work_.add(block);
  }

  void visit(BlockId id) {
    const FlowGraph::Block& block = graph_.blocks[id];
    steps_.clear();
    for (const Instruction& instruction : graph_.instructions_of(block))
      steps_.push_back({Step(instruction), context_});
    Arrivals& known = arrivals_[id];
    if (known.followed_histories == 0) check_offsets();
    while (known.followed_histories < known.histories.size()) {
      history_ = known.histories[known.followed_histories++];
      follow_history();
      for (const BlockId next : block.successors) arrive(next, history_);
    }
    for (const unsigned row : LanesOf(std::exchange(known.newly_unmarked, 0))) {
      state_.clear();
      follow(block, row);
    }
    // Following a block that loops to itself adds more.
    for (size_t i = 0; i != known.marked.size(); ++i) {  // NOLINT(modernize-loop-convert)
      if (!std::exchange(known.marked[i].is_new, false)) continue;
      state_ = known.marked[i].state;
      follow(block, known.marked[i].row);
    }
  }

  void follow_history() {
    for (const PathStep& step : steps_) {
      for (const Clash& clash : history_.clashes_with(step, rulebook_)) {
        if (sightings_.claim(clash.row->rule, clash.weight(), clash.earlier, step.instruction))
          clashes_.emplace_back(clash, step.instruction);
      }
      history_.append(step, rulebook_);
    }
  }

  void follow(const FlowGraph::Block& block, u32 row) {
    const PathRow& rule = *rows_[row];
    for (const PathStep& step : steps_) {
      if (step.instruction->opcode == nullptr) continue;
      const Outcome violation = rule.follow(state_, step);
      if (violation && sightings_.claim(rule.rule, violation->weight, violation->earlier, step.instruction))
        violations_.push_back({row, *violation, step.instruction});
    }
    for (const BlockId next : block.successors) arrive(next, row, state_);
  }

  // An SGPR may make up for a negative offset, unless even the greatest does not.
  void check_offsets() {
    for (const PathStep& step : steps_) {
      const Instruction& access = *step.instruction;
      if (access.format != Format::Smem) continue;
      const Site site{.instruction = &access};
      std::optional<Alarm> alarm = negative_scalar_offset(site, 0, context_.subtarget());
      if (!alarm) continue;
      const Operand& added = access.sources[kScalarOffset];
      const u32 most = added.kind == Operand::Kind::Scalar ? UINT32_MAX : added.constant;
      alarm->weight = weight_of(!negative_scalar_offset(site, most, context_.subtarget()));
      if (sightings_.claim(*alarm->rule, alarm->weight, nullptr, &access)) sightings_.add(*alarm);
    }
  }

  void report(Clash clash, const Instruction& later) {
    if (sightings_.is_full(clash.row->rule)) return;
    const auto advance = [&](History& history, const Instruction& instruction) {
      const Step step(instruction);
      bool has_arrived = false;
      for (const Clash& other :
           &instruction == &later ? history.clashes_with(step, rulebook_) : std::vector<Clash>()) {
        if (other.row != clash.row || other.earlier != clash.earlier || other.weight() != clash.weight())
          continue;
        clash = other;
        has_arrived = true;
      }
      history.append(step, rulebook_);
      return has_arrived ? Progress::Broken : history.holds(*clash.earlier) ? Progress::Open : Progress::Met;
    };
    const auto path = shortest_path<History>(
        graph_, *clash.earlier, [&](BlockId block) { return arrivals_[block].histories; }, advance);
    sightings_.add(explain(clash, {.instruction = &later}, context_.subtarget()), path);
  }

  void report(u32 row, const Violation& violation, const Instruction& later) {
    if (sightings_.is_full(rows_[row]->rule)) return;
    const auto states_at = [&](BlockId block) {
      std::vector<HazardState> states(bit(arrivals_[block].unmarked, row) ? 1 : 0);
      for (const Marks& marks : arrivals_[block].marked) {
        if (marks.row == row) states.push_back(marks.state);
      }
      return states;
    };
    const auto advance = [&](HazardState& state, const Instruction& instruction) {
      if (instruction.opcode == nullptr) return Progress::Open;
      const Outcome other = rows_[row]->follow(state, {Step(instruction), context_});
      if (other && &instruction == &later && other->earlier == violation.earlier &&
          other->weight == violation.weight)
        return Progress::Broken;
      return std::ranges::count(state, violation.earlier, &Mark::instruction) != 0 ? Progress::Open
                                                                                   : Progress::Met;
    };
    std::optional<Path> path =
        violation.earlier != nullptr
            ? shortest_path<HazardState>(graph_, *violation.earlier, states_at, advance)
            : std::nullopt;
    // An instruction that was merged away may have a path that can be taken.
    if (path && bit(merged_rows_, row)) path->is_ruled_out = false;
    sightings_.add(explain(*rows_[row], violation, {.instruction = &later}, context_.subtarget()), path);
  }

  const KernelContext& context_;
  const FlowGraph& graph_;
  Sightings& sightings_;
  const Rulebook rulebook_;
  const std::vector<const PathRow*> rows_;
  std::vector<Arrivals> arrivals_;
  Worklist work_;
  // Those for which one state has stood in for another.
  u64 merged_rows_ = 0;
  // Explained once all paths are known.
  std::vector<std::pair<Clash, const Instruction*>> clashes_;
  std::vector<Broken> violations_;
  // Of the block that is being followed.
  std::vector<PathStep> steps_;
  History history_;
  HazardState state_;
};

}  // namespace

void scan_hazards(const KernelContext& context, const FlowGraph& graph, Sightings& sightings) {
  HazardScanner(context, graph, sightings).run();
}

}  // namespace lanediff::scan
