#pragma once

#include "code_object/offload_bundle.h"
#include "support/files.h"

namespace lanediff {

// As for_each_bundle, for a file: a bundle, a host's program, object or library, an archive of such objects,
// or a code object, which counts as a bundle of one. Throws only the cause.
void for_each_bundle_in(const fs::path& file,
                        const std::function<void(const std::vector<BundleEntry>&)>& visit);

// For a search of a folder. A damaged file may.
bool may_hold_gpu_code(const fs::path& file);

}  // namespace lanediff
