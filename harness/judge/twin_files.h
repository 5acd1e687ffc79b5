#pragma once

#include "judge/compiled.h"

namespace lanediff {

// Several files of a library may have a kernel of one name, and find_kernel takes the first. This puts first,
// in each build, the file that stands for the code object `source`. Returns false if that cannot be told.
bool prefer_files_like(const fs::path& source, std::vector<Compiled>& builds);

}  // namespace lanediff
