#pragma once

// The common loads and stores: whole dwords, in one piece of host memory or in aligned rows of scratch.

#include "emulator/access.h"

namespace lanediff {

void load_dwords(const Access& access, Lanes* result);
// Where lanes store to one address, the highest wins.
void store_dwords(const Access& access, const Lanes* data);
void load_from_rows(const Access& access, const Lanes* rows, Lanes* result);
void store_to_rows(const Access& access, Lanes* rows, const Lanes* data);

}  // namespace lanediff
