#include "reports/merge.h"

#include <fmt/ranges.h>

#include <map>

#include "reports/outline.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr size_t kMostMissingNamed = 10;

// The shards of one run, or a report that is whole.
using Parts = std::vector<ReportPart*>;

std::vector<Parts> runs_among(std::vector<ReportPart>& parts) {
  std::vector<Parts> runs;
  std::map<std::pair<std::string, u32>, size_t> by_plan;
  for (ReportPart& part : parts) {
    const std::optional<Shard>& shard = part.report.shard;
    const size_t run =
        shard ? by_plan.try_emplace({shard->plan, shard->count}, runs.size()).first->second : runs.size();
    if (run == runs.size()) runs.emplace_back();
    runs[run].push_back(&part);
  }
  return runs;
}

void require_each_once(const Parts& shards, bool has_other_runs) {
  const u32 count = shards.front()->report.shard->count;
  std::map<u32, const ReportPart*> by_index;
  for (const ReportPart* part : shards) {
    const auto [first, is_new] = by_index.try_emplace(part->report.shard->index, part);
    if (!is_new) {
      throw InputError("shard {}/{} is given twice: in {} and in {}", first->first, count,
                       first->second->origin, part->origin);
    }
  }
  if (by_index.size() == count) return;
  std::vector<std::string> missing;
  for (u32 index = 1; index <= count && missing.size() < kMostMissingNamed; ++index) {
    if (!by_index.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (count - by_index.size() > missing.size()) missing.emplace_back("and more");
  throw InputError("{}: its run is missing shard{} {}{}", shards.front()->origin,
                   missing.size() > 1 ? "s" : "", fmt::join(missing, ", "),
                   has_other_runs ? "; other files given were made with other builds, cases or flags" : "");
}

std::vector<Result> results_of(const Parts& run, bool has_other_runs) {
  if (!run.front()->report.shard) return std::move(run.front()->report.results);
  require_each_once(run, has_other_runs);
  std::map<u64, const ReportPart*> owners;
  std::multimap<u64, Result*> by_place;
  for (ReportPart* part : run) {
    for (size_t i = 0; i < part->report.results.size(); ++i) {
      // Every shard of a nightly run reports a job that cannot be started, at the same place.
      const u64 place = part->report.shard->places[i];
      if (owners.try_emplace(place, part).first->second == part)
        by_place.emplace(place, &part->report.results[i]);
    }
  }
  std::vector<Result> results;
  results.reserve(by_place.size());
  for (const auto& [place, result] : by_place) results.push_back(std::move(*result));
  return results;
}

}  // namespace

std::vector<Result> merge_reports(std::vector<ReportPart> parts) {
  const std::vector<Parts> runs = runs_among(parts);
  std::vector<Result> all;
  std::map<std::pair<std::string, std::vector<std::string>>, const ReportPart*> judged_in;
  for (const Parts& run : runs) {
    std::vector<Result> results = results_of(run, runs.size() > 1);
    if (results.empty() && runs.size() > 1)
      throw InputError("{}: its run has no result: nothing was judged", run.front()->origin);
    for (Result& result : results) {
      const ReportPart* first =
          judged_in.try_emplace({label_of(result), result.builds}, run.front()).first->second;
      if (first != run.front()) {
        throw InputError("{} is judged twice with the same builds: in {} and in {}", label_of(result),
                         first->origin, run.front()->origin);
      }
      all.push_back(std::move(result));
    }
  }
  return all;
}

}  // namespace lanediff
