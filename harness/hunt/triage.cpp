#include "hunt/triage.h"

#include "bisect/passes.h"
#include "reduce/reduce.h"
#include "support/error.h"

namespace lanediff {
namespace {

using namespace std::chrono_literals;

constexpr size_t kCasesKeptPerCause = 20;

// A compiler's own words become a folder's name.
std::string as_folder_name(std::string name) {
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

}  // namespace

// Work that starts just before the deadline still gets the time that it usually needs.
std::chrono::seconds Triage::budget(std::chrono::seconds least, std::chrono::seconds most) const {
  return std::clamp(std::chrono::duration_cast<std::chrono::seconds>(deadline_ - Clock::now()), least, most);
}

bool Triage::is_worth_bisecting(const Result& failure) {
  const std::scoped_lock lock(mutex_);
  return signatures_.insert(failure.findings.front().signature()).second ||
         2 * spent_ <= jobs_ * (Clock::now() - start_);
}

void Triage::add(const Result& failure, const Keep& keep) {
  if (!is_worth_bisecting(failure)) {
    file_under({.name = "not-bisected", .result = failure}, keep);
    return;
  }
  const Clock::time_point start = Clock::now();
  Cause found{.name = std::string(name_of(failure.findings.front().kind)), .result = failure};
  try {
    const PassBisection bisection =
        bisect_passes(load_case(failure.case_file), {}, settings_, budget(10s, 30s));
    found.culprit = bisection.culprit;
    if (bisection.stage) found.name += " in " + *bisection.stage;
  } catch (const Unsupported&) {
    // The kernel still fails, and is filed under its finding.
    found.culprit.reset();
  }
  found.name = as_folder_name(found.culprit.value_or(found.name));
  if (file_under(found, keep)) reduce_first(found.name);
  const std::scoped_lock lock(mutex_);
  spent_ += Clock::now() - start;
}

bool Triage::file_under(const Cause& found, const Keep& keep) {
  const std::scoped_lock lock(mutex_);
  Cause& cause = causes_.try_emplace(found.name, found).first->second;
  if (cause.cases.size() < kCasesKeptPerCause) cause.cases.push_back(keep(folder_ / cause.name));
  if (++cause.kernels == 1) cause.result.case_file = cause.cases.front();
  return cause.kernels == 1;
}

void Triage::reduce_first(const std::string& name) {
  std::unique_lock lock(mutex_);
  Cause& cause = causes_.at(name);
  const Case first = load_case(cause.cases.front());
  lock.unlock();
  const Reduction reduction =
      reduce(first, {}, settings_, {.folder = folder_ / name / "reduced", .budget = budget(10s, 60s)});
  lock.lock();
  cause.reduced = reduction.case_file;
  cause.result = reduction.result;
  ++reported_;
  if (on_cause_) on_cause_(cause);
}

std::vector<Cause> Triage::causes() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Cause> all;
  all.reserve(causes_.size());
  for (const auto& [name, cause] : causes_) all.push_back(cause);
  std::ranges::sort(all, std::greater{}, &Cause::kernels);
  return all;
}

}  // namespace lanediff
