#include "judge/decide.h"

#include <fmt/core.h>

#include <algorithm>

#include "judge/blame.h"
#include "result/percent.h"

namespace lanediff {
namespace {

Doubt with_side(Side side, Doubt doubt) {
  if (side != Side::Only) doubt.text.insert(0, side == Side::Before ? "BEFORE: " : "AFTER: ");
  return doubt;
}

class LaunchJudge {
 public:
  LaunchJudge(const LaunchEvidence& launch, Question question)
      : launch_(launch), question_(question), last_(launch.builds.size() - 1) {}

  LaunchDecision decide() const {
    if (launch_.obstacle &&
        (launch_.obstacle->reason == Reason::BadInput || launch_.obstacle->reason == Reason::Stopped))
      return {Gravity::Error, launch_.obstacle};
    if (first_finding(last_, /*blamed=*/true) != nullptr) return on_fault();
    if (has_real_disagreement()) return {Gravity::Differs};
    // A real program made this launch, so builds that agree on it are worth more than the kernel's fault.
    const bool may_pass_on_agreement = launch_.origin == Origin::Captured && last_ == 1;
    if (launch_.source.fault && !may_pass_on_agreement) return set_aside(*launch_.source.fault);
    if (std::optional<LaunchDecision> doubtful = doubt_on(last_)) return *doubtful;
    // A difference must not be outweighed by another launch that shows none.
    if (!launch_.disagreements.empty())
      return {Gravity::Obstacle, doubt_about(launch_.disagreements.front(), launch_)};
    if (launch_.obstacle) return {Gravity::Obstacle, launch_.obstacle};

    const bool is_mended = last_ == 1 && first_finding(0, /*blamed=*/true) != nullptr;
    if (std::optional<LaunchDecision> doubtful = is_mended ? std::nullopt : doubt_on(0)) return *doubtful;
    if (question_ != Question::Program && !launch_.builds.back().has_stored)
      return {Gravity::NothingStored,
              Doubt{Reason::NothingStored,
                    "nothing stored: the kernel wrote no output, or only poison and undef"}};
    return {is_mended ? Gravity::Fixed : Gravity::Pass};
  }

 private:
  const Finding* first_finding(size_t build, bool blamed) const {
    for (const Finding& finding : launch_.builds[build].findings) {
      if (is_blamed(finding, build, launch_, question_) == blamed) return &finding;
    }
    return nullptr;
  }

  bool has_real_disagreement() const { return !launch_.disagreements.empty() && !launch_.clears_nothing(); }

  // A launch that the kernel is not meant for says nothing. No other can stand in for one that was given.
  LaunchDecision set_aside(Doubt doubt) const {
    return {is_chosen_by_lanediff(launch_.origin) ? Gravity::SetAside : Gravity::Obstacle, std::move(doubt)};
  }

  LaunchDecision on_fault() const {
    const BuildEvidence& before = launch_.builds.front();
    const bool is_new = last_ == 1 && !new_faults(launch_, question_).empty();
    if (is_new && before.obstacle && !before.has_finished) {
      return {Gravity::Wrong, Doubt{Reason::MayBeOlder, "the fault may be older than the change. BEFORE: " +
                                                            before.obstacle->text}};
    }
    if (!is_new && has_real_disagreement() && last_ == 1) return {Gravity::Differs};
    LaunchDecision decision{is_new ? Gravity::Regressed : Gravity::Wrong};
    const auto follows_its_ir = [](const Finding& one) {
      return one.source_fault == SourceFault::Expectation;
    };
    if (std::ranges::all_of(launch_.builds.back().findings, follows_its_ir)) {
      decision.doubt = {
          Reason::ExpectContradictsSource,
          "the IR interpreter gives this build's values, so the fault is in the case's `expect` or in "
          "the front end, not in the backend"};
    }
    return decision;
  }

  // What keeps a build with no blamed finding from being cleared.
  std::optional<LaunchDecision> doubt_on(size_t build) const {
    if (const Finding* finding = first_finding(build, /*blamed=*/false)) {
      const bool is_afters_alone = build == 1 && launch_.builds.front().findings.empty();
      Doubt doubt = doubt_about(*finding, launch_);
      return is_afters_alone ? LaunchDecision{Gravity::Obstacle, std::move(doubt)}
                             : set_aside(std::move(doubt));
    }
    const std::optional<Doubt>& obstacle = launch_.builds[build].obstacle;
    if (!obstacle) return std::nullopt;
    return LaunchDecision{Gravity::Obstacle, with_side(side_of(build, launch_.builds.size()), *obstacle)};
  }

  const LaunchEvidence& launch_;
  Question question_;
  size_t last_;
};

Verdict verdict_of(Gravity gravity) {
  switch (gravity) {
    case Gravity::Pass: return Verdict::Pass;
    case Gravity::Fixed: return Verdict::Fixed;
    case Gravity::Error: return Verdict::Error;
    case Gravity::Differs: return Verdict::Differs;
    case Gravity::Wrong: return Verdict::Wrong;
    case Gravity::Regressed: return Verdict::Regressed;
    default: return Verdict::Undecided;
  }
}

using Launches = std::vector<const LaunchEvidence*>;

// For the first output of which no launch compared more than half.
std::optional<Doubt> uncompared_output(const Launches& launches) {
  std::set<std::string> compared;
  for (const LaunchEvidence* launch : launches) {
    for (const OutputEvidence& output : launch->outputs) {
      if (output.is_mostly_compared()) compared.insert(output.name);
    }
  }
  for (const LaunchEvidence* launch : launches) {
    for (const OutputEvidence& output : launch->outputs) {
      if (!compared.contains(output.name))
        return output.doubt.value_or(Doubt{Reason::NotCompared, output.name});
    }
  }
  return std::nullopt;
}

// Launches that found no fault have yet to earn a pass.
std::optional<Doubt> lack_of_evidence(const Evidence& evidence, const Launches& launches) {
  if (evidence.idle_compiler) {
    return Doubt{
        Reason::NothingCompiled,
        fmt::format("the source is already built, so {} compiled nothing; name the code objects as the "
                    "builds, or give the kernel's source",
                    *evidence.idle_compiler)};
  }
  if (std::optional<Doubt> doubt = uncompared_output(launches)) return doubt;
  if (!evidence.reach || !std::ranges::all_of(launches, is_chosen_by_lanediff, &LaunchEvidence::origin))
    return std::nullopt;
  const auto& [coverage, least, unrun] = *evidence.reach;
  if (coverage < least) {
    return Doubt{
        Reason::LowCoverage,
        fmt::format("the inferred launches ran {}% of the kernel, and --min-coverage asks for {}%; a case "
                    "can reach the rest",
                    percent(coverage), percent(least))};
  }
  if (unrun == 0) return std::nullopt;
  return Doubt{Reason::ChangeNotRun,
               fmt::format("the builds differ in little, and no inferred launch ran {} of the changed "
                           "instructions; a case can reach them",
                           unrun)};
}

std::optional<double> share_compared(const Launches& launches) {
  u64 stored = 0;
  u64 compared = 0;
  for (const LaunchEvidence* launch : launches) {
    for (const OutputEvidence& output : launch->outputs) {
      stored += output.stored;
      compared += output.compared;
    }
  }
  if (stored == 0) return std::nullopt;
  return static_cast<double>(compared) / static_cast<double>(stored);
}

// Returns whether the scan decides. A fault that both builds have does not hide a difference between them.
bool weigh_scan(Decision& decision, const LaunchEvidence& scan, Gravity of_launches) {
  const Gravity gravity = LaunchJudge(scan, Question::Checkers).decide().gravity;
  const bool decides = gravity == Gravity::Fixed ? decision.verdict == Verdict::Pass
                       : gravity == Gravity::Wrong
                           ? of_launches < Gravity::Error
                           : gravity == Gravity::Regressed && decision.verdict != Verdict::Regressed;
  if (!decides) return false;
  decision.verdict = verdict_of(gravity);
  decision.doubt.reset();
  return true;
}

// Beside a verdict that rests on other findings, one that is not blamed is only a note.
void add_findings(Decision& decision, const LaunchEvidence& launch, Question question) {
  const bool shows_all = decision.verdict == Verdict::Undecided;
  for (size_t build = launch.builds.size(); build-- > 0;) {
    for (const Finding& finding : launch.builds[build].findings) {
      const bool is_shown = shows_all || is_blamed(finding, build, launch, question);
      (is_shown ? decision.findings : decision.notes).emplace_back(finding).side =
          side_of(build, launch.builds.size());
    }
    for (const Finding& note : launch.builds[build].notes)
      decision.notes.emplace_back(note).side = side_of(build, launch.builds.size());
  }
  for (Finding finding : launch.disagreements) {
    if (decision.verdict == Verdict::Regressed && finding.side == Side::Both) finding.side = Side::After;
    (shows_all || !launch.clears_nothing() ? decision.findings : decision.notes)
        .push_back(std::move(finding));
  }
}

}  // namespace

LaunchDecision decide_launch(const LaunchEvidence& launch, Question question) {
  return LaunchJudge(launch, question).decide();
}

Decision decide(const Evidence& evidence) {
  std::optional<LaunchDecision> gravest;
  Decision decision;
  Launches telling;
  for (size_t i = 0; i < evidence.launches.size(); ++i) {
    LaunchDecision one = decide_launch(evidence.launches[i], evidence.question);
    if (one.gravity >= Gravity::Pass) telling.push_back(&evidence.launches[i]);
    if (gravest && one.gravity <= gravest->gravity) continue;
    gravest = std::move(one);
    decision.launch = i;
  }
  decision.verdict = verdict_of(gravest->gravity);
  decision.doubt = gravest->doubt;
  if (decision.verdict == Verdict::Pass || decision.verdict == Verdict::Fixed) {
    decision.doubt = lack_of_evidence(evidence, telling);
    if (decision.doubt) decision.verdict = Verdict::Undecided;
  } else if (decision.verdict == Verdict::Differs && evidence.program_failure) {
    // A program that checks its own results says which build is right, where nothing else does.
    decision.verdict = Verdict::Regressed;
    decision.doubt = {Reason::ProgramFailed, "with AFTER alone, the program " + *evidence.program_failure};
  }
  decision.compared = share_compared(telling);
  const bool is_by_scan = evidence.scan && weigh_scan(decision, *evidence.scan, gravest->gravity);
  add_findings(decision, is_by_scan ? *evidence.scan : evidence.launches[decision.launch], evidence.question);
  return decision;
}

Result decided(Result heading, const Evidence& evidence) {
  Decision decision = decide(evidence);
  heading.verdict = decision.verdict;
  if (decision.doubt) heading.set_reason(std::move(*decision.doubt));
  heading.findings = std::move(decision.findings);
  heading.notes = std::move(decision.notes);
  heading.compared = decision.compared;
  heading.asked_only_checkers = evidence.question != Question::Values;
  return heading;
}

Result unjudged(Result heading, Doubt doubt) {
  return decided(std::move(heading), {.launches = {{.builds = {{}}, .obstacle = std::move(doubt)}}});
}

}  // namespace lanediff
