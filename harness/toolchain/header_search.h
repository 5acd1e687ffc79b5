#pragma once

#include <vector>

#include "support/files.h"

namespace lanediff {

// A dependency file names the headers that were found, but not the places that were tried first. This gives
// every file that a search for one of `inputs`, or a __has_include in one, could find now.
std::vector<fs::path> findable_headers(const std::vector<fs::path>& inputs,
                                       const std::vector<fs::path>& include_folders);

}  // namespace lanediff
