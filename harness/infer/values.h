#pragma once

#include <span>

#include "infer/plan.h"

namespace lanediff {

// The values of one input: a pure function of the seed and the place.
class Values {
 public:
  // Where floats may vary between correct builds, they are kept to those on which that does not show.
  Values(const Input& input, const Choice& choice, u64 seed, bool floats_may_vary)
      : input_(input), choice_(choice), seed_(seed), floats_may_vary_(floats_may_vary) {}

  // Fills `bytes`, which lie at `offset`, with elements of `type`; or with the floats that integers hide.
  void fill(ScalarType type, i64 offset, std::span<u8> bytes) const;

 private:
  Pattern pattern_at(u64 random) const;
  const Landmark* landmark_at(u64 random) const;
  u64 integer(unsigned bits, i64 index, u64 random) const;
  double real(ScalarType type, i64 index, u64 random) const;

  const Input& input_;
  Choice choice_;
  u64 seed_;
  bool floats_may_vary_;
};

// Numbers that look random, and are the same on every machine.
u64 scrambled(u64 value);

}  // namespace lanediff
