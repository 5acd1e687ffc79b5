#include "bisect/git.h"

#include <fmt/ranges.h>

#include <fstream>

#include "bisect/work_tree.h"
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

constexpr size_t kShortCommit = 12;

std::string resolve_commit(const fs::path& repository, const char* flag, const std::string& name) {
  const ProcessResult result =
      try_git(repository, {"rev-parse", "--verify", "--quiet", "--end-of-options", name + "^{commit}"});
  if (!result.succeeded()) throw InputError("{} {}: no such commit in {}", flag, name, repository.string());
  return std::string(text::lines(result.output).back());
}

// A path into the user's own checkout means the same place in the work tree.
WorkTree::Recipe recipe_of(const GitRange& range) {
  std::string compiler = range.compiler;
  for (const fs::path& top :
       {fs::absolute(range.repository).lexically_normal() / "", fs::canonical(range.repository) / ""}) {
    if (compiler.starts_with(top.string())) compiler.erase(0, top.string().size());
  }
  if (text::starts_with_any(compiler, {"/", "../", "~"}))
    throw InputError(
        "--compiler {}: give the path from the top of the repository, such as build/bin/llc; --make runs in "
        "a work tree of lanediff's own",
        range.compiler);
  return {fs::canonical(range.repository), range.make, compiler};
}

std::string end_of(const fs::path& log) {
  constexpr size_t kLines = 15;
  const std::string output = read_file(log);
  const std::vector<std::string_view> lines = text::lines(output);
  return fmt::format("{}", fmt::join(std::span(lines).last(std::min(kLines, lines.size())), "\n"));
}

class GitSearch {
 public:
  GitSearch(const GitRange& range, const BuildTest& test)
      : test_(test),
        good_(resolve_commit(range.repository, "--good", range.good)),
        bad_(resolve_commit(range.repository, "--bad", range.bad)),
        seeks_mend_(try_git(range.repository, {"merge-base", "--is-ancestor", bad_, good_}).succeeded()),
        work_(recipe_of(range), range.work_folder.value_or(cache_folder("bisect"))),
        journal_(work_.folder() / ("journal-" + digest(good_ + bad_ + test.command.value_or("")))),
        tester_(test) {
    if (good_ == bad_) throw InputError("--good and --bad are the same commit, {}", good_);
    if (range.rebuilds) {
      work_.forget_builds();
      fs::remove(journal_);
    }
  }

  HistoryBisection run() && {
    try {
      try_both_ends();
      bisect();
    } catch (const InputError&) {
      fs::remove(journal_);
      throw;
    }
    fs::remove(journal_);
    return std::move(found_);
  }

 private:
  std::string subject_of(const std::string& commit) const {
    return git(work_.tree(), {"log", "-1", "--no-show-signature", "--format=%s", commit});
  }

  // A case is judged again in no time. The user's own test may be slow, so its answers outlast an
  // interruption.
  BuildReport examine(const std::string& commit) {
    const std::string noted = fs::exists(journal_) ? read_file(journal_) : "";
    if (const std::string_view entry = text::after(noted, commit + " "); text::contains(entry, "\n")) {
      return BuildReport::of_command(static_cast<Outcome>(entry.front() - '0'),
                                     std::string(text::until(entry.substr(1), "\n")));
    }
    const bool is_end = commit == good_ || commit == bad_;
    last_log_ = work_.prepare(commit, is_end);
    if (last_log_) return {.remark = "it does not build; see " + last_log_->string()};
    BuildReport report = tester_.examine(work_.build_word(commit), work_.tree());
    if (test_.command)
      std::ofstream(journal_, std::ios::app)
          << commit << ' ' << static_cast<int>(report.outcome()) << report.remark << '\n';
    return report;
  }

  Outcome note(const std::string& commit, Outcome outcome, const BuildReport& report) {
    found_.experiments.push_back(
        {commit.substr(0, kShortCommit) + ' ' + subject_of(commit), outcome, report.remark});
    if (test_.on_step) test_.on_step(found_.experiments.back());
    return outcome;
  }

  // They say which fault to follow. Where one cannot be judged, the user's word stands.
  void try_both_ends() {
    at_good_ = examine(good_);
    const bool knows_good = !at_good_.faults.empty();
    note(good_, knows_good ? Outcome::Good : Outcome::Unclear, at_good_);
    BuildReport at_bad = examine(bad_);
    if (knows_good && !at_bad.faults.empty() && !at_bad.fails() && !test_.command) {
      tester_.compare_with_first();
      at_bad = examine(bad_);
    }
    follows_crash_ = at_bad.has_crashed;
    followed_ = new_faults_in(at_bad);
    const bool knows_bad = follows_crash_ || !at_bad.faults.empty();
    if (!knows_good && !knows_bad) {
      throw InputError("neither the good nor the bad commit can be judged: {}{}", at_bad.remark,
                       last_log_ ? "\n" + end_of(*last_log_) : "");
    }
    if (knows_bad && !at_bad.fails()) {
      throw InputError("--bad {}: it passes{}", bad_,
                       at_good_.fails()
                           ? ", and the good commit fails; swap the two to find the commit that mends it"
                           : "");
    }
    if (follows_crash_ ? at_good_.has_crashed : knows_bad && followed_.empty())
      throw InputError("--good {}: it fails as the bad commit does: {}", good_, at_good_.remark);
    fault_ = at_bad.remark;
    note(bad_, knows_bad ? Outcome::Bad : Outcome::Unclear, at_bad);
  }

  std::map<std::string, std::set<std::string>> new_faults_in(const BuildReport& report) const {
    BuildReport baseline = at_good_;
    if (baseline.faults.empty()) {
      for (const auto& [kernel, signatures] : report.faults) baseline.faults[kernel];
    }
    return report.beyond(baseline);
  }

  Outcome outcome_of(const BuildReport& report) const {
    if (report.has_crashed) return follows_crash_ ? Outcome::Bad : Outcome::Unclear;
    if (report.faults.empty()) return Outcome::Unclear;
    if (follows_crash_) return Outcome::Good;
    const auto news = new_faults_in(report);
    if (followed_.empty()) return news.empty() ? Outcome::Good : Outcome::Bad;
    Outcome outcome = Outcome::Good;
    for (const auto& [kernel, signatures] : followed_) {
      const auto found = news.find(kernel);
      if (found != news.end() && std::ranges::any_of(found->second, [&](const std::string& one) {
            return signatures.contains(one);
          }))
        return Outcome::Bad;
      // Another fault may hide the one that is followed, or be a form of it.
      if (found != news.end() || !report.faults.contains(kernel)) outcome = Outcome::Unclear;
    }
    return outcome;
  }

  // To git, the newer end is always the bad one.
  void bisect() {
    const fs::path tree = work_.tree();
    if (!try_git(tree, {"rev-parse", "--verify", "--quiet", "HEAD"}).succeeded())
      git(tree, {"update-ref", "--no-deref", "HEAD", good_});
    ProcessResult step = try_git(tree, {"bisect", "start", "--no-checkout", seeks_mend_ ? good_ : bad_,
                                        seeks_mend_ ? bad_ : good_, "--"});
    while (step.succeeded() && std::ranges::any_of(text::lines(step.output), [](std::string_view line) {
             return line.starts_with("Bisecting:");
           })) {
      const std::string commit = git(tree, {"rev-parse", "BISECT_HEAD"});
      const BuildReport report = examine(commit);
      const Outcome outcome = note(commit, outcome_of(report), report);
      step = try_git(tree, {"bisect",
                            outcome == Outcome::Unclear                ? "skip"
                            : (outcome == Outcome::Bad) != seeks_mend_ ? "bad"
                                                                       : "good",
                            commit});
    }
    if (!text::contains_any(step.output, {"is the first bad commit", "first bad commit could be any of",
                                          "is the first 'bad' commit", "first 'bad' commit could be any of"}))
      throw InputError("git bisect stopped: {}", text::trimmed(step.output));
    conclude(git(tree, {"rev-parse", "refs/bisect/bad"}));
  }

  void conclude(const std::string& first) {
    VerdictChange change{.kind = seeks_mend_ ? VerdictChange::Kind::Mended : VerdictChange::Kind::Broke,
                         .after = first,
                         .fault = fault_};
    const std::string listing = git(
        work_.tree(), {"rev-list", "--reverse", "--boundary", first, "--not", "--glob=refs/bisect/good-*"});
    for (const std::string_view line : text::lines(listing)) {
      if (line.starts_with('-')) {
        change.before = line.substr(1);
      } else if (line != first) {
        change.skipped.emplace_back(line);
      }
    }
    found_.subject = subject_of(first);
    if (change.skipped.empty()) found_.culprit = first;
    found_.changes.push_back(std::move(change));
  }

  const BuildTest& test_;
  std::string good_;
  std::string bad_;
  bool seeks_mend_;
  WorkTree work_;
  fs::path journal_;
  BuildTester tester_;
  BuildReport at_good_;
  std::map<std::string, std::set<std::string>> followed_;
  bool follows_crash_ = false;
  std::string fault_;
  std::optional<fs::path> last_log_;
  HistoryBisection found_;
};

}  // namespace

HistoryBisection bisect_git(const GitRange& range, const BuildTest& test) {
  if (!fs::is_directory(range.repository) ||
      !try_git(range.repository, {"rev-parse", "--git-dir"}).succeeded())
    throw InputError("--repo {}: is not a git repository, or git is not installed",
                     range.repository.string());
  if (range.compiler.empty() && !test.command)
    throw InputError("--compiler must say what --make builds, such as build/bin/llc");
  return GitSearch(range, test).run();
}

}  // namespace lanediff
