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
  bool has(u64 element) const { return element < flags.size() && flags[element]; }
  void add(u64 element);
  template <class Test>
  Difference where(Test test) const {
    Difference some{.flags = std::vector<bool>(flags.size())};
    for (u64 element = first; element < flags.size(); ++element) {
      if (flags[element] && test(element)) some.add(element);
    }
    return some;
  }
  // Those of its elements that `other` lacks.
  Difference without(const Difference& other) const;
  void include(const Difference& other);
};

// How far a float of a stated type may stray, if rounding moves it at all and the case sets no tolerance.
double default_tolerance(ScalarType type);

// As in NumPy's isclose, but relative to the larger of the two. Nothing is near an infinity.
bool is_within(double a, double b, double tolerance, double absolute_tolerance = 0);

// Integers must be equal, and with no tolerance so must the bits of floats, but that all NaNs are alike.
Difference compare_elements(ScalarType type, const Bytes& expected, const Bytes& found, double tolerance = 0,
                            double absolute_tolerance = 0);

// By their bits. A buffer whose type is a guess may hold integers, so there only the usual quiet NaNs are
// alike.
Difference differing_elements(const Buffer& buffer, const Bytes& first, const Bytes& second);

// Those whose bits are not the initial ones.
Difference changed_elements(const Buffer& buffer, const Bytes& content);

// Whether both hold the same elements, in any order.
bool are_shuffled(const Buffer& buffer, const Bytes& first, const Bytes& second);

// Unsigned integers in hexadecimal, the rest in decimal.
std::string element_text(ScalarType type, const Bytes& content, u64 element);
// Such as "63 of 256 words of `out`".
std::string share_of_buffer(const Buffer& buffer, u64 count);

}  // namespace lanediff
