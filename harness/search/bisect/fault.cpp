#include "bisect/fault.h"

#include <fmt/ranges.h>

#include "case/text.h"

namespace lanediff {
namespace {

bool is_blamed(const Finding& finding) { return finding.side != Side::Before; }

bool is_old(const Finding& finding, const Result& result) {
  return std::ranges::any_of(result.findings, [&](const Finding& other) {
    return !is_blamed(other) && other.signature() == finding.signature();
  });
}

// Beside a good build, `wrong` says that both have the fault.
bool blames_last_build(const Result& result) {
  return is_failure(result) && (result.builds.size() == 1 || result.verdict != Verdict::Wrong);
}

}  // namespace

bool is_failure(const Result& result) { return exit_code({&result, 1}) == 1; }

bool is_misbehaviour(FindingKind kind) {
  using enum FindingKind;
  return kind == Mismatch || kind == UndefinedLane || kind == OutOfBounds || kind == Hang || kind == Race;
}

std::string gist_of(const Result& result) {
  if (!is_failure(result)) {
    return fmt::format("{}{}{}", name_of(result.verdict), result.reason ? ": " : "",
                       text::replaced(result.reason.value_or(""), "\n", " "));
  }
  std::set<std::string_view> kinds;
  for (const Finding& finding : result.findings) {
    if (is_blamed(finding)) kinds.insert(name_of(finding.kind));
  }
  return fmt::format("{}", fmt::join(kinds, ", "));
}

std::string crash_fingerprint(std::string_view message) {
  std::string_view cause;
  for (const char* mark : {"Bad machine code: ", "LLVM ERROR: ", "error in backend: ", "Assertion `",
                           "UNREACHABLE executed", "error: ", "ran past its "}) {
    if (cause.empty()) cause = text::after(message, mark);
  }
  cause = text::until(cause, "\n");
  if (text::contains(cause, "in function ")) cause = cause.substr(cause.rfind(": ") + 1);
  std::string fingerprint;
  // Words with digits or sigils are nodes, registers and places, which come and go.
  for (const std::string_view word : text::split(cause, " ,")) {
    if (text::contains(word, "llvm.") || word.find_first_of("0123456789%@/'") == text::kNowhere)
      fingerprint += word;
  }
  const size_t last_pass = message.rfind("Running pass ");
  const std::string_view pass = last_pass == text::kNowhere ? "" : message.substr(last_pass);
  return fingerprint.append(pass.substr(0, pass.find(" on ")));
}

Fault::Fault(const Result& failure) {
  // A new fault comes before one that both builds have, and a wrong value is the easiest to believe.
  const auto rank = [&](const Finding& finding) {
    return std::array{!is_blamed(finding), is_old(finding, failure), finding.kind != FindingKind::Mismatch,
                      !is_misbehaviour(finding.kind)};
  };
  finding_ = *std::ranges::min_element(failure.findings, {}, rank);
  for (const Finding& finding : failure.findings) {
    if (!matches(finding)) other_signatures_.insert(finding.signature());
  }
}

bool Fault::is_same_crash(std::string_view message) const {
  return crash_fingerprint(message) == crash_fingerprint(finding_.message);
}

bool Fault::matches(const Finding& finding) const {
  if (!is_blamed(finding)) return false;
  if (is_misbehaviour(finding_.kind)) return is_misbehaviour(finding.kind);
  return finding.signature() == finding_.signature() && (!is_crash() || is_same_crash(finding.message));
}

Outcome Fault::outcome_in(const Result& result) const {
  // The fault is gone, though what is left may not earn a pass.
  if (result.reason_code && is_lack_of_evidence(*result.reason_code) && !finding_.is_relative &&
      (finding_.kind != FindingKind::Mismatch || result.compared > 0))
    return Outcome::Good;
  if (result.verdict == Verdict::Undecided || result.verdict == Verdict::Error) return Outcome::Unclear;
  if (!blames_last_build(result)) return result.reason ? Outcome::Unclear : Outcome::Good;
  if (std::ranges::any_of(result.findings, [&](const Finding& finding) { return matches(finding); }))
    return Outcome::Bad;
  // The emulator runs in order, so a broken timing rule hides no wrong value.
  const auto hides_nothing = [&](const Finding& finding) {
    return !is_blamed(finding) || other_signatures_.contains(finding.signature()) ||
           (is_misbehaviour(finding_.kind) && finding.kind != FindingKind::CompilerCrash);
  };
  return std::ranges::all_of(result.findings, hides_nothing) ? Outcome::Good : Outcome::Unclear;
}

bool Fault::is_exactly_in(const Result& result) const {
  return blames_last_build(result) && std::ranges::any_of(result.findings, [&](const Finding& finding) {
           return matches(finding) && finding.kind == finding_.kind;
         });
}

bool needs_good_build(const Result& result) {
  if (result.builds.size() != 2 || result.verdict == Verdict::Wrong) return false;
  if (result.verdict == Verdict::Differs) return true;
  const Fault fault(result);
  const Finding& finding = fault.finding();
  const bool is_shared = std::ranges::any_of(result.findings, [&](const Finding& other) {
    return other.side == Side::Before && is_misbehaviour(other.kind);
  });
  if (finding.kind == FindingKind::Mismatch && finding.source_fault != SourceFault::Ending)
    return is_shared || finding.is_relative;
  return is_misbehaviour(finding.kind) || finding.is_relative;
}

}  // namespace lanediff
