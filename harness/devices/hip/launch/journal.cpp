#include "devices/hip/launch/journal.h"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "case/text.h"
#include "reports/json.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr const char* kResultsFile = "results";

// In one write, which no other process can split. The file is not kept open, since programs close descriptors
// that they do not know.
void append(const fs::path& file, const std::string& text) {
  const Descriptor out(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (out.get() < 0 || write(out.get(), text.data(), text.size()) != std::ssize(text))
    throw InputError("{}: cannot write it: {}", file.string(), std::generic_category().message(errno));
}

int gravity(Verdict verdict) {
  return verdict == Verdict::Pass ? 0 : verdict == Verdict::Undecided ? 1 : verdict == Verdict::Error ? 2 : 3;
}

std::pair<std::string, u64> key_of(const Finding& finding) {
  return {finding.signature(), finding.location.value_or(Location{}).pc};
}

bool has(const std::vector<Finding>& known, const Finding& finding) {
  return std::ranges::find(known, key_of(finding), key_of) != known.end();
}

void add_new(std::vector<Finding>& known, const std::vector<Finding>& more) {
  for (const Finding& finding : more) {
    if (!has(known, finding)) known.push_back(finding);
  }
}

void merge(Result& known, const Result& more) {
  if (gravity(more.verdict) > gravity(known.verdict)) {
    known.verdict = more.verdict;
    known.reason = more.reason;
    known.reason_code = more.reason_code;
  }
  known.coverage = std::max(known.coverage, more.coverage);
  // It is of the first finding that has a wave.
  if (std::ranges::none_of(known.findings, [](const Finding& one) { return one.wave.has_value(); }))
    known.wave_trace = more.wave_trace;
  add_new(known.findings, more.findings);
  add_new(known.notes, more.notes);
  // A note that has turned into a finding.
  std::erase_if(known.notes, [&](const Finding& note) { return has(known.findings, note); });
}

}  // namespace

fs::path Journal::provisional_file() const { return folder_ / fmt::format("running-{}", getpid()); }

void Journal::mark_used() const { append(folder_ / kResultsFile, ""); }
bool Journal::was_used() const { return fs::exists(folder_ / kResultsFile); }

void Journal::add(const Result& result) const { append(folder_ / kResultsFile, json_line(result) + '\n'); }
void Journal::add_provisional(const Result& result) const {
  append(provisional_file(), json_line(result) + '\n');
}
void Journal::take_back_provisional() const { unlink(provisional_file().c_str()); }

std::vector<Result> Journal::results() const {
  std::vector<Result> results;
  std::map<std::array<std::string, 4>, size_t> places;
  const fs::directory_iterator listing(folder_);
  for (const fs::path& file : std::set<fs::path>(begin(listing), end(listing))) {
    const std::string text = read_file(file);
    for (std::string_view rest = text; !rest.empty();) {
      const std::optional<Result> result = read_json_line(take_line(rest));
      if (!result) continue;
      const auto [place, is_new] =
          places.try_emplace({result->case_file, result->kernel, result->target,
                              result->kernel.empty() ? result->reason.value_or("") : ""},
                             results.size());
      if (is_new) results.push_back(*result);
      merge(results[place->second], *result);
    }
  }
  return results;
}

}  // namespace lanediff
