#include "toolchain/compiler.h"

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "support/broken_machine.h"
#include "support/error.h"
#include "support/process.h"
#include "toolchain/cache.h"
#include "toolchain/digest.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"

namespace lanediff {
namespace {

constexpr int kOldestSupported = 8;

struct VersionRun {
  ProcessResult process;
  std::set<fs::path> programs;
  std::set<fs::path> libraries;
  // On a full disk the loader's log is cut short.
  bool may_lack_some = false;
};

// The dynamic loader's log names each program and library in use, even behind a wrapper script. So the one
// run that gives the version also gives the files for the cache key.
VersionRun run_version(const fs::path& program) {
  const TemporaryFolder logs(cache_folder("scratch"));
  VersionRun run{.process = run_process({
                     .words = {program, "--version"},
                     .environment = {"LD_DEBUG=files", "LD_DEBUG_OUTPUT=" + (logs.path() / "log").string()},
                     .time_limit = std::chrono::seconds(60),
                 })};
  run.may_lack_some = is_nearly_full(logs.path());
  for (const fs::directory_entry& file : fs::directory_iterator(logs.path())) {
    const std::string log = read_file(file);
    for (const std::string_view line : text::lines(log)) {
      if (const auto library = text::after(line, "calling init: "); !library.empty()) {
        run.libraries.emplace(library);
      }
      if (const std::string name(text::after(line, "initialize program: ")); !name.empty()) {
        const fs::path found = text::contains(name, "/") ? fs::path(name) : find_on_path(name).value_or("");
        if (is_executable(found)) run.programs.insert(fs::canonical(found));
      }
    }
  }
  return run;
}

fs::path real_program(const Compiler& compiler, const std::set<fs::path>& programs) {
  for (const fs::path& program : programs) {
    if (program.filename().string().starts_with(compiler.is_clang() ? "clang" : "llc")) return program;
  }
  return fs::canonical(compiler.program);
}

// Nothing says what a wrapper calls or reads when it compiles. ROCm's amdclang only passes the call on.
bool is_wrapped(const fs::path& program, std::set<fs::path> programs) {
  programs.insert(fs::canonical(program));
  std::erase_if(programs, [](const fs::path& one) {
    return text::starts_with_any(one.filename().string(), {"amdclang", "amdllvm"});
  });
  return is_script(program) || programs.size() > 1;
}

// Those other than its own are built into it, and only -v names them.
std::vector<fs::path> find_config_folders(const Compiler& clang) {
  std::vector<fs::path> folders{clang.folder};
  if (clang.is_opaque) return folders;
  const auto ask = [&](const fs::path& scratch) {
    const ProcessResult result = run_tool({clang.program, "-v"}, scratch, std::chrono::seconds(60));
    if (const std::optional<std::string> fault = machine_fault(result))
      throw InputError("{}: {}", clang.program.string(), *fault);
    write_file(scratch / "verbose.txt", result.output);
    return StepResult{{.code = scratch / "verbose.txt"}};
  };
  const std::string output =
      read_file(run_cached({{"-v", clang.identity, text::environment_value("HOME")}}, ask).code);
  for (const std::string_view line : text::lines(output)) {
    if (const std::string_view folder = text::after(line, "configuration file directory: "); !folder.empty())
      folders.emplace_back(folder);
  }
  return folders;
}

void require_usable(const Compiler& compiler, std::string_view version_text, const VersionRun& run) {
  const std::string path = compiler.program.string();
  if (compiler.release < kOldestSupported) {
    throw InputError("{}: is LLVM {}, and lanediff needs {} or newer", path, compiler.version,
                     kOldestSupported);
  }
  if (compiler.is_clang()) return;
  if (text::contains(version_text, "Registered Targets") &&
      !text::contains_any(version_text, {"amdgcn", "amdgpu"})) {
    throw InputError("{}: was built without AMDGPU: add it to LLVM_TARGETS_TO_BUILD", path);
  }
  // LLVM's other tools print the same version text.
  if (run.programs.size() == 1) {
    const std::string tool = run.programs.begin()->filename();
    if (text::is_any(tool, {"opt", "lli", "llvm-mc", "llvm-as", "llvm-dis", "llvm-link", "llvm-objdump"})) {
      throw InputError("{}: is LLVM's {}, not an llc or a clang", path, tool);
    }
  }
}

}  // namespace

Compiler Compiler::identify(const fs::path& program) {
  Compiler compiler{.program = fs::absolute(program)};
  const VersionRun run = run_version(compiler.program);
  const std::string& output = run.process.output;
  compiler.kind = text::contains(output, "clang version ") ? Kind::Clang : Kind::Llc;
  compiler.version =
      text::until(text::after(output, compiler.is_clang() ? "clang version " : "LLVM version "), " \r\n");
  const std::optional<int> release = text::leading_number(compiler.version);
  if (const std::optional<std::string> fault = machine_fault(run.process))
    throw InputError("{}: cannot work on this machine: {}", program.string(), *fault);
  if (!release) {
    throw InputError("{}: is not an llc, a clang or a file of GPU code; asked for its --version, it said: {}",
                     program.string(), output.empty() ? "nothing" : shortened(output, 2));
  }
  compiler.release = *release;
  require_usable(compiler, output, run);
  compiler.folder = real_program(compiler, run.programs).parent_path();

  std::string stamps = compiler.program.string() + std::string(text::until(output, "\n")) + compiler.version +
                       file_stamp(compiler.program);
  for (const fs::path& file : run.programs) stamps += file_stamp(file);
  for (const fs::path& file : run.libraries) stamps += file_stamp(file);
  compiler.identity = digest(stamps);
  compiler.is_opaque = run.may_lack_some || is_wrapped(compiler.program, run.programs);
  static std::atomic<unsigned> occasions = 0;
  compiler.occasion = ++occasions;
  if (compiler.is_clang()) compiler.config_folders = find_config_folders(compiler);
  return compiler;
}

const Compiler& Compiler::identify_installed(const fs::path& program) {
  static std::mutex mutex;
  static std::map<fs::path, Compiler> known;
  const std::scoped_lock lock(mutex);
  const auto found = known.find(program);
  return found != known.end() ? found->second : known.emplace(program, identify(program)).first->second;
}

std::string Compiler::name() const { return (is_clang() ? "clang " : "llc ") + version; }

std::optional<fs::path> Compiler::companion(const std::string& tool) const {
  // A folder such as /usr/bin mixes releases, and there the number in the name tells.
  for (const fs::path& beside : {folder / fmt::format("{}-{}", tool, release), folder / tool}) {
    if (is_executable(beside) && fs::canonical(beside).parent_path() == folder) return beside;
  }
  if (std::optional<fs::path> same_release = find_installed(tool, release)) return same_release;
  return find_newest_installed(tool);
}

}  // namespace lanediff
