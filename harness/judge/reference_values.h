#pragma once

// Holds a build's buffer against the reference's. The run must have finished.

#include "judge/elements.h"
#include "reference/reference.h"

namespace lanediff {

struct ReferenceContrast {
  // No correct build gives these.
  Difference wrong;
  // These differ too, but a correct build may give them. None, if most of the buffer could be compared.
  Difference open;
};

ReferenceContrast contrast_with_reference(const ReferenceRun& run, size_t index, const Buffer& buffer,
                                          const Bytes& found, double tolerance);

// `wanted`, but with the bytes of `found` wherever the kernel leaves them undefined.
Bytes with_undefined_bytes_of(const ReferenceRun& run, size_t index, Bytes wanted, const Bytes& found);

// Whether each of these elements has a byte that the kernel leaves undefined.
bool are_all_undefined(const ReferenceRun& run, size_t index, const Buffer& buffer,
                       const Difference& elements);

// Why correct builds may differ in that buffer.
std::string why_open(const ReferenceRun& run, const Buffer& buffer);

}  // namespace lanediff
