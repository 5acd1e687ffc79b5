#include "judge/transformations.h"

#include <sstream>
#include <utility>

#include "judge/listing.h"
#include "toolchain/gcn.h"

namespace lanediff {
namespace {

CodeSize read_size(std::istream& line) {
  CodeSize size;
  line >> size.instructions >> size.valu >> size.sgprs >> size.vgprs;
  return size;
}

// Functions take turns in the same registers.
void add(CodeSize& total, const CodeSize& part) {
  total = {total.instructions + part.instructions, total.valu + part.valu, std::max(total.sgprs, part.sgprs),
           std::max(total.vgprs, part.vgprs)};
}

struct FunctionRecord {
  bool is_kernel = false;
  CodeSize code;
  std::vector<PassActivity> passes;
};

// The format is in compiler_passes/support/report.h.
std::map<std::string, FunctionRecord> read_records(const fs::path& file) {
  std::map<std::string, FunctionRecord> records;
  std::istringstream lines(read_file(file));
  const auto rest_of_line = [&] {
    std::string text;
    std::getline(lines.ignore(), text);
    return text;
  };
  std::vector<std::string> changes;
  for (std::string kind; lines >> kind;) {
    if (kind == "change") {
      changes.push_back(rest_of_line());
    } else if (kind == "pass") {
      PassActivity activity{.changes = std::exchange(changes, {})};
      lines >> activity.pass >> activity.fired;
      activity.before = read_size(lines);
      activity.after = read_size(lines);
      records[rest_of_line()].passes.push_back(activity);
    } else {
      const CodeSize code = read_size(lines);
      FunctionRecord& record = records[rest_of_line()];
      record.is_kernel = kind == "kernel";
      record.code = code;
    }
  }
  return records;
}

void add(TransformationReport& report, const FunctionRecord& record) {
  if (!report.code) report.code.emplace();
  add(*report.code, record.code);
  for (const PassActivity& part : record.passes) {
    auto total = std::ranges::find(report.passes, part.pass, &PassActivity::pass);
    if (total == report.passes.end()) total = report.passes.insert(total, {.pass = part.pass});
    total->fired += part.fired;
    total->changes.insert(total->changes.end(), part.changes.begin(), part.changes.end());
    add(total->before, part.before);
    add(total->after, part.after);
  }
}

}  // namespace

std::vector<TransformationReport> report_transformations(const CompiledCase& compiled_case,
                                                         const std::optional<std::string>& kernel) {
  std::vector<TransformationReport> reports;
  for (size_t i = 0; i < compiled_case.compiled().size(); ++i) {
    const Compiled& compiled = compiled_case.compiled()[i];
    TransformationReport report{.side = compiled_case.side(i)};
    const auto variants = gcn_variants(compiled_case.settings().builds[i]->word());
    for (const auto& [transformation, variant] : variants.value_or(std::vector<gcn::Choice>())) {
      report.variants.push_back({std::string(transformation->name), std::string(variant->name),
                                 std::string(variant->label), std::string(variant->culprit),
                                 std::string(variant->summary)});
    }
    if (compiled.module.pass_report && !compiled.crash) {
      const std::map<std::string, FunctionRecord> records = read_records(*compiled.module.pass_report);
      const bool has_one_kernel =
          std::ranges::count_if(records, [](const auto& one) { return one.second.is_kernel; }) == 1;
      const std::string& symbol = find_kernel(compiled.code, kernel).kernel->symbol;
      for (const auto& [name, record] : records) {
        if (!record.is_kernel || has_one_kernel || name == symbol) add(report, record);
      }
    }
    if (variants || report.code) reports.push_back(std::move(report));
  }
  const std::vector<Compiled>& all = compiled_case.compiled();
  if (!reports.empty() && all.size() == 2 && !all[0].crash && !all[1].crash) {
    const bool is_same = has_same_code(find_kernel(all[0].code, kernel), find_kernel(all[1].code, kernel));
    for (TransformationReport& report : reports) report.has_same_code = is_same;
  }
  return reports;
}

}  // namespace lanediff
