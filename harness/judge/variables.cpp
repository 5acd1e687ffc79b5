#include "judge/variables.h"

#include <algorithm>

#include "code_object/source_name.h"
#include "infer/profile.h"
#include "judge/listing.h"
#include "judge/reference.h"
#include "support/error.h"

namespace lanediff {
namespace {

bool is_writable(const CodeObject& code, const Symbol& variable) {
  return std::ranges::any_of(code.segments(), [&](const Segment& segment) {
    return segment.writable && variable.address - segment.address < segment.size;
  });
}

const ReferenceModule* readable_module(const Trial& trial) try {
  return is_reference_asked(trial) ? reference_module(trial).get() : nullptr;
} catch (const Unsupported&) {
  return nullptr;
}

}  // namespace

std::vector<Buffer> writable_variables(const Trial& trial, const std::optional<std::string>& kernel) {
  std::vector<LoadedKernel> builds;
  for (const Compiled& compiled : trial.compiled()) {
    if (!compiled.code.empty()) builds.push_back(find_kernel(compiled.code, kernel));
  }
  if (builds.empty()) return {};
  const CodeObject& code = *builds.back().code;
  const bool is_emulated = trial.settings().device.kind == DeviceKind::Emulator;
  std::vector<const Symbol*> symbols;
  for (const Symbol& symbol : code.variables()) {
    if (is_library_symbol(symbol.name) || symbol.size == 0 || !is_writable(code, symbol)) continue;
    const auto has_it = [&](const LoadedKernel& build) {
      const auto same = std::ranges::find(build.code->variables(), symbol.name, &Symbol::name);
      return same != build.code->variables().end() && same->size == symbol.size;
    };
    if (std::ranges::all_of(builds, has_it)) symbols.push_back(&symbol);
  }
  // A runtime cannot find local ones, so those come last, where a real device can leave them out.
  std::ranges::sort(symbols, {}, [](const Symbol* one) { return std::pair(one->is_local, one->address); });
  const auto reaches_any = [](const LoadedKernel& build) { return Listing(build).reads_pc(); };
  if (symbols.empty() || (is_emulated && std::ranges::none_of(builds, reaches_any))) return {};

  const ReferenceModule* module = readable_module(trial);
  const Bytes image = code.image(kImageBase);
  std::vector<Buffer> variables;
  for (const Symbol* symbol : symbols) {
    if (module != nullptr && !defines_variable(*module, symbol->name, symbol->size)) continue;
    const std::span<const u8> content = std::span(image).subspan(symbol->address, symbol->size);
    variables.push_back({.name = symbol->name,
                         .type = symbol->size % sizeof(u32) == 0 ? ScalarType::U32 : ScalarType::U8,
                         .is_variable = true,
                         .address = buffer_address(kMaxBuffers + variables.size()),
                         .initial = {content.begin(), content.end()},
                         .has_initial = false,
                         .is_type_guessed = true});
  }
  return variables;
}

std::optional<Launch> with_variables(const Launch& launch, const std::vector<Buffer>& variables) {
  std::optional<Launch> whole;
  for (const Buffer& variable : variables) {
    const auto is_it = [&, name = source_name(variable.name)](const Buffer& listed) {
      return listed.is_variable && (listed.name == variable.name || listed.name == name);
    };
    if (std::ranges::any_of(launch.buffers, is_it)) continue;
    if (!whole) whole = launch;
    whole->buffers.push_back(variable);
  }
  return whole;
}

}  // namespace lanediff
