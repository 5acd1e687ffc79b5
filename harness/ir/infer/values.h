#pragma once

#include <span>

#include "infer/plan.h"
#include "support/scrambled.h"

namespace lanediff {

// The values of one input: a pure function of the seed and the place.
class Values {
 public:
  Values(const Input& input, const Choice& choice, u64 seed, bool has_plain_floats)
      : input_(input), choice_(choice), seed_(seed), has_plain_floats_(has_plain_floats) {}

  // Fills `bytes`, which lie at `offset`, with elements of `type`; or with the floats that integers hide.
  void fill(ScalarType type, i64 offset, std::span<u8> bytes) const;

  // Makes such elements keep to the input's hint.
  void fit(ScalarType type, std::span<u8> bytes) const;

 private:
  ScalarType element_in(ScalarType type, size_t bytes) const;
  Pattern pattern_at(u64 random) const;
  const Landmark* landmark_at(u64 random) const;
  u64 integer(unsigned bits, i64 index, u64 random) const;
  double real(ScalarType type, i64 index, u64 random) const;

  const Input& input_;
  Choice choice_;
  u64 seed_;
  bool has_plain_floats_;
};

}  // namespace lanediff
