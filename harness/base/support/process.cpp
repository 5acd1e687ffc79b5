#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/orphan_killer.h"
#include "support/process_group.h"
#include "support/stop_signal.h"

namespace lanediff {
namespace {

using Clock = std::chrono::steady_clock;

// Room for the IR of a large module, but not for all that a looping compiler can print.
constexpr size_t kOutputLimit = size_t{512} << 20;
constexpr size_t kOutputInMemory = size_t{8} << 20;

// What lies past the start waits in a file, since nobody reads it if the program never ends.
class Output {
 public:
  bool is_full() const { return start_.size() + spooled_ >= kOutputLimit; }

  void append(std::string_view more) {
    if (start_.size() < kOutputInMemory) {
      start_.append(more);
    } else if (!is_full()) {
      if (!rest_) rest_.reset(std::tmpfile());
      if (!rest_ || std::fwrite(more.data(), 1, more.size(), rest_.get()) != more.size())
        throw InputError("cannot keep a program's output: {}", std::generic_category().message(errno));
      spooled_ += more.size();
    }
  }

  std::string take(bool is_whole) && {
    if (!rest_ || !is_whole) return std::move(start_);
    const size_t size = start_.size();
    start_.resize(size + spooled_);
    if (std::fseek(rest_.get(), 0, SEEK_SET) != 0 ||
        std::fread(&start_[size], 1, spooled_, rest_.get()) != spooled_)
      throw InputError("cannot read a program's output back: {}", std::generic_category().message(errno));
    return std::move(start_);
  }

 private:
  std::string start_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> rest_{nullptr, std::fclose};
  size_t spooled_ = 0;
};

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const std::vector<std::string> overrides = settings;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view setting = *inherited;
    const std::string_view name = setting.substr(0, setting.find('=') + 1);
    if (std::ranges::none_of(overrides, [&](const std::string& own) { return own.starts_with(name); })) {
      settings.emplace_back(setting);
    }
  }
  return settings;
}

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Returns an error number.
int spawn(pid_t& child, const Command& command, const OrphanKiller& killer,
          const posix_spawn_file_actions_t* files, const posix_spawnattr_t& attributes) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> environment = environment_with(command.environment);
  environment.push_back(killer.mark());
  return posix_spawnp(&child, words.at(0).c_str(), files, &attributes, null_terminated(words).data(),
                      null_terminated(environment).data());
}

[[noreturn]] void refuse_to_run(const Command& command, int error) {
  throw InputError("{}: cannot run it: {}", command.words.at(0), std::generic_category().message(error));
}

void set_end(ProcessResult& result, int status) {
  if (WIFSIGNALED(status)) result.signal = WTERMSIG(status);
  if (WIFEXITED(status)) result.exit_code = WEXITSTATUS(status);
}

pid_t spawn_group_leader(const Command& command, const OrphanKiller& killer, int output) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  pid_t child = 0;
  const int error = spawn(child, command, killer, &files, attributes);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) refuse_to_run(command, error);
  killer.hold(-child);
  return child;
}

// Reaps the children that have ended, and says whether `child` has.
bool reap_until(pid_t child, int& status) {
  while (const pid_t ended = waitpid(-1, &status, WNOHANG)) {
    if (ended == child || ended < 0) return true;
  }
  return false;
}

enum class Pipe { Read, Quiet, Closed };

Pipe read_some(int pipe, int wait_milliseconds, Output& output) {
  pollfd readable{.fd = pipe, .events = POLLIN};
  if (poll(&readable, 1, wait_milliseconds) <= 0) return Pipe::Quiet;
  std::array<char, 1 << 16> buffer;
  const ssize_t count = read(pipe, buffer.data(), buffer.size());
  if (count <= 0) return count == 0 ? Pipe::Closed : Pipe::Quiet;
  output.append({buffer.data(), static_cast<size_t>(count)});
  return Pipe::Read;
}

}  // namespace

ProcessResult run_process(const Command& command) {
  OrphanKiller killer;
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse_to_run(command, errno);
  const Descriptor reader(ends[0]);
  ProcessGroup group([&] {
    const Descriptor writer(ends[1]);
    return spawn_group_leader(command, killer, writer.get());
  });

  // The end of the output says little: a child can close it early, or leave it open in a daemon.
  ProcessResult result;
  Output output;
  const Clock::time_point deadline = Clock::now() + command.time_limit;
  while (!group.leader_ended() && !result.timed_out) {
    if (read_some(reader.get(), 20, output) == Pipe::Closed) {
      std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
    result.timed_out = Clock::now() > deadline;
  }
  const int status = group.finish();
  const bool was_killed = StopSignal::has_come() || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  if (result.timed_out || was_killed) killer.end_descendants();
  while (!output.is_full() && read_some(reader.get(), 0, output) == Pipe::Read) {
  }
  result.output = std::move(output).take(!result.timed_out);
  set_end(result, status);
  return result;
}

ProcessResult run_attached(const Command& command) {
  OrphanKiller killer;
  // It has no process group of its own, so its orphans are kept in sight by adopting them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  sigset_t awaited;
  sigset_t usual;
  sigemptyset(&awaited);
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &awaited, &usual);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &usual);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int error = spawn(child, command, killer, nullptr, attributes);
  posix_spawnattr_destroy(&attributes);
  if (error == 0) killer.hold(child);

  int status = 0;
  bool is_asked_to_end = false;
  while (error == 0 && !reap_until(child, status)) {
    // The time limit is for a SIGCHLD that another thread takes.
    constexpr timespec kPatience{.tv_sec = 1};
    siginfo_t sender{};
    const int signal = sigtimedwait(&awaited, &sender, &kPatience);
    if (signal <= 0 || signal == SIGCHLD) continue;
    is_asked_to_end = true;
    // The terminal signals the program itself.
    if (sender.si_code != SI_KERNEL) kill(child, signal);
  }
  if (is_asked_to_end) killer.end_descendants(/*are_adopted=*/true);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  if (error != 0) refuse_to_run(command, error);
  ProcessResult result{.was_stopped = is_asked_to_end};
  set_end(result, status);
  return result;
}

}  // namespace lanediff
