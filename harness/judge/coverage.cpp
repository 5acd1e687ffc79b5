#include "judge/coverage.h"

#include <utility>

#include "emulator/address_map.h"
#include "judge/disassembly.h"

namespace lanediff {
namespace {

// Without a branch's distance, which any change nearby moves.
std::string_view essence(const CodeLine& line) {
  const bool branches = line.text.starts_with("s_branch") || line.text.starts_with("s_cbranch");
  return branches ? mnemonic_of(line.text) : line.text;
}

std::string joined(std::span<const CodeLine> lines) {
  std::string text = "\n";
  for (const CodeLine& line : lines) text.append(essence(line)) += '\n';
  return text;
}

class ChangeFinder {
 public:
  ChangeFinder(const LoadedKernel& before, const Program& after, const Kernel& kernel,
               const std::vector<u64>& executed)
      : before_kernel_(*before.kernel),
        before_(before.code),
        after_(after),
        entry_(kernel.entry),
        wave_size_(kernel.wave_size),
        executed_(executed) {}

  // A piece of straight code counts as changed unless the older function has the very same instructions.
  void search(const Symbol& function, std::vector<Stretch>& found) const {
    const Symbol* older = counterpart(function);
    if (older != nullptr && std::ranges::equal(bytes_of(before_, *older), bytes_of(after_, function))) return;
    const std::string known =
        older != nullptr ? joined(disassemble(before_, *older, before_kernel_.wave_size)) : "";
    const std::vector<CodeLine> lines = disassemble(after_, function, wave_size_);
    size_t end_of_last = lines.size();
    for (size_t first = 0, end = 0; first < lines.size(); first = std::max(end, first + 1)) {
      end = end_of_unrun_piece(lines, first);
      if (end == first ||
          known.find(joined(std::span(lines).subspan(first, end - first))) != std::string::npos)
        continue;
      if (first != end_of_last) found.push_back({.start = location_of(lines[first], function)});
      found.back().instructions += end - first;
      end_of_last = end;
    }
  }

 private:
  const Symbol* counterpart(const Symbol& function) const {
    if (function.address == entry_) return before_.function_at(kImageBase + before_kernel_.entry);
    const std::vector<Symbol>& functions = before_.code().functions();
    const auto same = std::ranges::find(functions, function.name, &Symbol::name);
    return same == functions.end() ? nullptr : &*same;
  }

  size_t end_of_unrun_piece(const std::vector<CodeLine>& lines, size_t end) const {
    while (end < lines.size() && !std::ranges::binary_search(executed_, lines[end].address)) {
      const CodeLine& line = lines[end++];
      if (essence(line) != line.text) break;
    }
    return end;
  }

  Location location_of(const CodeLine& line, const Symbol& function) const {
    return {.function = function.address == entry_ ? "" : function.source_name,
            .pc = line.address - function.address,
            .instruction = line.text,
            .source = after_.code().source_line(line.address)};
  }

  const Kernel& before_kernel_;
  Program before_;
  const Program& after_;
  u64 entry_;
  unsigned wave_size_;
  const std::vector<u64>& executed_;
};

// But for where the code lies.
auto settings_of(const Kernel& kernel) {
  const KernelDescriptor& d = kernel.descriptor;
  std::vector<std::tuple<std::string, u32, u32>> parameters;
  for (const KernelParameter& parameter : kernel.parameters.value_or(std::vector<KernelParameter>{}))
    parameters.emplace_back(parameter.kind, parameter.offset, parameter.size);
  return std::tuple(d.lds_bytes, d.scratch_bytes, d.rsrc1, d.rsrc2, d.rsrc3, d.code_properties,
                    d.kernarg_preload, kernel.kernarg_bytes, kernel.has_dynamic_stack, parameters);
}

}  // namespace

bool has_same_code(const LoadedKernel& before, const LoadedKernel& after) {
  const auto size_of_code = [](const LoadedKernel& loaded) {
    return std::ranges::lower_bound(loaded.code->functions(), loaded.kernel->entry, {}, &Symbol::address)
        ->size;
  };
  if (size_of_code(before) != size_of_code(after) || before.code->target() != after.code->target() ||
      before.code->version() != after.code->version() ||
      settings_of(*before.kernel) != settings_of(*after.kernel)) {
    return false;
  }
  const Program older(before.code);
  const Program newer(after.code);
  const Symbol& function = *newer.function_at(kImageBase + after.kernel->entry);
  if (!std::ranges::equal(bytes_of(older, *older.function_at(kImageBase + before.kernel->entry)),
                          bytes_of(newer, function))) {
    return false;
  }
  // Only through its own address can code reach other functions, tables and variables.
  const auto reads_pc = [](const CodeLine& line) {
    return line.text.starts_with("s_getpc") || line.text.starts_with("s_call");
  };
  return older.image() == newer.image() || std::ranges::none_of(disassemble(newer, function), reads_pc);
}

void settle_coverage(Result& result, const Trial& trial, const std::optional<std::string>& kernel) {
  const std::vector<u64> executed = std::exchange(result.executed, {});
  const std::vector<Compiled>& compiled = trial.compiled();
  if (executed.empty() || compiled.back().crash) return;
  const LoadedKernel after = find_kernel(compiled.back().code, kernel);
  const Program program(after.code);
  result.coverage = program.coverage(executed);
  if (compiled.size() == 1 || compiled.front().crash || result.coverage == 1) return;

  const ChangeFinder finder(find_kernel(compiled.front().code, kernel), program, *after.kernel, executed);
  const Symbol* last = nullptr;
  for (const u64 address : executed) {
    const Symbol* function = program.function_at(kImageBase + address);
    if (std::exchange(last, function) != function) finder.search(*function, result.unrun_changes);
  }
}

}  // namespace lanediff
