// Missing waits, hazards and XNACK replays. Any pass may bring two instructions together, and one pass has
// the duty to keep them apart. So only that pass, or one that runs after it, can be at fault.

#include <fmt/format.h>

#include "bisect/inquiry.h"

namespace lanediff {
namespace {

bool blame_later_pass(Inquiry& inquiry, const Turn& turn, size_t guard) {
  const std::string account = fmt::format(
      "The case passes when this pass is skipped. It undoes the work of {}, which runs before it.",
      inquiry.pass(guard).label());
  if (turn.run && turn.run->pass > guard && inquiry.test_without(turn.run->pass) != Outcome::Bad)
    return inquiry.blame(turn.run->pass, account, inquiry.found.experiments.back().outcome == Outcome::Good,
                         turn.run->function);
  const std::optional<size_t> later =
      inquiry.last_needed(turn.failing, guard + 1, inquiry.pipeline.passes.size());
  // The hazard recogniser's own s_nop may be all that a later test misses.
  return later && inquiry.pass(*later).name != kHazardPass && inquiry.blame(*later, account, true);
}

// No s_nop helps a load that overwrites its own address. Whoever makes it must mark its result early-clobber.
bool blame_maker_of_load(Inquiry& inquiry, const Turn& turn) {
  std::string opcode(text::until(inquiry.lab.fault().finding().location->instruction, " "));
  std::ranges::transform(opcode, opcode.begin(), [](unsigned char letter) { return std::toupper(letter); });
  const auto count_unmarked = [&](PassEnd edge, size_t index) {
    const std::optional<fs::path> file = inquiry.lab.stop_at(inquiry.setup, edge, inquiry.pass(index));
    const std::string code = file ? read_file(*file) : "";
    return std::ranges::count_if(text::lines(code), [&](std::string_view line) {
      return text::contains(line, "= " + opcode + "_") && !text::contains(line, "early-clobber");
    });
  };
  const Pipeline& pipeline = inquiry.pipeline;
  std::vector<size_t> makers;
  for (const size_t index : pipeline.changers(pipeline.last_selector(), pipeline.first_allocator())) {
    const bool may_have_run = index == pipeline.last_selector() || (turn.run && index <= turn.run->pass);
    if (may_have_run && count_unmarked(PassEnd::After, index) > count_unmarked(PassEnd::Before, index))
      makers.push_back(index);
  }
  const std::string account = fmt::format(
      "makes {} with no early-clobber result, which lets the register allocator put it over the address.",
      opcode);
  if (makers.size() == 1) return inquiry.blame(makers.front(), "This pass " + account, false);
  return inquiry.blame_stage(stage::kCodeGeneration, "Some pass " + account, makers);
}

}  // namespace

bool search_timing_fault(Inquiry& inquiry) {
  const Finding& finding = inquiry.lab.fault().finding();
  const Pipeline& pipeline = inquiry.pipeline;
  const Turn turn = find_turn(inquiry);
  const bool is_wait = finding.kind == FindingKind::MissingWait;
  const size_t guard = pipeline.position_of({is_wait ? kWaitPass : kHazardPass});
  if (text::contains(read_file(inquiry.setup.input), " asm "))
    return inquiry.blame_stage(
        nullptr, "The kernel has inline assembly, which must keep the timing rules by itself.", {});
  if (guard == pipeline.passes.size())
    return inquiry.blame_stage(nullptr, "The pass that must keep this rule is not in the pipeline.", {});

  const auto note_exposer = [&] {
    if (turn.run && inquiry.found.culprit != inquiry.pass(turn.run->pass).name)
      inquiry.found.exposed_by = inquiry.pass(turn.run->pass).label();
    return true;
  };
  if (finding.rule == "split-scalar-load") return blame_maker_of_load(inquiry, turn) && note_exposer();
  if (blame_later_pass(inquiry, turn, guard)) return note_exposer();
  const std::string function = finding.location && !finding.location->function.empty()
                                   ? finding.location->function
                                   : inquiry.lab.restated().subject.kernel.value_or("");
  if (!is_wait)
    return inquiry.blame(
               guard,
               "This pass must keep these instructions apart, and skipping any later pass changes nothing.",
               false, function) &&
           note_exposer();

  if (inquiry.lab.test(inquiry.setup.with({"-amdgpu-waitcnt-forcezero"})) != Outcome::Good)
    return inquiry.blame_stage(stage::kWaits, "A wait is missing even when all waits are forced.", {guard}) &&
           note_exposer();
  // The memory legalizer asks for the waits of a fence, and wait insertion may drop them.
  if (finding.rule == "lds-store-at-barrier") {
    const size_t legalizer = std::min(guard, pipeline.position_of({"si-memory-legalizer"}));
    return inquiry.blame_stage(stage::kWaits,
                               "The case passes when all waits are forced. The wait of a fence was never "
                               "asked for, or was dropped.",
                               {legalizer, guard}) &&
           note_exposer();
  }
  return inquiry.blame(guard,
                       "The case passes when this pass is made to wait after every instruction, and no later "
                       "pass removes the wait.",
                       true, function) &&
         note_exposer();
}

}  // namespace lanediff
