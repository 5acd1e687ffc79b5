#include "reports/terminal.h"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "reports/basis.h"
#include "reports/causes.h"
#include "reports/transformations.h"

namespace lanediff {
namespace {

// The JSON report has them all.
constexpr size_t kFindingsShownPerRule = 2;

fmt::terminal_color colour_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::Pass:
    case Verdict::Fixed: return fmt::terminal_color::green;
    case Verdict::Undecided: return fmt::terminal_color::yellow;
    case Verdict::Error: return fmt::terminal_color::magenta;
    default: return fmt::terminal_color::red;
  }
}

std::string lane_map(const Finding& finding) {
  std::string map;
  for (unsigned lane = 0; lane < finding.wave_size; ++lane) {
    if (lane != 0 && lane % 8 == 0) map += ' ';
    map += bit(finding.lanes, lane) ? 'X' : '.';
  }
  return map;
}

class Printer {
 public:
  Printer(const Result& result, bool in_colour) : result_(result), in_colour_(in_colour) {}

  std::string run() && {
    heading();
    const size_t heading_size = text_.size();
    if (result_.reason) paragraph("", *result_.reason);
    findings(result_.findings);
    notes();
    reference();
    launch();
    row("temps", result_.temps);
    row("next", result_.next);
    for (const Detail& detail : transformation_rows(result_)) row(detail.label, detail.text);
    if (result_.verdict != Verdict::Pass && text_.size() > heading_size) text_ += '\n';
    return std::move(text_);
  }

 private:
  std::string styled(fmt::text_style style, const std::string& text) const {
    return in_colour_ ? fmt::format(style, "{}", text) : text;
  }

  void heading() {
    std::string verdict(name_of(result_.verdict));
    std::ranges::transform(verdict, verdict.begin(),
                           [](char letter) { return static_cast<char>(letter - 'a' + 'A'); });
    std::vector<std::string> parts{result_.name};
    const bool is_bare = (result_.launches || !result_.coverage) && !result_.kernel.empty();
    if (is_bare && result_.kernel != result_.name) parts[0] += ':' + result_.kernel;
    if (!result_.target.empty()) parts.push_back(result_.target);
    parts.push_back(builds_text(result_));
    if (result_.front_end) parts.push_back("(IR from " + *result_.front_end + ')');
    if (const std::string basis = basis_text(result_); !basis.empty()) parts.push_back('(' + basis + ')');
    text_ += styled(fg(colour_of(result_.verdict)) | fmt::emphasis::bold, verdict) + "  " +
             printable(fmt::format("{}", fmt::join(parts, "  "))) + '\n';
  }

  void reference() {
    if (!result_.reference) return;
    const ReferenceReport& report = *result_.reference;
    if (report.outcome == ReferenceReport::Outcome::Unknown ||
        report.outcome == ReferenceReport::Outcome::StepLimit)
      row("note", "judged without the IR interpreter: " + report.message);
    if (report.undefined_bytes != 0)
      row("note",
          fmt::format("the kernel leaves {} of its output bytes undefined, and those are not compared",
                      report.undefined_bytes));
  }

  void launch() {
    for (const Detail& detail : result_.launch_details) {
      if (result_.verdict != Verdict::Pass || detail.label == "saved") row(detail.label, detail.text);
    }
  }

  // Lines after the first are indented further.
  void paragraph(const std::string& lead, const std::string& body) {
    text_ += "  " + lead;
    for (const char letter : printable(body.substr(0, body.find_last_not_of('\n') + 1))) {
      text_ += letter;
      if (letter == '\n') text_ += "    ";
    }
    text_ += '\n';
  }

  void row(const std::string& label, const std::string& body) {
    if (!body.empty()) paragraph(styled(fmt::emphasis::faint, fmt::format("{:<7} ", label)), body);
  }

  std::string title(const Finding& finding) const {
    const bool has_side = finding.side == Side::Before || finding.side == Side::After;
    return fmt::format("{}{}{}: ", name_of(finding.kind), has_side ? " in " : "",
                       !has_side                      ? ""
                       : finding.side == Side::Before ? "BEFORE"
                                                      : "AFTER");
  }

  void findings(const std::vector<Finding>& all) {
    std::map<std::pair<Side, std::string>, size_t> counts;
    size_t hidden = 0;
    for (const Finding& finding : all) {
      if (++counts[{finding.side, finding.signature()}] > kFindingsShownPerRule) {
        ++hidden;
        continue;
      }
      paragraph(styled(fmt::emphasis::bold, title(finding)), finding.message);
      if (finding.lanes != 0) row("lanes", lane_map(finding));
      for (const Detail& detail : finding.details) row(detail.label, detail.text);
      trace(finding);
      if (!finding.citation.empty()) row("rule", fmt::format("{} ({})", finding.rule, finding.citation));
      row("mend", finding.mend);
    }
    if (hidden != 0) paragraph("", fmt::format("and {} more of the same, which --json lists", hidden));
  }

  void trace(const Finding& finding) {
    size_t place_width = 0;
    size_t instruction_width = 0;
    size_t value_width = 0;
    for (const TraceStep& step : finding.trace) {
      place_width = std::max(place_width, place_of(step.location).size());
      instruction_width = std::max(instruction_width, step.location.instruction.size());
      value_width = std::max(value_width, step.value.size());
    }
    for (const TraceStep& step : finding.trace) {
      std::string line = fmt::format("{:<{}}  {:<{}}", place_of(step.location), place_width,
                                     step.location.instruction, instruction_width);
      if (step.exec) line += fmt::format("  exec {:0{}x}", *step.exec, finding.wave_size / 4);
      if (value_width != 0) line += fmt::format("  {:<{}}", step.value, value_width);
      if (step.location.source) line += "  " + *step.location.source;
      row(step.role, line.substr(0, line.find_last_not_of(' ') + 1));
      if (!step.remark.empty()) row("", fmt::format("{:<{}}  ^ {}", "", place_width, step.remark));
    }
  }

  // One line for each rule.
  void notes() {
    std::map<std::string, size_t> counts;
    for (const Finding& note : result_.notes) ++counts[note.rule];
    for (const Finding& note : result_.notes) {
      const size_t count = std::exchange(counts[note.rule], 0);
      if (count == 0) continue;
      row("note",
          fmt::format("{}{}{} [{}{}]", title(note), note.location ? place_of(*note.location) + ": " : "",
                      note.message, note.rule, count > 1 ? fmt::format(", and {} more", count - 1) : ""));
    }
  }

  const Result& result_;
  bool in_colour_;
  std::string text_;
};

}  // namespace

std::string place_of(const Location& location) {
  return fmt::format("{}+{:#x}", location.function, location.pc);
}

std::string printable(std::string_view text) {
  std::string safe(text);
  std::erase(safe, '\r');
  std::ranges::replace_if(
      safe,
      [](unsigned char letter) {
        return (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f;
      },
      '?');
  return safe;
}

std::string terminal_report(const Result& result, bool in_colour) { return Printer(result, in_colour).run(); }

std::string verdict_counts(std::span<const Result> results) {
  std::vector<std::string> counts;
  for (const Verdict verdict : kVerdicts) {
    if (const auto count = std::ranges::count(results, verdict, &Result::verdict))
      counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return fmt::format("{} result{}{}{}", results.size(), results.size() == 1 ? "" : "s",
                     results.empty() ? "" : ": ", fmt::join(counts, ", "));
}

std::string terminal_summary(std::span<const Result> results) {
  std::string text = printable(shared_causes(results));
  for (const std::string& line : basis_summary(results)) text += line + '\n';
  return text + verdict_counts(results) + '\n';
}

}  // namespace lanediff
