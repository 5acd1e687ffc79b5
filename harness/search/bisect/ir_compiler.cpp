#include "bisect/ir_compiler.h"

#include "toolchain/compile.h"
#include "toolchain/failure.h"
#include "toolchain/linker.h"

namespace lanediff {

IrCompiler::IrCompiler(const Job& job) : compiler_(job.compiler), request_(job.request), flags_(job.flags) {}

IrCompiler IrCompiler::with(const text::Words& flags) const {
  IrCompiler changed = *this;
  changed.flags_.add(flags, {});
  return changed;
}

IrCompiler IrCompiler::without_optimiser() const { return with(kBackendOnly); }

std::optional<IrCompiler> IrCompiler::own_llc() const {
  const std::optional<fs::path> program = compiler_.companion("llc");
  if (!program || fs::canonical(*program).parent_path() != compiler_.folder) return {};
  return with({"-relocation-model=pic"}).by(Compiler::identify_installed(*program));
}

IrCompiler IrCompiler::by(const Compiler& llc) const {
  IrCompiler other = *this;
  other.compiler_ = llc;
  return other;
}

text::Words IrCompiler::plain_command(const fs::path& input, const text::Words& flags) const {
  text::Words words = command(input);
  words.pop_back();
  std::erase_if(words, [](const std::string& word) {
    return text::is_any(word, {"-w", "-fno-crash-diagnostics", "-filetype=obj"});
  });
  std::ranges::replace(words, std::string("-c"), std::string("-S"));
  text::append(words, flags);
  return words;
}

text::Words IrCompiler::command(const fs::path& input, const text::Words& action) const {
  text::Words words =
      backend_command({compiler_, request_, SourceKind::TextIr, flags_}, read_file(input), "2");
  // Older releases refuse a flag that comes twice.
  if (!action.empty()) std::erase(words, "-filetype=obj");
  text::append(words, action);
  words.push_back(input);
  return words;
}

IrCompiler::Output IrCompiler::run(const fs::path& input, const fs::path& output,
                                   const text::Words& action) const {
  text::Words words = command(input, action);
  text::append(words, {"-o", output});
  ProcessResult result = run_tool(words, output.parent_path(), request_.time_limit);
  Output made{.file = output, .log = result.output};
  // A failure's message is the start of the output, which these lines would fill.
  result.output.clear();
  for (const std::string_view line : text::lines(made.log)) {
    if (!line.starts_with("BISECT: ")) result.output.append(line) += '\n';
  }
  made.failure = failure_of(words, result);
  if (!made.failure) made.failure = missing_output(words, output);
  return made;
}

Module IrCompiler::link(const Output& object) const {
  if (object.failure) return {.failure = object.failure};
  return link_object(object.file, &compiler_, object.file.parent_path(), request_.time_limit);
}

}  // namespace lanediff
