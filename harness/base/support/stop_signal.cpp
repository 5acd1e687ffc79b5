#include "support/stop_signal.h"

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace lanediff {
namespace {

std::atomic<bool> is_listening = false;
std::atomic<int> received = 0;

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void note(int signal) {
  if (received.exchange(signal) != 0 || !is_listening) die_of(signal);
}

}  // namespace

void StopSignal::install() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up must go on being ignored.
    if (std::signal(signal, note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

StopSignal::StopSignal() { is_listening = true; }

StopSignal::~StopSignal() {
  is_listening = false;
  if (has_come()) obey();
}

bool StopSignal::has_come() { return received != 0; }

void StopSignal::obey() {
  die_of(received);
  std::_Exit(128 + received);
}

}  // namespace lanediff
