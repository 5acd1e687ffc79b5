#pragma once

#include <set>
#include <string>
#include <vector>

#include "subtarget/subtarget.h"

namespace lanediff::oracle {

// A target and a wave size.
struct Platform {
  Platform(const char* target_id = "gfx900", unsigned wave_size = 64)
      : target(Target::parse(target_id)), subtarget(&subtarget_of(target)), lanes(wave_size) {}

  Family family() const { return subtarget->family; }
  bool has(Feature feature) const { return subtarget->has(feature); }
  bool is_rdna() const { return has(Feature::GFX10Insts); }
  // RDNA 1 and 3.5 have the encodings of RDNA 2 and 3, so they test at length only what those lack.
  bool is_near_twin() const;
  // Here they repeat still less, because a whole family treats the wave size alike.
  bool is_twins_second_size() const { return is_near_twin() && lanes == 64; }
  // Such as gfx900 or gfx1100_wave32.
  std::string name() const;
  // What tells a compiler the wave size.
  std::string wave_flag() const;
  // That, and what lets the assembler take halves of registers, such as v4.h.
  std::string assembler_flag() const;

  // Whether it has the mnemonic, and the emulator supports it.
  bool supports(const std::string& mnemonic) const;
  // Those of the snippets that LLVM's assembler takes, sorted and each once.
  std::vector<std::string> accepted(const std::vector<std::string>& snippets) const;
  // What the assembler calls the first instruction of each. RDNA3 renamed many, and it takes the old names
  // too.
  std::set<std::string> mnemonics_in(const std::vector<std::string>& snippets) const;

  Target target;
  const Subtarget* subtarget;
  unsigned lanes;
};

using Platforms = std::vector<Platform>;

// One processor for each set of opcodes, in each wave size that it has.
const Platforms& all_platforms();
Platforms platforms_where(const SubtargetPredicate& predicate);

constexpr SubtargetPredicate kGcn3{.without = {Feature::GFX9Insts}};
constexpr SubtargetPredicate kBeforeRdna{.without = {Feature::GFX10Insts}};
constexpr SubtargetPredicate kRdna{.with = {Feature::GFX10Insts}};
constexpr SubtargetPredicate kRdna4{.with = {Feature::GFX12Insts}};

}  // namespace lanediff::oracle
