#include "judge/borrowed_lines.h"

#include "case/source_kind.h"
#include "ir/text/line_table.h"
#include "judge/disassembly.h"
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/job.h"

namespace lanediff {
namespace {

// Null where the source cannot have lines, or the build fails on them.
std::shared_ptr<const CodeObject> compile_with_lines(const CompiledCase& compiled_case,
                                                     const Kernel& kernel) try {
  CompileRequest request = compiled_case.request();
  const std::optional<SourceKind> kind = source_kind(request.source);
  if (kind == SourceKind::TextIr) {
    request.source =
        store_in_cache(ir::with_line_table(read_source_text(request.source), request.source), ".ll");
  } else if (kind == SourceKind::Hip || kind == SourceKind::OpenCl) {
    request.flags.emplace_back("-gline-tables-only");
  } else if (kind == SourceKind::Assembly) {
    request.flags.emplace_back("-g");
  } else {
    return nullptr;
  }
  const Module module = compiled_case.settings().builds.back()->compile(request);
  return module.failure ? nullptr
                        : find_kernel(load_code_objects(module.code, request.target), kernel.symbol).code;
} catch (const InputError&) {
  return nullptr;
}

}  // namespace

BorrowedLines::BorrowedLines(const CompiledCase& compiled_case, const LoadedKernel& kernel)
    : own_(is_toml_file(compiled_case.subject().file) ? compiled_case.subject().source
                                                      : compiled_case.subject().file) {
  if (kernel.code->source_line(kernel.kernel->entry) || compiled_case.settings().builds.back()->is_prebuilt())
    return;
  code_ = compile_with_lines(compiled_case, *kernel.kernel);
  if (!code_) return;
  const Program plain(kernel.code);
  const Program lined(code_);
  std::map<std::string_view, const Symbol*> by_name;
  for (const Symbol& function : code_->functions()) by_name[function.name] = &function;
  for (const Symbol& function : kernel.code->functions()) {
    const Symbol* twin = by_name[function.name];
    if (twin != nullptr && std::ranges::equal(bytes_of(plain, function), bytes_of(lined, *twin)))
      twins_[function.address] = {function.size, twin->address};
  }
}

const std::optional<std::string>& BorrowedLines::at(u64 address) {
  const auto [place, is_new] = known_.try_emplace(address);
  if (const std::optional<std::string> line = is_new ? find(address) : std::nullopt)
    place->second = own_.cite(*line);
  return place->second;
}

std::optional<std::string> BorrowedLines::find(u64 address) const {
  const auto next = twins_.upper_bound(address);
  if (next == twins_.begin()) return std::nullopt;
  const auto& [start, twin] = *std::prev(next);
  return address - start < twin.size ? code_->source_line(twin.address + address - start) : std::nullopt;
}

}  // namespace lanediff
