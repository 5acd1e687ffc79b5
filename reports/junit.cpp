#include <fmt/format.h>

#include <map>

#include "reports/basis.h"
#include "reports/escape.h"
#include "reports/formats.h"
#include "reports/outline.h"

namespace lanediff {
namespace {

constexpr size_t kMostMessageBytes = 500;
constexpr size_t kMostBodyBytes = 16 << 10;

struct Counts {
  size_t tests = 0;
  std::map<std::string_view, size_t> by_element;

  void add(std::string_view element) {
    ++tests;
    ++by_element[element];
  }
  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="0")", tests, by_element["failure"],
                       by_element["error"]);
  }
};

struct TestSuite {
  Counts counts;
  std::map<std::string, size_t> names;
  std::string cases;
};

// Empty for a test that passed.
std::string_view element_of(const Result& result, const Track* track) {
  if (is_good(result.verdict)) return "";
  if (track != nullptr ? !track->fails_the_night() : result.verdict == Verdict::Undecided) return "skipped";
  return result.verdict == Verdict::Error ? "error" : "failure";
}

// Jenkins makes a package of what comes before the last dot.
std::string suite_name(const Result& result) {
  std::string name = result.job.empty() ? "lanediff" : "lanediff." + result.job;
  name += '.' + (result.target.empty() ? "no-target" : result.target);
  return result.device == "emulator" ? name : name + '-' + result.device;
}

std::string outcome_element(std::string_view element, const Report& report, size_t index) {
  const Result& result = report.results[index];
  const bool is_known = report.night && report.night->tracks[index].standing == Standing::Known;
  const std::string message = is_known ? "known failure: " + report.night->tracks[index].remark
                                       : fmt::format("{}: {}", name_of(result.verdict), cause_line(result));
  const std::string type = element == "skipped" ? "" : fmt::format(R"( type="{}")", name_of(result.verdict));
  return fmt::format("\n   <{0}{1} message=\"{2}\">{3}</{0}>\n  ", element, type,
                     xml_text(plain_text(message, kMostMessageBytes)),
                     xml_text(plain_text(diagnostic_of(report, index), kMostBodyBytes)));
}

// CI servers show this for a test that passed too.
std::string basis_element(const Result& result) {
  const std::string basis = basis_text(result);
  return fmt::format(
      "<system-out>{}</system-out>",
      xml_text(plain_text(builds_text(result) + (basis.empty() ? "" : ": " + basis), kMostMessageBytes)));
}

}  // namespace

std::string junit_report(const Report& report) {
  std::map<std::string, TestSuite> suites;
  Counts all;
  for (size_t i = 0; i < report.results.size(); ++i) {
    const Result& result = report.results[i];
    const std::string_view element = element_of(result, report.night ? &report.night->tracks[i] : nullptr);
    const std::string class_name = suite_name(result);
    TestSuite& suite = suites[class_name];
    std::string name = result.case_file + (result.kernel.empty() ? "" : ": " + result.kernel);
    // GitLab shows only the first of two tests with one name.
    if (const size_t count = ++suite.names[name]; count > 1) name += fmt::format(" ({})", count);
    suite.cases += fmt::format(
        "  <testcase classname=\"{}\" name=\"{}\" time=\"0\">{}{}</testcase>\n", xml_text(class_name),
        xml_text(name), element.empty() ? "" : outcome_element(element, report, i), basis_element(result));
    suite.counts.add(element);
    all.add(element);
  }
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lanediff\" {}>\n", all.attributes());
  for (auto& [name, suite] : suites) {
    text += fmt::format(" <testsuite name=\"{}\" {} skipped=\"{}\">\n{} </testsuite>\n", xml_text(name),
                        suite.counts.attributes(), suite.counts.by_element["skipped"], suite.cases);
  }
  return text + "</testsuites>\n";
}

}  // namespace lanediff
