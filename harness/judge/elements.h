#pragma once

#include <string>
#include <vector>

#include "case/launch.h"

namespace lanediff {

// Which elements of a buffer differ between two of its contents.
struct Difference {
  std::vector<bool> flags;
  u64 count = 0;
  u64 first = 0;

  explicit operator bool() const { return count != 0; }
  void add(u64 element);
  // Those of its elements that `other` lacks.
  Difference without(const Difference& other) const;
  void include(const Difference& other);
};

// Of the finite floats, or 0 if there is none.
double median_magnitude(ScalarType type, const Bytes& content);

// Allowed where the source lets correct builds round differently, and the case sets none.
double default_tolerance(ScalarType type);

// Integers must be equal, and with no tolerance so must the bits of floats, but that all NaNs are alike. With
// one, floats may differ by that share of the larger of the two or of the buffer's median magnitude: a sum
// that cancels is only as exact as its terms.
Difference compare_elements(ScalarType type, const Bytes& expected, const Bytes& found, double tolerance);

// Elements that are part of an address that each build chooses for itself, in both contents.
Difference build_dependent_addresses(ScalarType type, const Bytes& first, const Bytes& second);

// Unsigned integers in hexadecimal, the rest in decimal.
std::string element_text(ScalarType type, const Bytes& content, u64 element);
// Such as "63 of 256 words of `out`".
std::string share_of_buffer(const Buffer& buffer, u64 count);

}  // namespace lanediff
