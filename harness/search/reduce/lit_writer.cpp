#include "reduce/lit_writer.h"

#include "bisect/machine_ir.h"
#include "case/case_folder.h"
#include "reports/escape.h"
#include "toolchain/failure.h"
#include "toolchain/gcn.h"

namespace lanediff {
namespace {

using text::Words;

// A compiler's run on one file, and what came of it.
struct TestRun {
  // As lit takes it, short of the input and output.
  std::string command;
  bool is_clang = false;
  ProcessResult process;
  std::string output;
};

TestRun run_test(const IrCompiler& compiler, const fs::path& input, const Words& flags = {}) {
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "output";
  Words words = compiler.plain_command(input, flags);
  Words whole = words;
  text::append(whole, {input, "-o", output});
  TestRun run{.is_clang = compiler.compiler().is_clang(),
              .process = run_tool(whole, scratch.path(), compiler.time_limit())};
  if (run.process.succeeded()) run.output = read_file(output);
  words.front() = run.is_clang ? "clang" : selects_gcn_passes(words) ? "llc-gcn" : "llc";
  run.command = text::replaced(shell_line(words), "%", "%%");
  return run;
}

// FileCheck takes these for the start of a pattern.
std::string literal(std::string_view line) {
  return text::replaced(text::replaced(line, "{{", "{{[{][{]}}"), "[[", "{{[[][[]}}");
}

// Each function's labels and instructions. Lines between them are skipped.
std::string checks_of_assembly(std::string_view assembly) {
  std::string checks;
  std::string function;
  bool is_inside = false;
  bool is_next = false;
  for (const std::string_view line : text::lines(assembly)) {
    const std::string_view bare = text::trimmed(text::until(line, ";"));
    if (bare.starts_with(".type") && bare.ends_with("@function"))
      function = text::trimmed(bare.substr(5, bare.rfind(',') - 5));
    if (!function.empty() && bare == function + ':') {
      checks += fmt::format("; CHECK-LABEL: {{{{^}}}}{}\n", literal(bare));
      is_inside = true;
      is_next = false;
      continue;
    }
    is_inside = is_inside && !text::starts_with_any(bare, {".Lfunc_end", ".section"});
    const bool is_code = is_inside && !bare.empty() && (!bare.starts_with('.') || bare.starts_with(".LBB"));
    // A blank line is a line too.
    is_next = is_next && line.data()[-2] != '\n';
    if (is_code)
      checks +=
          fmt::format("; {:<12}{}{}\n", is_next ? "CHECK-NEXT:" : "CHECK:", bare.ends_with(':') ? " " : "   ",
                      literal(bare));
    is_next = is_code;
  }
  return checks;
}

std::string checks_of_mir(std::string_view file) {
  std::string checks;
  for (const MachineFunctionText& function : machine_functions_in(file)) {
    checks += fmt::format("# CHECK-LABEL: {{{{^}}}}name: {}{{{{$}}}}\n", literal(function.written_name));
    for (const std::string_view line : text::lines(function.body)) {
      if (!text::trimmed(line).empty()) checks += fmt::format("# CHECK: {}\n", literal(text::trimmed(line)));
    }
  }
  return checks;
}

// Virtual registers get other numbers when a pass runs alone.
bool has_same_opcodes(std::string_view one, std::string_view other) {
  const auto opcode_of = [](std::string_view instruction) { return text::until(instruction, " "); };
  return std::ranges::equal(instructions_in(one), instructions_in(other), {}, opcode_of, opcode_of);
}

// What the compiler says as it dies, without what differs from run to run.
std::string last_words(const std::string& log) {
  for (const char* mark : {"Bad machine code: ", "LLVM ERROR: ", "error in backend: ", "error: "}) {
    const std::string_view message = text::until(text::after(log, mark), "\n");
    const std::string_view stable = text::trimmed(text::until(message, "0123456789/<%"));
    if (!stable.empty()) return literal(stable);
  }
  const size_t last = log.rfind("Running pass '");
  return last == text::kNowhere ? "" : literal(log.substr(last, log.find("' on ", last) + 1 - last));
}

std::string head_of(char comment, const TestRun& run, const std::string& fault, const char* input) {
  std::string head = fmt::format("{} {} {}\n", comment, kWrittenByReduce, fault);
  const std::string command = fmt::format("{} {}", run.command, input);
  if (run.process.succeeded()) {
    return head +
           fmt::format(
               "{0} The checks hold the faulty code. A fix changes them.\n{0} RUN: {1} | FileCheck %s\n\n",
               comment, command);
  }
  if (run.process.timed_out)
    return head + fmt::format("{0} This does not end.\n{0} RUN: {1}\n\n", comment, command);
  head += fmt::format("{0} The test expects the failure. A fix takes `not` away.\n{0} RUN: not {1}{2}",
                      comment, run.process.signal != 0 ? "--crash " : "", command);
  const std::string words = last_words(run.process.output);
  return head +
         (words.empty() ? "\n\n" : fmt::format(" 2>&1 | FileCheck %s\n\n{} CHECK: {}\n\n", comment, words));
}

// A comment of the source could hold directives of lit or FileCheck.
std::string without_comment_lines(std::string_view ir) {
  std::string kept;
  while (!ir.empty()) {
    const std::string_view line = take_line(ir);
    if (!text::trimmed(line).starts_with(';')) kept.append(line) += '\n';
  }
  return kept;
}

}  // namespace

std::string lit_test_from_ir(const IrCompiler& compiler, const fs::path& kernel, const std::string& fault) {
  TestRun run = run_test(compiler, kernel);
  // The backend's tests use llc, which will do if it gives the clang's code.
  if (const std::optional<IrCompiler> llc = run.is_clang ? compiler.own_llc() : std::nullopt) {
    TestRun other = run_test(*llc, kernel);
    if (other.process.succeeded() == run.process.succeeded() &&
        checks_of_assembly(other.output) == checks_of_assembly(run.output))
      run = std::move(other);
  }
  const std::string checks = checks_of_assembly(run.output);
  return head_of(';', run, fault, run.is_clang ? "%s -o -" : "< %s") + (checks.empty() ? "" : checks + '\n') +
         without_comment_lines(read_file(kernel));
}

std::optional<std::string> lit_test_from_mir(const IrCompiler& compiler, const PassBisection& passes,
                                             const std::string& fault) {
  const std::optional<IrCompiler> llc = compiler.compiler().is_clang() ? compiler.own_llc() : compiler;
  if (!llc || !passes.culprit || passes.mir_before.empty()) return std::nullopt;
  const TemporaryFolder scratch;
  const std::string input = readable_again(passes.mir_before);
  const fs::path file = scratch.write("test.mir", input);
  const std::string& pass = *passes.culprit;
  // Some passes need analyses that only the pipeline sets up.
  for (const Words& flags :
       {Words{"-run-pass=" + pass}, Words{"-start-before=" + pass, "-stop-after=" + pass}}) {
    const TestRun run = run_test(*llc, file, flags);
    const bool is_faithful = passes.mir_after.empty()
                                 ? !run.process.succeeded() &&
                                       !text::contains(run.process.output, file.string()) &&
                                       !text::contains(run.process.output, "not registered")
                                 : run.process.succeeded() && has_same_opcodes(run.output, passes.mir_after);
    if (is_faithful) return head_of('#', run, fault, "%s -o -") + checks_of_mir(run.output) + input;
  }
  return std::nullopt;
}

}  // namespace lanediff
