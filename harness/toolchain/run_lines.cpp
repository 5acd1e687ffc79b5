#include "toolchain/run_lines.h"

#include <fmt/core.h>

#include "case/source_kind.h"
#include "ir/text/attributes.h"
#include "subtarget/subtarget.h"
#include "support/error.h"

namespace lanediff {
namespace {

using text::after;
using text::is_any;
using text::until;

// They choose the target, or what llc prints and where it stops.
bool leaves_code_alone(std::string_view name) {
  return is_any(name, {"-o", "-x", "-mtriple", "-march", "-mcpu", "-filetype", "-asm-verbose",
                       "-simplify-mir", "-time-passes", "-disable-output"}) ||
         text::starts_with_any(name, {"-show-mc-", "-debug", "-stats", "-print", "-pass-remarks", "-stop-",
                                      "-filter-print", "-amdgpu-dump-", "-amdgpu-verify-hsa"});
}

// A test is only data, so it may not have llc write files or open a viewer.
bool reaches_outside(std::string_view name) {
  return text::contains_any(name,
                            {"-output", "-file", "-dir", "-path", "-dump", "-trace", "-view-", "-dot-"});
}

// Any other says what the hardware is or does, and the emulator's stays what it is.
bool is_choice_of_compiler(std::string_view feature) {
  return feature.starts_with("wavefrontsize") || feature.starts_with("unaligned-access") ||
         is_any(feature,
                {"cumode", "tgsplit", "real-true16", "enable-flat-scratch", "flat-for-global",
                 "promote-alloca", "load-store-opt", "enable-ds128", "precise-memory", "si-scheduler",
                 "max-private-element-size-4", "vgpr-index-mode", "fast-fmaf", "mad-mac-f32-insts"});
}

// Each as one word, with one dash.
text::Words flags_in(std::string_view command) {
  const std::string plain =
      text::replaced(text::replaced(text::replaced(command, "\"", ""), "'", ""), "<", " <");
  text::Words flags;
  bool may_take_value = false;
  for (std::string_view word : text::split(plain, " \t")) {
    const bool is_flag = word.size() > 1 && word.starts_with('-');
    if (is_flag) flags.emplace_back(word.substr(word.starts_with("--") ? 1 : 0));
    if (!is_flag && may_take_value && word.find_first_of("%<>") == text::kNowhere && word != "-")
      flags.back().append("=").append(word);
    may_take_value = is_flag && !text::contains(word, "=");
  }
  return flags;
}

void add_features(RunLine& line, std::string_view features) {
  for (const std::string_view feature : text::split(features, ",")) {
    const std::string_view name = feature.substr(feature.find_first_of("+-") == 0 ? 1 : 0);
    if (is_choice_of_compiler(name)) {
      line.flags.push_back(fmt::format("-mattr={}", feature));
    } else if (!is_any(name, {"xnack", "sramecc", "sram-ecc"})) {
      line.unsupported_reason = fmt::format("sets the feature {}, which the emulator cannot follow", feature);
    }
  }
}

// Nothing for a line that is not to be judged. `command` is what follows llc.
std::optional<RunLine> read_llc_line(std::string_view command, bool is_machine_ir) {
  RunLine line{.target = target_in_run_line(fmt::format("RUN: {}", command))};
  for (const std::string& flag : flags_in(command)) {
    const std::string_view name = until(flag, "=");
    const std::string_view value = after(flag, "=");
    if (is_any(name, {"-mtriple", "-march"}) && !value.starts_with("amdg")) return std::nullopt;
    if (name == "-mattr") {
      add_features(line, value);
    } else if (is_any(name, {"-run-pass", "-passes"})) {
      for (const std::string_view pass : text::split(value, ",")) line.passes.emplace_back(pass);
      if (name == "-passes") line.unsupported_reason = "runs `-passes`, after which llc cannot go on";
    } else if (name.starts_with("-load") || text::contains(name, "plugin")) {
      line.unsupported_reason = "loads a plugin, which only the build's own flags may do";
    } else if (!leaves_code_alone(name) && !reaches_outside(name) &&
               (is_machine_ir || !name.starts_with("-start-"))) {
      line.flags.push_back(flag);
    }
  }
  if (!is_machine_ir && !line.passes.empty()) line = {.target = line.target};
  if (line.target && find_subtarget(line.target->processor) == nullptr)
    line.unsupported_reason = fmt::format("is for {}, which the emulator lacks", line.target->processor);
  return line;
}

}  // namespace

RunLines read_run_lines(const fs::path& source) try {
  const std::optional<SourceKind> kind = source_kind(source);
  if (kind != SourceKind::TextIr && kind != SourceKind::MachineIr) return {};
  check_file_size(source, UINT64_MAX, "");
  const std::string content = with_run_lines_joined(read_text_file(source));
  RunLines all;
  unsigned number = 0;
  for (const std::string_view text : text::lines(content)) {
    const std::string_view comment = text::trimmed(text, " \t;#");
    if (comment.starts_with("XFAIL:") && text::contains(comment, "*")) return {.is_skipped = true};
    if (!comment.starts_with("RUN:")) continue;
    ++number;
    const std::string command =
        text::replaced(text::replaced(until(comment.substr(4), "|&"), "; RUN:", ""), "# RUN:", "");
    const std::vector<std::string_view> words = text::split(command, " \t");
    if (std::ranges::count(words, "llc") == 0) continue;
    all.is_skipped = true;
    std::optional<RunLine> line = words.front() == "llc"
                                      ? read_llc_line(after(command, "llc"), kind == SourceKind::MachineIr)
                                      : std::nullopt;
    const auto is_alike = [&](const RunLine& other) {
      return std::tie(other.target, other.flags, other.passes, other.unsupported_reason) ==
             std::tie(line->target, line->flags, line->passes, line->unsupported_reason);
    };
    if (!line || std::ranges::any_of(all.of_llc, is_alike)) continue;
    line->number = number;
    all.of_llc.push_back(std::move(*line));
  }
  all.is_skipped &= all.of_llc.empty();
  return all;
} catch (const InputError&) {
  // The judge meets the same, and reports it.
  return {};
}

std::string with_run_lines_joined(std::string_view source) {
  std::string joined;
  for (const std::string_view line : text::lines(source)) {
    const bool goes_on = text::contains(line, "RUN:") && line.ends_with('\\');
    joined.append(line.substr(0, line.size() - (goes_on ? 1 : 0))) += goes_on ? ' ' : '\n';
  }
  return joined;
}

std::optional<Target> target_in_run_line(std::string_view line) {
  const std::string_view command = after(line, "RUN:");
  if (command.empty()) return {};
  const std::string features = features_in_command(command);
  for (const std::string_view flag : {"-mcpu=", "-mcpu ", "--offload-arch=", "-target-cpu "}) {
    if (std::optional<Target> target = target_from(until(after(command, flag), " \t"), features))
      return target;
  }
  const std::string_view triple = after(command, "triple");
  return target_from(ir::processor_in_triple(until(triple.substr(std::min<size_t>(1, triple.size())), " \t")),
                     features);
}

std::string features_in_command(std::string_view command) {
  std::string features;
  for (const std::string_view word : text::split(command, " \t")) {
    const std::string_view list = word == "-mwavefrontsize64" ? "+wavefrontsize64" : after(word, "-mattr=");
    features.append(text::replaced(text::replaced(list, "\"", ""), "'", "")) += ',';
  }
  return features;
}

std::optional<Target> target_from(std::string_view processor, std::string_view features) {
  std::optional<Target> target;
  const auto try_id = [&](const std::string& id) {
    try {
      target = Target::parse(id);
      return true;
    } catch (const InputError&) {
      // Such as "generic", an x86 processor, or a feature that this processor lacks.
      return false;
    }
  };
  if (!try_id(std::string(processor))) return {};
  for (const std::string_view feature : text::split(features, ",")) {
    const std::string name = text::replaced(feature.substr(1), "sram-ecc", "sramecc");
    if (text::is_any(name, {"xnack", "sramecc"})) try_id(target->id() + ":" + name + feature.front());
  }
  return target;
}

}  // namespace lanediff
