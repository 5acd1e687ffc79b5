#include "judge/printed.h"

#include <fmt/core.h>

#include "judge/describe.h"
#include "toolchain/text.h"

namespace lanediff {
namespace {

std::vector<Printed> sorted_messages(const Run& run) {
  std::vector<Printed> messages = run.printed;
  std::ranges::sort(messages);
  return messages;
}

// Without what correct builds may print differently: addresses, and numbers that have a fraction.
std::string exact_part(const Printed& message) {
  std::string exact;
  for (const std::string_view word : text::split(message.text, " \t\n,;:=()[]")) {
    const size_t point = word.find('.');
    const bool has_fraction = point != text::kNowhere && text::leading_number(word.substr(point + 1, 1));
    if (!has_fraction && !(word.starts_with("0x") && word.size() > 12)) exact.append(word) += ' ';
  }
  return exact;
}

std::vector<std::string> exact_parts(const std::vector<Printed>& messages) {
  std::vector<std::string> parts(messages.size());
  std::ranges::transform(messages, parts.begin(), exact_part);
  std::ranges::sort(parts);
  return parts;
}

// The first of `messages` that `others` lacks.
std::string first_of_its_own(const std::vector<Printed>& messages, const std::vector<Printed>& others) {
  std::vector<Printed> own;
  std::ranges::set_difference(messages, others, std::back_inserter(own));
  return own.empty() ? "nothing more" : fmt::format("\"{:.200}\"", text::trimmed(own.front().text));
}

bool depends_on_chance(const Subject& subject) {
  const Disturbance reversed{
      .wave_order = WaveOrder::Reverse, .reverses_workgroups = true, .reverses_lanes = true};
  const auto changes_it = [&](const Disturbance& disturbance) {
    return sorted_messages(subject.rerun(disturbance)) != sorted_messages(subject.run());
  };
  return subject.run().has_read_environment || changes_it(reversed) ||
         changes_it({.junk = {Junk::Kind::Random, 2}});
}

}  // namespace

void weigh_printed(Result& result, std::span<const Contestant> sides) {
  if (result.verdict != Verdict::Pass || sides.size() != 2 ||
      !std::ranges::all_of(sides, &Contestant::finished))
    return;
  const std::vector<Printed> before = sorted_messages(sides[0].subject->run());
  const std::vector<Printed> after = sorted_messages(sides[1].subject->run());
  if (before == after) return;
  const std::string contrast = fmt::format("BEFORE prints {}, and AFTER {}", first_of_its_own(before, after),
                                           first_of_its_own(after, before));
  result.verdict = Verdict::Undecided;
  if (exact_parts(before) == exact_parts(after)) {
    result.reason = "the builds print other floats or addresses, which may be right: " + contrast;
  } else if (depends_on_chance(*sides[0].subject) && depends_on_chance(*sides[1].subject)) {
    result.reason = "what the kernel prints depends on scheduling, a clock or unwritten state: " + contrast;
  } else {
    result.verdict = Verdict::Differs;
    result.findings.push_back(new_finding(*sides[1].subject, FindingKind::Mismatch, "printed", contrast));
    result.findings.back().side = Side::Both;
  }
}

}  // namespace lanediff
