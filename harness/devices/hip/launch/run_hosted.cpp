#include "devices/hip/launch/run_hosted.h"

#include <cstring>

#include "devices/hip/launch/journal.h"
#include "support/error.h"
#include "support/own_files.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

// Puts a library of lanediff's first in one of the dynamic loader's lists.
std::string loader_setting(const char* variable, std::string_view library, const char* separators) {
  const std::string file = own_file(library);
  if (file.find_first_of(separators) != std::string::npos)
    throw InputError("{}: {} cannot name a path with any of '{}' in it; move lanediff", file, variable,
                     separators);
  const char* others = std::getenv(variable);
  return others == nullptr ? fmt::format("{}={}", variable, file)
                           : fmt::format("{}={}:{}", variable, file, others);
}

}  // namespace

HostedRun run_hosted(Command command, HostedLibrary library, HostedSettings settings,
                     ProcessResult (*run)(const Command&)) {
  const TemporaryFolder folder;
  settings.journal = fs::absolute(folder.path());
  if (settings.capture) {
    fs::path& captures = settings.capture->folder;
    make_folder(captures);
    // The program may change its folder.
    captures = fs::absolute(captures);
  }
  command.environment.push_back(settings.as_environment(library));
  command.environment.push_back(library == HostedLibrary::StandIn
                                    ? loader_setting("LD_AUDIT", "liblanediff_redirect.so", ":")
                                    : loader_setting("LD_PRELOAD", "liblanediff_recorder.so", ": "));
  const Journal journal(folder.path());
  return {.process = run(command), .used_the_runtime = journal.was_used(), .results = journal.results()};
}

std::string describe_end(const ProcessResult& process) {
  if (process.timed_out) return "runs past its time limit";
  if (process.signal != 0)
    return fmt::format("is killed by signal {} ({})", process.signal, strsignal(process.signal));
  return fmt::format("exits with status {}", process.exit_code);
}

}  // namespace lanediff
