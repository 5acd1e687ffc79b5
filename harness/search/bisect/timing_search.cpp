// Missing waits, hazards and XNACK replays. Any pass may bring two instructions together, and one pass has
// the duty to keep them apart. So only that pass, or one that runs after it, can be at fault.

#include <fmt/format.h>

#include "bisect/pass_search.h"

namespace lanediff {
namespace {

bool blame_later_pass(PassSearch& search, const Turn& turn, size_t guard) {
  const std::string account = fmt::format(
      "The case passes when this pass is skipped. It undoes the work of {}, which runs before it.",
      search.pass(guard).label());
  if (turn.run && turn.run->pass > guard && search.test_without(turn.run->pass) != Outcome::Bad)
    return search.blame(turn.run->pass, account, search.found.experiments.back().outcome == Outcome::Good,
                        turn.run->function);
  const std::optional<size_t> later =
      search.last_needed(turn.failing, guard + 1, search.pipeline.passes.size());
  // The hazard recogniser's own s_nop may be all that a later test misses.
  return later && search.pass(*later).name != kHazardPass && search.blame(*later, account, true);
}

// No s_nop helps a load that overwrites its own address. Whoever makes it must mark its result early-clobber.
bool blame_maker_of_load(PassSearch& search, const Turn& turn) {
  std::string opcode(text::until(search.runner.fault().finding().location->instruction, " "));
  std::ranges::transform(opcode, opcode.begin(), [](unsigned char letter) { return std::toupper(letter); });
  const auto count_unmarked = [&](PassEnd edge, size_t index) {
    const std::string code = search.runner.code_at(search.setup, edge, search.pass(index));
    return std::ranges::count_if(text::lines(code), [&](std::string_view line) {
      return text::contains(line, "= " + opcode + "_") && !text::contains(line, "early-clobber");
    });
  };
  const Pipeline& pipeline = search.pipeline;
  std::vector<size_t> makers;
  for (const size_t index : pipeline.changers(pipeline.last_selector(), pipeline.first_allocator())) {
    const bool may_have_run = index == pipeline.last_selector() || (turn.run && index <= turn.run->pass);
    if (may_have_run && count_unmarked(PassEnd::After, index) > count_unmarked(PassEnd::Before, index))
      makers.push_back(index);
  }
  const std::string account = fmt::format(
      "makes {} with no early-clobber result, which lets the register allocator put it over the address.",
      opcode);
  if (makers.size() == 1) return search.blame(makers.front(), "This pass " + account, false);
  return search.blame_stage(stage::kCodeGeneration, "Some pass " + account, makers);
}

// For a fault of memory order that no wait mends.
bool blame_cache_control(PassSearch& search) {
  const auto is_mended_by = [&](const char* flag) {
    return search.runner.test(search.setup.with({flag})) == Outcome::Good;
  };
  const auto blame = [&](const char* pass, const char* account, bool is_confirmed) {
    const size_t index = search.pipeline.position_of({pass});
    return index != search.pipeline.passes.size() && search.blame(index, account, is_confirmed);
  };
  if (search.runner.fault().finding().rule == "stale-scalar-cache" &&
      is_mended_by("-amdgpu-scalarize-global-loads=false"))
    return blame("amdgpu-annotate-uniform",
                 "This pass marks the load as one that nothing clobbers, and the case passes when no global "
                 "load may become a scalar one.",
                 true);
  return !is_mended_by("-amdgpu-waitcnt-forcezero") &&
         blame(kLegalizerPass,
               "This pass must add the cache instructions and scope bits, and forcing all waits changes "
               "nothing.",
               false);
}

}  // namespace

bool search_timing_fault(PassSearch& search) {
  const Finding& finding = search.runner.fault().finding();
  const Pipeline& pipeline = search.pipeline;
  const Turn turn = find_turn(search);
  const bool is_order = finding.kind == FindingKind::MemoryOrder;
  const bool is_wait = finding.kind == FindingKind::MissingWait || is_order;
  size_t guard = pipeline.position_of({is_wait ? kWaitPass : kHazardPass});
  // LLVM 21 moved this rule to a pass of its own.
  if (const size_t own = pipeline.position_of({"amdgpu-wait-sgpr-hazards"});
      finding.rule == "sgpr-read" && own != pipeline.passes.size())
    guard = own;
  if (text::contains(read_file(search.setup.input), " asm "))
    return search.blame_stage(
        nullptr, "The kernel has inline assembly, which must keep the timing rules by itself.", {});
  if (guard == pipeline.passes.size())
    return search.blame_stage(nullptr, "The pass that must keep this rule is not in the pipeline.", {});

  const auto note_exposer = [&] {
    if (turn.run && search.found.culprit != search.pass(turn.run->pass).name)
      search.found.exposed_by = search.pass(turn.run->pass).label();
    return true;
  };
  if (finding.rule == "split-scalar-load") return blame_maker_of_load(search, turn) && note_exposer();
  if (is_order && blame_cache_control(search)) return note_exposer();
  if (blame_later_pass(search, turn, guard)) return note_exposer();
  const std::string function = finding.location && !finding.location->function.empty()
                                   ? finding.location->function
                                   : search.runner.reproducer().subject.kernel.value_or("");
  if (!is_wait)
    return search.blame(
               guard,
               "This pass must keep these instructions apart, and skipping any later pass changes nothing.",
               false, function) &&
           note_exposer();

  // The memory legalizer asks for the waits of a fence, and wait insertion may drop them.
  const bool is_of_fence = is_order || text::contains(finding.rule, "store-at-");
  const size_t legalizer = std::min(guard, pipeline.position_of({kLegalizerPass}));
  if (search.runner.test(search.setup.with({"-amdgpu-waitcnt-forcezero"})) != Outcome::Good)
    return search.blame_stage(stage::kWaits, "A wait is missing even when all waits are forced.",
                              is_of_fence ? std::vector{legalizer, guard} : std::vector{guard}) &&
           note_exposer();
  if (is_of_fence) {
    return search.blame_stage(stage::kWaits,
                              "The case passes when all waits are forced. The wait of a fence was never "
                              "asked for, or was dropped.",
                              {legalizer, guard}) &&
           note_exposer();
  }
  return search.blame(guard,
                      "The case passes when this pass is made to wait after every instruction, and no later "
                      "pass removes the wait.",
                      true, function) &&
         note_exposer();
}

}  // namespace lanediff
