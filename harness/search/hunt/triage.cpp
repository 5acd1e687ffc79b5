#include "hunt/triage.h"

#include <unistd.h>

#include "bisect/fault.h"
#include "bisect/passes.h"
#include "case/case_folder.h"
#include "reduce/reduce.h"

namespace lanediff {
namespace {

using namespace std::chrono_literals;

constexpr const char* kWaiting = "not-bisected";

// A compiler's own words become a folder's name.
std::string as_folder_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

std::string signature_of(const Result& failure) {
  const Fault fault(failure);
  return fault.finding().signature() + (fault.is_crash() ? crash_fingerprint(fault.finding().message) : "");
}

// An earlier hunt with this seed may have left the same kernel there.
fs::path moved_under(const fs::path& folder, const fs::path& case_file) {
  const CaseFolder own =
      CaseFolder::first_free(folder / case_file.parent_path().filename(), CaseWriter::Generate);
  CaseFolder(case_file.parent_path(), CaseWriter::Generate).move_to(own);
  return own.path() / case_file.filename();
}

}  // namespace

// Work that starts just before the deadline still gets the time that it usually needs.
std::chrono::seconds Triage::budget() const {
  return std::clamp(std::chrono::duration_cast<std::chrono::seconds>(deadline_ - Clock::now()), 10s, 60s);
}

void Triage::add(Result failure, const Keep& keep) {
  failure.case_file = keep(folder_ / kWaiting);
  const std::scoped_lock lock(mutex_);
  if (signatures_.insert(signature_of(failure)).second) {
    waiting_.push_front(std::move(failure));
    ++new_findings_;
  } else {
    waiting_.push_back(std::move(failure));
  }
}

std::optional<Result> Triage::take_next(bool is_search_over) {
  const std::scoped_lock lock(mutex_);
  const bool has_time = new_findings_ > 0 || 2 * spent_ <= jobs_ * (Clock::now() - start_);
  if (waiting_.empty() || !(is_search_over || (has_time && sorters_ < std::max(1U, jobs_ / 2)))) return {};
  if (new_findings_ > 0) --new_findings_;
  ++sorters_;
  Result next = std::move(waiting_.front());
  waiting_.pop_front();
  return next;
}

bool Triage::sort_one(bool is_search_over) {
  const std::optional<Result> failure = take_next(is_search_over);
  if (!failure) return false;
  const Clock::time_point start = Clock::now();
  const Cause found = diagnose(*failure);
  if (file_under(found)) reduce_first(found.name);
  const std::scoped_lock lock(mutex_);
  --sorters_;
  spent_ += Clock::now() - start;
  return true;
}

Cause Triage::diagnose(const Result& failure) {
  const FindingKind kind = Fault(failure).finding().kind;
  std::vector<std::string> known;
  if (const std::scoped_lock lock(mutex_); is_misbehaviour(kind)) {
    for (const auto& [name, cause] : causes_) {
      if (cause.culprit && Fault(cause.result).finding().kind == kind) known.push_back(*cause.culprit);
    }
  }
  Cause found{.name = std::string(name_of(kind)), .result = failure};
  try {
    const Case subject = load_case(failure.case_file);
    if (!known.empty()) found.culprit = first_to_fail_among(known, subject, settings_, budget());
    if (!found.culprit) {
      const PassBisection bisection = bisect_passes(subject, {}, settings_, budget());
      found.culprit = bisection.culprit;
      if (bisection.stage) found.name += " in " + *bisection.stage;
    }
  } catch (const std::runtime_error&) {
    // The kernel did fail, and is filed under its finding.
    found.culprit.reset();
  }
  found.name = as_folder_name(found.culprit.value_or(found.name));
  return found;
}

bool Triage::file_under(const Cause& found) {
  const std::scoped_lock lock(mutex_);
  Cause& cause = causes_.try_emplace(found.name, found).first->second;
  cause.cases.push_back(moved_under(folder_ / cause.name, found.result.case_file));
  if (++cause.kernels == 1) cause.result.case_file = cause.cases.front();
  return cause.kernels == 1;
}

void Triage::reduce_first(const std::string& name) {
  std::unique_lock lock(mutex_);
  Cause& cause = causes_.at(name);
  const Case first = load_case(cause.cases.front());
  lock.unlock();
  std::optional<Reduction> reduction;
  try {
    const CaseFolder folder = CaseFolder::first_free(folder_ / name / "reduced", CaseWriter::Reduce);
    reduction = reduce(first, {}, settings_,
                       {.folder = folder.path(), .budget = budget(), .runs_llvm_reduce = false});
  } catch (const std::runtime_error&) {
    // The kernel is reported whole, and `reduce` on it says why.
    reduction.reset();
  }
  lock.lock();
  if (reduction) {
    cause.reduced = reduction->case_file;
    cause.result = reduction->result;
  }
  ++reported_;
  if (on_cause_) on_cause_(cause);
}

std::vector<Cause> Triage::finish() {
  std::vector<Cause> all;
  all.reserve(causes_.size() + 1);
  for (const auto& [name, cause] : causes_) all.push_back(cause);
  if (!waiting_.empty())
    all.push_back({.name = kWaiting, .kernels = waiting_.size(), .result = waiting_.front()});
  for (const Result& failure : waiting_) all.back().cases.emplace_back(failure.case_file);
  // It goes only if it is empty.
  rmdir((folder_ / kWaiting).c_str());
  std::ranges::sort(all, std::greater{}, &Cause::kernels);
  return all;
}

}  // namespace lanediff
