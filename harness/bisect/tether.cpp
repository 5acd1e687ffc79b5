#include "bisect/tether.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/descriptor.h"
#include "support/error.h"

namespace lanediff {
namespace {

// The read ends when lanediff's end of the pipe closes. SIGTERM comes first, so that make and ninja can
// remove what is half written.
constexpr const char* kWrapper = R"(
exec 9<"$1"; cd "$2" || exit 126; shift 2
(trap '' TERM; read -r _ <&9; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 &
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_NAMESPACE
exec "$@" 9<&-
)";

}  // namespace

int open_new_pipe(const fs::path& name) {
  const int pipe = mkfifo(name.c_str(), S_IRUSR | S_IWUSR) == 0 ? open(name.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (pipe < 0)
    throw InputError("{}: cannot make a pipe there: {}", name.string(),
                     std::generic_category().message(errno));
  return pipe;
}

ProcessResult run_tethered(Command command, const fs::path& folder) {
  const TemporaryFolder scratch;
  const fs::path name = scratch.path() / "tether";
  const Descriptor tether(open_new_pipe(name));
  command.words.insert(command.words.begin(),
                       {"/bin/sh", "-c", kWrapper, "lanediff", fs::absolute(name), folder});
  return run_process(command);
}

Command shell_command(const std::string& line) {
  return {.words = {"/bin/sh", "-c", line, "sh"}, .time_limit = std::chrono::years(1)};
}

}  // namespace lanediff
