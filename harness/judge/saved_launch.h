#pragma once

#include "case/case.h"

namespace lanediff {

// Writes the case into `folder` itself if it `is_only` and nothing there would be lost, else into a folder of
// its own there. Returns the case file. Throws InputError.
fs::path save_launch(Case subject, const fs::path& folder, bool is_only);

// Such as "grid [2], block [16, 16]".
std::string describe_launch(const Launch& launch);

}  // namespace lanediff
