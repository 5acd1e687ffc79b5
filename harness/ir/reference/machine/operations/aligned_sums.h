#pragma once

// Dot products and matrix instructions align their terms to the largest, and drop what falls 24 bits below
// it. On RDNA 3 a term whose sign opposes the addend's loses a unit even if nothing falls off, so not even
// small whole numbers are exact. These are the bounds for that.

#include "reference/machine/code.h"

namespace lanediff::reference {

// At least the unit that a product imposes on its sum. A denormal is aligned as `least`, the smallest normal,
// is.
inline double unit_of_product(double least, double a, double b) {
  const double unit = std::max(std::fabs(a), least) * std::max(std::fabs(b), least) * 0x1p-24;
  return a != 0 && b != 0 && std::fabs(a * b) < INFINITY ? unit : 0;
}

// How far one dot product of two pairs may miss `sum`, where `unit` is the larger of its products'.
double slack_of_pair(Format format, double unit, double addend, double sum);

// How far RDNA 4 may miss `sum` after it adds that many products in one step, if it missed `addend` by
// `slack`.
double slack_after_step(Format format, double slack, unsigned products, double unit, double addend,
                        double sum);

// What a product of floats may lose in a dot product of halves that a build selects for it.
double slack_of_selected_dot(double a, double b);

// The same value, with a bound that is wider by `slack`.
Scalar loosened(const Scalar& value, Format format, double slack);

}  // namespace lanediff::reference
