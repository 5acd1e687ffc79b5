#include "judge/describe.h"

#include <fmt/core.h>

#include "explain/explain.h"
#include "explain/location.h"
#include "judge/wave_traces.h"

namespace lanediff {
namespace {

bool add_story(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance, Story story) {
  if (story.chain.steps.empty()) return false;
  finding.wave = story.place;
  note_conditions(finding, subject, disturbance);
  if (finding.lanes == 0) finding.lanes = story.lanes;
  if (!finding.location) finding.location = story.chain.steps.front().location;
  finding.trace.insert(finding.trace.end(), story.chain.steps.begin(), story.chain.steps.end());
  return story.chain.reaches_unwritten;
}

ValueTable first_values(ScalarType type, const Contrast& contrast) {
  constexpr size_t kMostRows = 16;
  ValueTable table{contrast.other_label, contrast.found_label};
  const std::vector<bool>& differs = contrast.difference.flags;
  for (u64 i = contrast.difference.first; i < differs.size() && table.rows.size() < kMostRows; ++i) {
    if (differs[i])
      table.rows.push_back({i, element_text(type, contrast.other, i), element_text(type, contrast.found, i)});
  }
  return table;
}

}  // namespace

Finding new_finding(const CheckedRun& subject, FindingKind kind, std::string rule, std::string message) {
  return {.kind = kind,
          .rule = std::move(rule),
          .message = std::move(message),
          .wave_size = subject.dispatch().wave_size};
}

bool add_store_story(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance,
                     const Contrast& contrast, const CheckedRun* fallback) {
  const Buffer& buffer = subject.dispatch().launch.buffers[contrast.buffer];
  const auto add_element = [&](std::string label, u64 element, std::string_view where) {
    finding.details.push_back(
        {std::move(label),
         fmt::format("{}[{}], {}: {} {}, {} {}", buffer.name, element, where, contrast.other_label,
                     element_text(buffer.type, contrast.other, element), contrast.found_label,
                     element_text(buffer.type, contrast.found, element))});
  };
  finding.values = first_values(buffer.type, contrast);
  const u64 first = contrast.difference.first;
  const auto explain = [&](const CheckedRun& whose, const Disturbance& how) {
    return explain_elements(whose.dispatch(), whose.options(how), contrast.buffer, contrast.difference.flags);
  };
  const std::optional<StoreStory> story = explain(subject, disturbance);
  if (!story || !story->was_stored || story->element != first) add_element("first", first, "never stored");
  if (story) {
    if (story->was_stored)
      add_element(story->element == first ? "first" : "also", story->element, story->lane);
    return add_story(finding, subject, disturbance, *story);
  }
  if (fallback == nullptr) return false;
  if (const std::optional<StoreStory> other = explain(*fallback, {}); other && other->was_stored) {
    finding.lanes = other->lanes;
    finding.trace.push_back(other->chain.steps.front());
    finding.trace.back().role = "missing";
    finding.trace.back().remark = "the other build's store";
    finding.trace.back().step.reset();
    if (fallback->dispatch().wave_size == subject.dispatch().wave_size) {
      finding.wave = other->place;
      finding.wave->step.reset();
    }
  }
  return false;
}

bool add_stop_story(Finding& finding, const CheckedRun& subject, const Disturbance& disturbance,
                    const Stop& stop) {
  if (stop.site.instruction == nullptr) return false;
  if (stop.kind != Stop::Kind::OutOfBounds) {
    const std::string role = stop.kind == Stop::Kind::Trapped ? "traps" : "loops";
    return add_story(finding, subject, disturbance,
                     {.chain = {{{role, locate(subject.dispatch(), *stop.site.instruction)}}},
                      .place = place_of(stop.site, 0)});
  }
  Story story = explain_fault(subject.dispatch(), subject.options(disturbance), stop);
  if (story.lanes != 0) finding.details.push_back({"first", story.lane});
  return add_story(finding, subject, disturbance, std::move(story));
}

std::string outcome_of(const Run& run) {
  if (run.finished()) return "the kernel ends";
  return run.stop.kind == Stop::Kind::OutOfBounds ? "the kernel makes " + run.stop.message : run.stop.message;
}

}  // namespace lanediff
