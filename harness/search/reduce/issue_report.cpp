#include "reduce/issue_report.h"

#include <fmt/ranges.h>

#include <ranges>

#include "reports/escape.h"
#include "reports/terminal.h"

namespace lanediff {
namespace {

using text::Words;

constexpr size_t kMostLinesShown = 300;
constexpr size_t kMostValuesShown = 64;
constexpr size_t kMostWrongValuesShown = 16;

std::string fenced(std::string_view language, std::string_view content) {
  std::string fence = "```";
  while (text::contains(content, fence)) fence += '`';
  size_t end = 0;
  for (size_t lines = 0; lines < kMostLinesShown && end < content.size(); ++lines)
    end = std::min(content.find('\n', end), content.size() - 1) + 1;
  const std::string_view shown = content.substr(0, end);
  return fmt::format("{0}{1}\n{2}\n{3}{0}\n\n", fence, language,
                     shown.substr(0, shown.find_last_not_of('\n') + 1), end < content.size() ? "...\n" : "");
}

// As someone with no lanediff would run it, in the folder of the report.
std::string compile_command(const IrCompiler& compiler, const fs::path& kernel, const Words& rest) {
  Words words = compiler.plain_command(kernel);
  words.front() = fs::path(words.front()).filename();
  if (rest.front() == "-c") std::erase(words, "-S");
  words.push_back(kernel.filename());
  text::append(words, rest);
  return shell_line(words) + '\n';
}

std::string files_to_run(const Reduction& reduction, const Tester& tester, const fs::path& kernel) {
  std::string text = "## Without lanediff\n\n`test.ll` is a lit test that records the fault.";
  if (reduction.lit_tests.size() > 1)
    text += fmt::format(" `test.mir` runs {} alone.", reduction.passes->culprit.value_or(""));
  if (!reduction.host_program) return text + "\n\n";
  text += fmt::format(
      " On a {}, `host.cpp` makes the launch with the faulty `host.hsaco`, and prints the wrong lanes. "
      "The last three lines try another compiler.",
      reduction.result.target);
  if (tester.fault().finding().kind != FindingKind::Mismatch)
    text += " A GPU may get this kind of fault right by luck.";
  const IrCompiler& bad = tester.compilers().back();
  return text + "\n\n" +
         fenced("sh",
                "hipcc host.cpp -o host\n./host\n" +
                    compile_command(bad, kernel,
                                    {bad.compiler().is_clang() ? "-c" : "-filetype=obj", "-o", "other.o"}) +
                    "ld.lld -shared other.o -o other.hsaco\n./host other.hsaco");
}

// Instructions and labels only.
std::string assembly_of(const IrCompiler& compiler, const fs::path& kernel) {
  const TemporaryFolder scratch;
  const IrCompiler::Output output = compiler.run(kernel, scratch.path() / "kernel.s",
                                                 {compiler.compiler().is_clang() ? "-S" : "-filetype=asm"});
  if (output.failure) return {};
  const std::string all = read_file(output.file);
  std::string code;
  for (const std::string_view line :
       text::lines(std::string_view(all).substr(0, all.find(".amdgpu_metadata")))) {
    const std::string_view bare = text::trimmed(text::until(line, ";"));
    if (bare.empty() || bare.starts_with(".Lfunc_") || (bare.starts_with('.') && !bare.ends_with(':')))
      continue;
    code += fmt::format("{}{}\n", bare.ends_with(':') ? "" : "  ", bare);
  }
  return code;
}

std::string launch_text(const Launch& launch) {
  std::string lines = fmt::format("grid [{}] workgroups, block [{}] work-items\n",
                                  fmt::join(launch.grid, ", "), fmt::join(launch.block, ", "));
  if (launch.dynamic_lds != 0) lines += fmt::format("dynamic LDS: {} bytes\n", launch.dynamic_lds);
  if (launch.stack_bytes) lines += fmt::format("stack: {} bytes for each lane\n", *launch.stack_bytes);
  for (const Argument& argument : launch.arguments) {
    if (argument.kind != Argument::Kind::Scalar) continue;
    lines += fmt::format("{} = 0x{:02x}\n", argument.name,
                         fmt::join(argument.bytes.rbegin(), argument.bytes.rend(), ""));
  }
  for (const Buffer& buffer : launch.buffers) {
    const u64 count = buffer.initial.size() / size_of(buffer.type);
    Words values;
    for (u64 element = 0; element < std::min<u64>(count, kMostValuesShown); ++element)
      values.push_back(decimal_text(buffer.type, &buffer.initial[element * size_of(buffer.type)]));
    if (count > kMostValuesShown) values.emplace_back("...");
    const bool is_zero = std::ranges::all_of(buffer.initial, [](u8 byte) { return byte == 0; });
    lines += fmt::format("{}: {} x {} = {}\n", buffer.name, count, name_of(buffer.type),
                         !buffer.has_initial ? "its initialiser"
                         : is_zero           ? "zeros"
                                             : text::joined(values, ", "));
  }
  return lines;
}

std::string wrong_values(const Case& subject, JudgeSettings settings) {
  std::string rows;
  settings.take_outputs = [&](const Launch& launch, const std::vector<Bytes>& outputs) {
    size_t shown = 0;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Buffer& buffer = launch.buffers[i];
      const Difference wrong = buffer.expected ? compare_elements(buffer.type, *buffer.expected, outputs[i],
                                                                  buffer.tolerance.value_or(0))
                                               : Difference{};
      for (u64 element = 0; element < wrong.flags.size() && shown < kMostWrongValuesShown; ++element) {
        if (!wrong.flags[element]) continue;
        ++shown;
        rows += fmt::format("| `{}[{}]` | {} | {} |\n", buffer.name, element,
                            element_text(buffer.type, *buffer.expected, element),
                            element_text(buffer.type, outputs[i], element));
      }
    }
  };
  judge_case(subject, subject.target, settings);
  return rows.empty() ? "" : "| Element | Expected | Found |\n|---|---|---|\n" + rows + '\n';
}

}  // namespace

std::string issue_report(const Reduction& reduction, const Tester& tester) {
  const Case subject = load_case(reduction.case_file);
  const Result& result = reduction.result;
  const IrCompiler& bad = tester.compilers().back();
  const std::optional<PassBisection>& passes = reduction.passes;
  const bool is_crash = tester.fault().is_crash();

  std::string report = fmt::format("# [AMDGPU] {} {} for {}{}\n\n", bad.compiler().name(),
                                   is_crash ? "crashes on a kernel" : "miscompiles a kernel", result.target,
                                   passes && passes->culprit ? " in " + *passes->culprit : "");
  report += fmt::format("- Fails with: {} (`{}`)\n", bad.compiler().name(), result.builds.back());
  if (result.builds.size() == 2)
    report += fmt::format("- Passes with: {} (`{}`)\n", tester.compilers().front().compiler().name(),
                          result.builds.front());
  report += fmt::format("- Finding: {}\n", gist_of(result));
  if (passes && (passes->culprit || passes->stage))
    report += fmt::format("- {}: {}. {}\n", passes->culprit ? "Pass" : "Stage",
                          passes->culprit ? *passes->culprit : *passes->stage, passes->account);
  if (passes && passes->selector) report += fmt::format("- Selector: {}\n", *passes->selector);
  if (passes && !passes->culprit && !passes->suspects.empty())
    report += fmt::format("- Suspects: {}\n", fmt::join(passes->suspects, ", "));
  if (!is_crash) {
    report += fmt::format("- Ran on: lanediff {}, device `{}`.{} {}\n", LANEDIFF_VERSION, result.device,
                          result.device == "emulator" ? " Nothing ran on a GPU." : "",
                          reduction.obstacle
                              ? "Its IR interpreter cannot vouch for the kernel: " + *reduction.obstacle
                              : "Its IR interpreter finds no undefined behaviour in this launch.");
  }

  Words check{"lanediff", result.builds.size() == 2 ? "compare" : "check"};
  text::append(check, result.builds);
  check.emplace_back("case.toml");
  report += "\n## Command\n\n" +
            fenced("sh", compile_command(bad, subject.source, {"-o", "-"}) + shell_line(check));
  report += files_to_run(reduction, tester, subject.source);
  report += "## Kernel\n\n" + fenced("llvm", read_file(subject.source));
  if (subject.launch && !is_crash) report += "## Launch\n\n" + fenced("text", launch_text(*subject.launch));
  report += "## What goes wrong\n\n" + fenced("text", terminal_report(result, false));
  if (!is_crash) report += wrong_values(subject, tester.settings());
  for (const IrCompiler& compiler : std::views::reverse(tester.compilers())) {
    if (const std::string code = assembly_of(compiler, subject.source); !code.empty())
      report += fmt::format("## The {} code, from {}\n\n{}", &compiler == &bad ? "wrong" : "right",
                            compiler.compiler().name(), fenced("asm", code));
  }
  if (passes && !passes->diff.empty())
    report += fmt::format("## What {} changes\n\n{}", passes->culprit.value_or("the pass"),
                          fenced("diff", passes->diff));
  report.pop_back();
  return report;
}

}  // namespace lanediff
