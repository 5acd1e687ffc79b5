#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/bytes.h"

namespace lanediff {

// Why a result is `undecided` or an `error`, or what qualifies a failure. docs/results.md has the table.
enum class Reason : u8 {
  BadInput,
  Unsupported,
  StepLimit,
  Trapped,
  NothingCompiled,
  NothingLaunched,
  NothingStored,
  ProgramFailed,
  UndefinedBehaviour,
  MayBeTheKernels,
  GuessedLaunch,
  WaveSize,
  BuildsMayDiffer,
  NoOracle,
  NotCompared,
  LowCoverage,
  ChangeNotRun,
  MayBeOlder,
  ExpectContradictsSource,
  Stopped,
};

constexpr std::string_view name_of(Reason reason) {
  return std::array{"bad-input",
                    "unsupported",
                    "step-limit",
                    "trapped",
                    "nothing-compiled",
                    "nothing-launched",
                    "nothing-stored",
                    "program-failed",
                    "undefined-behaviour",
                    "may-be-the-kernels",
                    "guessed-launch",
                    "wave-size",
                    "builds-may-differ",
                    "no-oracle",
                    "not-compared",
                    "low-coverage",
                    "change-not-run",
                    "may-be-older",
                    "expect-contradicts-source",
                    "stopped"}
      .at(static_cast<size_t>(reason));
}

// All that ran was faultless, but too little ran or was compared to earn a `pass`.
constexpr bool is_lack_of_evidence(Reason reason) {
  return reason == Reason::NoOracle || reason == Reason::NotCompared || reason == Reason::LowCoverage ||
         reason == Reason::ChangeNotRun;
}

// A reason with its particulars. Only people read the text.
struct Doubt {
  Reason reason = Reason::Unsupported;
  std::string text;
};

}  // namespace lanediff
