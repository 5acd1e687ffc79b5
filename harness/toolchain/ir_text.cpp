#include "toolchain/ir_text.h"

#include <fmt/core.h>

#include "case/wave_size.h"
#include "toolchain/job.h"
#include "toolchain/wave_features.h"

namespace lanediff {
namespace {

constexpr std::string_view kProcessorKey = R"("target-cpu"=")";
constexpr std::string_view kFeaturesKey = R"("target-features"=")";

std::string_view quoted_after(std::string_view line, std::string_view key) {
  return text::until(text::after(line, key), "\"");
}

std::string with_value(const std::string& line, std::string_view key, std::string_view value) {
  return text::replaced(line, fmt::format("{}{}\"", key, quoted_after(line, key)),
                        fmt::format("{}{}\"", key, value));
}

std::string with_attributes_retargeted(std::string line, const std::string& processor,
                                       const text::Words& wanted) {
  const std::string_view old_processor = quoted_after(line, kProcessorKey);
  const bool moves = !old_processor.empty() && old_processor != processor;
  const std::string_view old_features = quoted_after(line, kFeaturesKey);
  const bool sets_wave_size = std::ranges::any_of(wanted, is_wave_feature);
  const bool has_choice = has_wave32({.processor = processor});
  text::Words features;
  // Another processor's features would turn on instructions that this one lacks.
  for (const std::string_view feature : text::split(moves ? "" : old_features, ",")) {
    const bool is_overruled =
        is_wave_feature(feature) && (sets_wave_size || (!has_choice && feature == wave_feature(32)));
    if (!is_overruled && !text::is_any(feature.substr(1), {"xnack", "sramecc", "sram-ecc"}))
      features.emplace_back(feature);
  }
  // A front end has built the wave size into its IR, so that stays where it can.
  if (moves && has_choice && !sets_wave_size && old_processor.starts_with("gfx")) {
    features.push_back(wave_feature(
        wave_size_in(old_features).value_or(default_wave_size({.processor = std::string(old_processor)}))));
  }
  text::append(features, wanted);
  line = with_value(line, kFeaturesKey, text::joined(features, ","));
  return with_value(with_value(line, kProcessorKey, processor), R"("tune-cpu"=")", processor);
}

}  // namespace

std::string without_comments_and_strings(std::string_view ir) {
  std::string code(ir);
  bool in_string = false;
  bool in_comment = false;
  for (char& character : code) {
    if (character == '\n') {
      in_string = in_comment = false;
    } else if (character == '"' && !in_comment) {
      in_string = !in_string;
    } else if (in_string || in_comment || character == ';') {
      in_comment = !in_string;
      character = ' ';
    }
  }
  return code;
}

std::string retargeted(std::string_view ir, const std::string& processor, const text::Words& features) {
  const std::string_view triple = stated_triple(ir);
  const bool is_foreign = !triple.empty() && !triple.starts_with("amdg");
  std::string result;
  while (!ir.empty()) {
    const std::string_view line = text::until(ir, "\n");
    const std::string_view start = text::trimmed(line);
    if (start.starts_with("target triple")) {
      result += text::replaced(line, fmt::format("\"{}\"", triple), fmt::format("\"{}\"", kTriple));
    } else if (text::contains_any(line, {kProcessorKey, kFeaturesKey})) {
      result += with_attributes_retargeted(std::string(line), processor, features);
    } else if (!(is_foreign && start.starts_with("target datalayout"))) {
      result += line;
    }
    if (line.size() < ir.size()) result += '\n';
    ir.remove_prefix(std::min(line.size() + 1, ir.size()));
  }
  return result;
}

std::string_view stated_triple(std::string_view ir) {
  for (const std::string_view line : text::lines(ir)) {
    if (text::trimmed(line).starts_with("target triple")) return quoted_after(line, "\"");
  }
  return {};
}

bool uses_opaque_pointers(std::string_view ir) {
  const std::string code = without_comments_and_strings(ir);
  const std::vector<std::string_view> words = text::split(code, " \t\n,()[]{}<>");
  return std::ranges::find(words, "ptr") != words.end();
}

std::optional<int> stated_code_object_version(std::string_view ir) {
  const std::optional<int> hundreds = text::leading_number(text::after(ir, R"(_code_object_version", i32 )"));
  return hundreds ? std::optional(*hundreds / 100) : std::nullopt;
}

}  // namespace lanediff
