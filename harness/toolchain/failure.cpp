#include "toolchain/failure.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "case/text.h"
#include "support/broken_machine.h"

namespace lanediff {
namespace {

using Kind = CompileFailure::Kind;

// llc only warns of a processor or feature that it does not know, and compiles for something else.
std::optional<std::string_view> ignored_request(const text::Words& words, std::string_view output) {
  for (const std::string_view line : text::lines(output)) {
    if (text::contains(line, "is not a recognized processor")) return text::until(line, "(");
    if (!text::contains(line, "is not a recognized feature")) continue;
    // The IR's own attributes may name features of a newer release, to no harm.
    const std::string_view feature = text::until(text::after(line, "'"), "'");
    const auto asks_for_it = [&](const std::string& word) {
      return word == feature || (text::contains(word, "-mattr=") && text::contains(word, feature));
    };
    if (std::ranges::any_of(words, asks_for_it)) return text::until(line, "(");
  }
  return {};
}

bool lacks_flag_or_target(std::string_view output) {
  return text::contains_any(output, {"Unknown command line argument",
                                     ": for the -",
                                     "LLVM ERROR: -",
                                     "LLVM ERROR: unsupported code object version",
                                     "LLVM ERROR: Target does not support the",
                                     "Too many positional arguments",
                                     "error: unknown argument",
                                     "error: unsupported option",
                                     "error: unsupported argument",
                                     "error: invalid integral value",
                                     "error: invalid value",
                                     "error: invalid argument '-",
                                     "pass is not registered",
                                     "Could not load library",
                                     "unable to load plugin",
                                     "-load request ignored",
                                     "invalid target ID",
                                     "unknown target CPU",
                                     "unsupported HIP gpu architecture",
                                     "No available targets are compatible",
                                     "unable to get target for",
                                     "cannot find ROCm device library",
                                     "cannot find HIP runtime"});
}

// Another release may well have it, since each has folders of its own to search.
bool lacks_file(std::string_view output) {
  return std::ranges::any_of(text::lines(output), [](std::string_view line) {
    return text::contains(line, "error: ") &&
           text::contains_any(
               line, {"' file not found", "Could not find include file", "Could not find incbin file",
                      "unable to find library", "No such file or directory", "no such file or directory",
                      "Permission denied"});
  });
}

// lld maps its output into memory, where a full disk is a SIGBUS.
bool linker_lost_its_output(const text::Words& words, const ProcessResult& result) {
  return (result.signal == SIGBUS && text::contains(fs::path(words.front()).filename().string(), "lld")) ||
         (text::contains(result.output, "unable to execute command: Bus error") &&
          text::contains_any(result.output, {"amdgcn-link command failed", "linker command failed"}));
}

bool crashed(const ProcessResult& result) {
  // A wrapper script turns a signal into 128 plus its number.
  const bool by_signal = result.signal != 0 || (result.exit_code > 128 && result.exit_code < 160);
  return by_signal || text::contains_any(result.output, {"LLVM ERROR", "error in backend", "Assertion `",
                                                         "UNREACHABLE executed", "Bad machine code",
                                                         "Stack dump:", "PLEASE submit a bug report",
                                                         "failed due to signal", "illegal VGPR to SGPR copy",
                                                         "Operand has incorrect register class"});
}

bool is_ir_parse_error(std::string_view line) {
  const bool has_position = text::leading_number(text::after(line, ".ll:")).has_value() ||
                            text::leading_number(text::after(line, ".mir:")).has_value();
  return has_position && text::contains(line, "error");
}

// The input is in a newer dialect than this tool reads, or is not valid in any.
bool cannot_read_input(std::string_view output) {
  return std::ranges::any_of(text::lines(output), is_ir_parse_error) ||
         text::contains_any(
             output,
             {"input module is broken", "input module cannot be verified", "invalid LLVM IR input",
              "(Producer: '", "Invalid bitcode", "undefined symbol: llvm.", "undefined hidden symbol: llvm.",
              "undeclared identifier '__builtin_", "needs target feature", "error: unknown directive",
              "unknown .amdhsa_kernel directive", "unknown ABI version"});
}

bool is_noise(std::string_view line) {
  const std::string_view start = text::trimmed(line);
  const bool is_frame =
      (start.starts_with('#') || text::leading_number(start)) && text::contains(line, " 0x0000");
  const bool is_libc_frame = text::contains(line, "[0x") && line.ends_with(']');
  return is_frame || is_libc_frame || start.empty() || text::contains(line, "Program arguments:") ||
         text::starts_with_any(start, {"PLEASE submit", "Stack dump"});
}

}  // namespace

ProcessResult run_tool(const text::Words& words, const fs::path& scratch, std::chrono::seconds time_limit) {
  // Naming the frames of a crash takes seconds, and they are not shown.
  return run_process({.words = words,
                      .environment = {"TMPDIR=" + scratch.string(), "LLVM_DISABLE_SYMBOLIZATION=1"},
                      .time_limit = time_limit});
}

std::optional<std::string> machine_fault_of_tool(const text::Words& words, const ProcessResult& result) {
  if (result.succeeded()) return {};
  const std::string tool = fs::path(words.front()).filename();
  if (const std::optional<std::string> fault = machine_fault(result))
    return fmt::format("{} could not work on this machine: {}", tool, *fault);
  const auto flag = std::ranges::find(words.rbegin(), words.rend(), "-o");
  if (flag == words.rend() || flag == words.rbegin()) return {};
  const fs::path folder = fs::path(*flag.base()).parent_path();
  if (!is_nearly_full(folder) && !linker_lost_its_output(words, result)) return {};
  return text::joined(
      {fmt::format("{} failed, and the disk of {} is full or nearly so", tool, folder.string()),
       shortened(result.output)},
      result.output.empty() ? "" : "\n");
}

std::optional<CompileFailure> failure_of(const text::Words& words, const ProcessResult& result) {
  const std::string tool = fs::path(words.front()).filename();
  if (const std::optional<std::string_view> warning = ignored_request(words, result.output)) {
    return CompileFailure{Kind::Unusable, fmt::format("{}: {}", tool, text::trimmed(*warning))};
  }
  if (result.succeeded()) return {};
  if (std::optional<std::string> fault = machine_fault_of_tool(words, result))
    return CompileFailure{Kind::Unusable, std::move(*fault)};
  if (result.timed_out) return CompileFailure{Kind::Crashed, tool + " ran past its time limit"};

  std::string message = shortened(result.output);
  if (result.signal != 0) {
    message += fmt::format("{}{} died of signal {} ({})", message.empty() ? "" : "\n", tool, result.signal,
                           strsignal(result.signal));
  } else if (message.empty()) {
    message = fmt::format("{} exited with code {} and no message", tool, result.exit_code);
  }
  const bool never_started = result.exit_code == 126 || result.exit_code == 127;
  if (never_started || lacks_flag_or_target(result.output) || lacks_file(result.output))
    return CompileFailure{Kind::Unusable, message};
  if (crashed(result)) return CompileFailure{Kind::Crashed, message};
  return CompileFailure{cannot_read_input(result.output) ? Kind::Unusable : Kind::Rejected, message};
}

std::optional<CompileFailure> missing_output(const text::Words& words, const fs::path& output) {
  if (fs::exists(output)) return {};
  return CompileFailure{Kind::Unusable, words.front() + " succeeded but wrote no output; check its flags"};
}

std::string shortened(std::string_view output, size_t most_lines) {
  constexpr size_t kWidest = 400;
  // The machine verifier prints the whole function before it says what is wrong.
  if (const size_t verdict = output.find("*** Bad machine code"); verdict != text::kNowhere) {
    output.remove_prefix(verdict);
  }
  text::Words kept;
  for (const std::string_view line : text::lines(output)) {
    const std::string cut = std::string(line.substr(0, kWidest)) + (line.size() > kWidest ? "..." : "");
    if (is_noise(line) || (!kept.empty() && kept.back() == cut)) continue;
    if (kept.size() == most_lines) {
      kept.emplace_back("...");
      break;
    }
    kept.push_back(cut);
  }
  return text::joined(kept, "\n");
}

}  // namespace lanediff
