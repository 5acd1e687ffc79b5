#pragma once

// What the RUN lines of one of LLVM's tests ask of llc.

#include "case/target.h"
#include "case/text.h"

namespace lanediff {

struct RunLine {
  // Counts the file's RUN lines from 1.
  unsigned number = 0;
  // Nothing where it names no processor.
  std::optional<Target> target;
  // Those that shape the code.
  text::Words flags;
  // Of `-run-pass`.
  text::Words passes;
  // Why its code cannot be run, if it cannot.
  std::string unsupported_reason;
};

struct RunLines {
  // The first of each that asks for other code.
  std::vector<RunLine> of_llc;
  // It has lines for llc, but all expect a failure or are for another backend.
  bool is_skipped = false;
};

// Nothing for a file that is neither IR text nor MIR, or cannot be read.
RunLines read_run_lines(const fs::path& source);

// A RUN line that ends in a backslash goes on in the next one.
std::string with_run_lines_joined(std::string_view source);
std::optional<Target> target_in_run_line(std::string_view line);
// Both take a list such as "+dpp,-xnack".
std::string features_in_command(std::string_view command);
std::optional<Target> target_from(std::string_view processor, std::string_view features);

}  // namespace lanediff
