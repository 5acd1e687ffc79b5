#include <fmt/format.h>

#include "bisect/inquiry.h"
#include "support/error.h"

namespace lanediff {
namespace {

// The verifier names the pass whose output it rejects.
bool blame_invalid_code(Inquiry& inquiry) {
  const std::string log = inquiry.lab.observe(inquiry.setup.with({"-verify-machineinstrs"})).log;
  const std::string_view complaint = text::until(text::after(log, "Bad machine code: "), "*\n");
  const std::string_view description = text::until(text::after(log, "# After "), "\n");
  if (complaint.empty()) return false;
  for (const size_t index :
       inquiry.pipeline.changers(inquiry.pipeline.first_selector(), inquiry.pipeline.passes.size())) {
    if (inquiry.pass(index).description == description && inquiry.test_without(index) == Outcome::Good)
      return inquiry.blame(
          index,
          fmt::format(
              "The compiler does not crash without this pass, whose output the machine verifier rejects: {}.",
              text::trimmed(complaint)),
          true);
  }
  return false;
}

// A pass that dies is at fault whatever it was given. One that calmly refuses machine code may be right to.
bool blame_maker_of_refused_code(Inquiry& inquiry, const Turn& turn, const Pass& refuser) {
  const size_t index = turn.run->pass;
  return !text::contains(inquiry.lab.fault().finding().message, "signal") &&
         index > inquiry.pipeline.last_selector() && inquiry.test_without(index) == Outcome::Good &&
         inquiry.test_other_allocator(turn.failing) != Outcome::Good &&
         inquiry.blame(
             index,
             fmt::format("{} refuses the code, but not when this pass alone is skipped.", refuser.label()),
             true, turn.run->function);
}

// Only the optimiser's optional passes say that they run, so the last to say so need not be the one.
bool blame_optimiser(Inquiry& inquiry, const PassRun& last) {
  const Pass& pass = inquiry.pass(last.pass);
  const auto crashes = [&](size_t limit) {
    const std::optional<CompileFailure> failure =
        inquiry.lab.observe(inquiry.setup.limited_to(limit), {"-S", "-emit-llvm"}).failure;
    if (failure && failure->kind == CompileFailure::Kind::Unusable) throw InputError("{}", failure->message);
    return failure.has_value();
  };
  if (!crashes(last.number)) return false;
  inquiry.blame_stage(stage::kOptimiser, "The compiler dies in this pass, or just after it.", {last.pass});
  if (crashes(last.number - 1)) return true;
  inquiry.found.culprit =
      pass.name.empty() ? name_of_pass_class(inquiry.lab, inquiry.setup, pass.description) : pass.name;
  if (!last.function.empty()) inquiry.found.function = last.function;
  if (inquiry.found.culprit) inquiry.found.suspects.clear();
  return true;
}

}  // namespace

bool search_crash(Inquiry& inquiry) {
  constexpr const char* kOutside = "The compiler fails outside any pass.";
  if (inquiry.pipeline.runs.empty()) return inquiry.blame_stage(nullptr, kOutside, {});
  const PassRun last = inquiry.pipeline.runs.back();
  const Pass& pass = inquiry.pass(last.pass);
  if (!pass.is_legacy) return blame_optimiser(inquiry, last) || inquiry.blame_stage(nullptr, kOutside, {});
  if (blame_invalid_code(inquiry)) return true;
  const Turn turn = find_turn(inquiry);
  if (turn.run && turn.run->pass != last.pass) {
    if (blame_maker_of_refused_code(inquiry, turn, pass)) return true;
    inquiry.found.exposed_by = inquiry.pass(turn.run->pass).label();
  }
  if (pass.name.empty())
    return inquiry.blame_stage(
        nullptr,
        fmt::format("The compiler fails in \"{}\" or after it, where no pass has a name.", pass.description),
        {last.pass});
  return inquiry.blame(last.pass, "The compiler dies in this pass.", false, last.function);
}

}  // namespace lanediff
