#include "judge/transformations.h"

#include <sstream>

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
  const auto record_named_next = [&]() -> FunctionRecord& {
    std::string name;
    std::getline(lines >> std::ws, name);
    return records[name];
  };
  for (std::string kind; lines >> kind;) {
    if (kind == "pass") {
      PassActivity activity;
      lines >> activity.pass >> activity.fired;
      activity.before = read_size(lines);
      activity.after = read_size(lines);
      record_named_next().passes.push_back(activity);
    } else {
      const CodeSize code = read_size(lines);
      FunctionRecord& record = record_named_next();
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
    add(total->before, part.before);
    add(total->after, part.after);
  }
}

}  // namespace

std::vector<TransformationReport> report_transformations(const Trial& trial,
                                                         const std::optional<std::string>& kernel) {
  std::vector<TransformationReport> reports;
  for (size_t i = 0; i < trial.compiled().size(); ++i) {
    const Compiled& compiled = trial.compiled()[i];
    TransformationReport report{.side = trial.side(i)};
    const auto variants = gcn_variants(trial.settings().builds[i]->word());
    for (const auto& [transformation, variant] : variants.value_or(std::vector<gcn::Choice>())) {
      report.variants.push_back({std::string(transformation->name), std::string(variant->name),
                                 std::string(variant->label), std::string(variant->summary)});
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
  return reports;
}

}  // namespace lanediff
