// Wrong behaviour that the reference cannot pin on an IR pass. The rule throughout: if a change to a later
// part of the pipeline mends the code, then what came before that part can be compiled rightly.

#include <fmt/format.h>

#include <utility>

#include "bisect/allocated_code.h"
#include "bisect/pass_search.h"

namespace lanediff {
namespace {

class MachineSearch {
 public:
  explicit MachineSearch(PassSearch& search)
      : search_(search), pipeline_(search.pipeline), turn_(find_turn(search)) {}

  bool run() {
    if (turn_.run) {
      const size_t index = turn_.run->pass;
      search_.blame_stage(nullptr, fmt::format("The case starts to fail with {}.", label(index)), {index});
      if (index >= pipeline_.first_selector()) return weigh_machine_pass(index);
      if (index >= search_.cleared && has_made_undefined_ir(index)) return true;
      search_.found.exposed_by = label(index);
    }
    return search_mandatory_passes();
  }

 private:
  const std::string& label(size_t index) const { return search_.pass(index).label(); }
  size_t end() const { return pipeline_.passes.size(); }

  bool has_made_undefined_ir(size_t index) {
    ExperimentRunner& runner = search_.runner;
    if (runner.oracle().obstacle()) return false;
    const auto ask = [&](PassEnd edge, const std::string& when) {
      return runner.ask_reference(runner.stop_at(search_.setup, edge, search_.pass(index)),
                                  when + label(index));
    };
    const IrOracle::Answer after = ask(PassEnd::After, "after ");
    return after.is_undefined && ask(PassEnd::Before, "before ").outcome == Outcome::Good &&
           search_.test_without(index) == Outcome::Good &&
           search_.test_other_selector(turn_.failing) != Outcome::Good &&
           search_.blame(index,
                         "The case passes without this pass, and after it the IR has undefined behaviour: " +
                             after.remark,
                         true, turn_.run->function);
  }

  // An earlier pass that leaves invalid code, on which a later one only stumbles.
  std::optional<size_t> earlier_breaker(size_t before) {
    const std::string log = search_.runner.observe(turn_.failing.with({"-verify-machineinstrs"})).log;
    if (!text::contains(log, "Bad machine code")) return {};
    const std::string_view description = text::until(text::after(log, "# After "), "\n");
    for (const size_t index : pipeline_.changers(pipeline_.last_selector() + 1, before)) {
      if (search_.pass(index).description == description && search_.test_without(index) == Outcome::Good)
        return index;
    }
    return {};
  }

  std::string code_before(size_t index) {
    return search_.runner.code_at(search_.setup, PassEnd::Before, search_.pass(index));
  }

  // The verifier misses this in a bundle. A later pass rightly takes the register's old value for dead.
  bool blame_false_early_clobber(size_t index) {
    if (index < pipeline_.first_allocator() || !clobbers_own_source(code_before(index))) return false;
    // Stopping after a pass also runs those that the target has tied to it, so this only stops before them.
    const auto marks_before = [&](size_t pass) {
      const std::string code = code_before(pass);
      return code.empty() ? std::nullopt
                          : std::optional(std::ranges::count(text::split(code, " \n"), "early-clobber"));
    };
    search_.found.exposed_by = label(index);
    const std::string account = fmt::format(
        "marks a result as early-clobber although it overlaps a source, which misleads {}.", label(index));
    std::vector<size_t> earlier =
        pipeline_.changers(pipeline_.last_selector() + 1, pipeline_.first_allocator());
    std::ranges::reverse(earlier);
    std::vector<size_t> markers;
    auto marks = marks_before(pipeline_.first_allocator());
    for (const size_t pass : earlier) {
      const auto after = std::exchange(marks, marks_before(pass));
      if (!marks) marks = after;
      if (marks >= after) continue;
      if (search_.test_without(pass) == Outcome::Good)
        return search_.blame(pass, "This pass " + account, true, turn_.run->function);
      markers.push_back(pass);
    }
    if (markers.size() == 1)
      return search_.blame(markers.front(), "This pass " + account, false, turn_.run->function);
    return search_.blame_stage(stage::kCodeGeneration, "Some pass " + account, markers);
  }

  // The verifier misses this for a part of a tuple. A later pass rightly takes that part's def for dead.
  bool blame_lost_live_in(size_t index) {
    if (index < pipeline_.first_allocator()) return false;
    std::set<std::string> lost = read_but_not_live(code_before(index));
    std::vector<size_t> earlier = pipeline_.changers(pipeline_.first_allocator(), index);
    std::ranges::reverse(earlier);
    for (const size_t pass : earlier) {
      if (lost.empty() || search_.pass(pass).name == "virtregrewriter") break;
      const std::string code = code_before(pass);
      if (code.empty()) continue;
      const std::set<std::string> before = read_but_not_live(code);
      const auto added =
          std::ranges::find_if(lost, [&](const std::string& unit) { return !before.contains(unit); });
      if (added != lost.end() && search_.test_without(pass) == Outcome::Good) {
        search_.found.exposed_by = label(index);
        return search_.blame(
            pass,
            fmt::format("After this pass a block reads ${} although it is not live there, which "
                        "misleads {}. The case passes without it.",
                        *added, label(index)),
            true, turn_.run->function);
      }
      std::erase_if(lost, [&](const std::string& unit) { return !before.contains(unit); });
    }
    return false;
  }

  bool weigh_machine_pass(size_t index) {
    if (blame_false_early_clobber(index) || blame_lost_live_in(index)) return true;
    const std::string& function = turn_.run->function;
    if (const std::optional<size_t> breaker = earlier_breaker(index)) {
      search_.found.exposed_by = label(index);
      return search_.blame(
          *breaker, "The machine verifier rejects the code after this pass, and the case passes without it.",
          true, function);
    }
    // Turning a selector off only makes it select as at -O0.
    const bool is_selector =
        text::is_any(label(index), {"irtranslator", "legalizer", "regbankselect", "amdgpu-regbankselect"}) ||
        index == pipeline_.last_selector();
    const Outcome without = is_selector ? Outcome::Unclear : search_.test_without(index);
    const size_t first_later = std::max(index, pipeline_.last_selector()) + 1;
    const std::optional<size_t> later = search_.last_needed(turn_.failing, first_later, end());
    const bool needs_allocator =
        index < pipeline_.first_allocator() && search_.test_other_allocator(turn_.failing) == Outcome::Good;

    if (later && without != Outcome::Good && (!needs_allocator || *later > pipeline_.first_allocator()) &&
        search_.test_without(*later) == Outcome::Good) {
      search_.found.exposed_by = label(index);
      return search_.blame(
          *later,
          fmt::format("The case starts to fail with {}, but passes when this later pass is skipped.",
                      label(index)),
          true, function);
    }
    if (later || needs_allocator) {
      std::vector<size_t> suspects{index};
      if (later) suspects.push_back(*later);
      if (needs_allocator) suspects.push_back(pipeline_.first_allocator());
      return search_.blame_stage(
          stage::kCodeGeneration,
          fmt::format("The case starts to fail with {}, but passes again {}. Either may be at fault.",
                      label(index), later ? "without " + label(*later) : "with another register allocator"),
          suspects);
    }
    if (without == Outcome::Bad) return search_shared_fault(index);
    if (without == Outcome::Good && search_reserved_register(search_, index)) return true;
    if (is_selector && !search_.is_ir_cleared() && search_.cleared == 0 &&
        search_.test_other_selector(turn_.failing) != Outcome::Good)
      return search_.blame_stage(
          nullptr,
          "The case starts to fail when the selector optimises, but the IR interpreter "
          "cannot clear the IR that it is given.",
          {index});
    return search_.blame(
        index,
        is_selector
            ? "The case passes when this pass does not optimise, and no change to a later pass mends it."
        : without == Outcome::Good
            ? "The case starts to fail with this pass, and passes when it alone is skipped."
            : "The case starts to fail with this pass, and no change to a later pass mends it. It could not "
              "be skipped alone.",
        without == Outcome::Good, function);
  }

  // The fault comes back by another way when the pass that first shows it is skipped.
  bool search_shared_fault(size_t index) {
    std::vector<size_t> suspects{index};
    if (const std::optional<size_t> needed =
            search_.last_needed(search_.setup, pipeline_.last_selector() + 1, end()))
      suspects.push_back(*needed);
    search_.found.exposed_by = label(index);
    return search_.blame_stage(
        stage::kCodeGeneration,
        fmt::format("The case starts to fail with {}, but still fails when that alone is skipped.",
                    label(index)),
        suspects);
  }

  bool search_mandatory_passes() {
    const Setup& failing = turn_.failing;
    const std::string lead =
        turn_.run ? fmt::format("The fault needs {}, but no optional machine pass.", label(turn_.run->pass))
                  : "The fault needs no optional pass.";
    search_.blame_stage(search_.is_ir_cleared() ? stage::kCodeGeneration : nullptr, lead, {});
    const size_t selector = pipeline_.first_selector();
    const size_t allocator = pipeline_.first_allocator();
    const std::optional<size_t> needed = search_.last_needed(failing, pipeline_.last_selector() + 1, end());
    const bool needs_allocator =
        !(needed > allocator) && search_.test_other_allocator(failing) == Outcome::Good;
    if (needed && !needs_allocator)
      return search_reserved_register(search_, *needed) ||
             search_.blame(*needed,
                           lead + " The case passes when this pass is skipped, and no later one matters.",
                           true);

    if (!needs_allocator) return search_selection(search_, failing, lead);
    const bool needs_selector = search_.test_other_selector(failing) == Outcome::Good;
    const Pipeline reduced = search_.runner.trace(failing);
    if (!needs_selector) {
      return search_.blame_stage(
          stage::kAllocation,
          lead + " The case passes with another register allocator, and not with the other selector.",
          reduced.changers(std::min(pipeline_.position_of({"phi-node-elimination"}), allocator),
                           pipeline_.position_of({"prologepilog"})));
    }
    return search_.blame_stage(
        stage::kCodeGeneration,
        lead + " The case passes with another register allocator, and also with the other selector.",
        reduced.changers(selector, pipeline_.position_of({"prologepilog"})));
  }

  PassSearch& search_;
  const Pipeline& pipeline_;
  Turn turn_;
};

}  // namespace

bool search_misbehaviour(PassSearch& search) { return MachineSearch(search).run(); }

}  // namespace lanediff
