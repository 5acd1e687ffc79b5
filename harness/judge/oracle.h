#pragma once

// What the reference says of each element of a buffer. An exact one must have its bits, and a bounded one
// must lie in its own bound. No tolerance widens either. An undefined one may be anything, and of the rest it
// knows one right value among others.

#include "judge/elements.h"
#include "reference/reference.h"

namespace lanediff {

class Oracle {
 public:
  struct Assessment {
    // No correct build gives these.
    Difference wrong;
    // These are not the reference's values, but a correct build may give them.
    Difference open;
  };

  // The run must have finished.
  Oracle(const ReferenceRun& run, size_t index, const Buffer& buffer)
      : run_(run), index_(index), buffer_(buffer) {}

  const Bytes& values() const { return run_.buffers[index_]; }
  Assessment assess(const Bytes& found) const;
  // The elements of which no byte is defined, and those of which some byte is not.
  Difference undefined() const;
  Difference partly_undefined() const;
  Difference unsettled() const;
  Difference approximate() const;
  // `wanted`, but with the bytes of `found` wherever the kernel leaves them undefined.
  Bytes with_undefined_bytes(Bytes wanted, const Bytes& found) const;
  // The same wherever both lie within the bound of a float.
  Bytes with_bounds(Bytes wanted, const Bytes& found) const;
  // What correct builds may differ by.
  std::string cause_of_latitude() const;

 private:
  Difference flagged(const std::vector<bool>& bytes, unsigned least_bytes) const;

  const ReferenceRun& run_;
  size_t index_;
  const Buffer& buffer_;
};

}  // namespace lanediff
