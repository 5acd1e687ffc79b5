#pragma once

namespace lanediff {

// While it lives, the first SIGINT, SIGTERM or SIGHUP only leaves a request to stop. A second ends the
// process as usual.
class StopSignal {
 public:
  // Must come before any child is started, since the handler that ends those passes the signal on to this
  // one's.
  static void install();

  StopSignal();
  ~StopSignal();
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;

  static bool has_come();
  // Ends the process by that signal.
  [[noreturn]] static void obey();
};

}  // namespace lanediff
