#pragma once

#include <optional>

#include "case/element_reader.h"

namespace lanediff {

// The size that a buffer's `count` states, or 0. Allocates nothing.
u64 stated_bytes(const Setting& table);

// Gives `buffer`, which has its name and address, all the rest. `tolerance` is the case's.
void read_buffer(const Setting& table, std::optional<double> tolerance, ElementReader& elements,
                 Buffer& buffer);

// The `tolerance` of a case or a buffer.
std::optional<double> read_tolerance(const Setting& table);

}  // namespace lanediff
