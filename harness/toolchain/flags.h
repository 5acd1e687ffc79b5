#pragma once

#include "case/target.h"
#include "case/text.h"
#include "support/files.h"

namespace lanediff {

// The flags of a case and a build, sorted by who understands them, so that either style suits either
// compiler.
struct Flags {
  // In clang's spelling.
  text::Words front_end;
  // In llc's spelling, one word each.
  text::Words backend;
  // What follows -O.
  std::optional<std::string> level;
  std::optional<int> code_object_version;
  // What a flag in either spelling asks for. In a Job it is set only where the processor has a choice.
  std::optional<unsigned> wave_size;
  enum class WaveDemand {
    // -mno-wavefrontsize64, which clang ignores where there is no other size.
    IfPossible,
    Plain,
    // A case's `wave_size`, which later flags do not change.
    Fixed,
  };
  WaveDemand wave_demand = WaveDemand::IfPossible;

  // Later flags win. Relative paths start from `folder`.
  void add(const text::Words& words, const fs::path& folder);
  // The target has one source. Drops flags that repeat it, and throws InputError for those that contradict
  // it.
  void drop_target_flags(const Target& target);

  text::Words for_llc(std::string_view default_level) const;
  text::Words for_front_end(std::string_view default_level) const;
  // The backend flags as a clang takes them.
  text::Words backend_through_clang() const;

  // With -fgpu-rdc, code may use what other files define.
  bool is_relocatable() const;
  bool has_front_end_flag(text::Choices spellings) const;
  // The value of the last front-end flag that starts with `prefix`.
  std::optional<std::string> front_end_value(std::string_view prefix) const;
  std::vector<fs::path> include_folders() const;
};

// Without each `-Xarch_PROCESSOR`, and without the flag after it if that is another processor.
text::Words for_processor(const text::Words& words, const Target& target);

}  // namespace lanediff
