#include "case/source_kind.h"
#include "ir/text/attributes.h"
#include "toolchain/bitcode.h"
#include "toolchain/build.h"
#include "toolchain/run_lines.h"
#include "toolchain/wave_features.h"

namespace lanediff {
namespace {

using text::after;
using text::until;

std::optional<Target> from_attributes(std::string_view line) {
  const std::string_view processor = ir::attribute_in(line, "target-cpu");
  return processor.empty() ? std::nullopt : target_from(processor, ir::attribute_in(line, "target-features"));
}

// amdgcn-amd-amdhsa--gfx90a:xnack+, or before code object v4, amdgcn-amd-amdhsa--gfx902+xnack.
std::optional<Target> from_directive(std::string_view line) {
  if (!text::trimmed(line).starts_with(".amdgcn_target")) return {};
  const std::string id = "gfx" + std::string(until(after(line, "-gfx"), "\""));
  if (text::contains(id, ":")) return target_from(id, "");
  return target_from(until(id, "+"), text::replaced(id, "+", ",+"));
}

// Empty for a source that has no text.
std::string text_of(const fs::path& source) {
  const std::optional<SourceKind> kind = source_kind(source);
  if (!kind || kind == SourceKind::CodeObject || kind == SourceKind::Spirv) return {};
  return with_run_lines_joined(read_ir_text(source));
}

}  // namespace

std::optional<unsigned> stated_wave_size(const fs::path& source, const Target& target) {
  const std::string content = text_of(source);
  std::optional<unsigned> in_run_line;
  bool is_for_target = false;
  for (const std::string_view line : text::lines(content)) {
    if (text::trimmed(line).starts_with(".amdhsa_wavefront_size32"))
      return text::leading_number(text::trimmed(after(line, "size32"))) == 0 ? 64 : 32;
    if (wave_size_in(ir::attribute_in(line, "target-features"))) return {};
    // The first line for this processor counts, else the first that names a size.
    const std::optional<Target> named = target_in_run_line(line);
    if (!named || is_for_target) continue;
    is_for_target = named->processor == target.processor;
    if (is_for_target || !in_run_line) in_run_line = wave_size_in(features_in_command(after(line, "RUN:")));
  }
  return in_run_line;
}

std::optional<Target> stated_target(const fs::path& source) {
  const std::optional<SourceKind> kind = source_kind(source);
  const std::string content = text_of(source);
  const std::vector<std::string_view> lines = text::lines(content);
  const bool is_ir =
      kind == SourceKind::TextIr || kind == SourceKind::Bitcode || kind == SourceKind::MachineIr;
  const auto first = [&](auto read) -> std::optional<Target> {
    for (const std::string_view line : lines) {
      if (std::optional<Target> target = read(line)) return target;
    }
    return {};
  };
  std::optional<Target> in_run_line = first(target_in_run_line);
  std::optional<Target> own;
  if (is_ir) own = first(from_attributes);
  if (is_ir && !own && !in_run_line)
    own = target_from(ir::processor_in_triple(ir::stated_triple(content)), "");
  if (kind == SourceKind::Assembly) own = first(from_directive);
  // Attributes that give only the processor leave its features to the RUN line.
  if (!own || (in_run_line && is_ir && own->id() == in_run_line->processor)) own = in_run_line;
  if (!own || !is_ir) return own;
  text::Words features;
  for (const auto& [name, setting] : {std::pair("xnack", own->xnack), {"sramecc", own->sramecc}}) {
    const std::optional<int> flag = ir::module_flag(content, fmt::format("amdgpu.{}", name));
    if (flag || setting)
      features.push_back(fmt::format("{}{}", (flag ? *flag != 0 : *setting) ? '+' : '-', name));
  }
  return target_from(own->processor, text::joined(features, ","));
}

}  // namespace lanediff
