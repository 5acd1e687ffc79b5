#pragma once

#include "support/bytes.h"
#include "support/files.h"

// Keeps the cache within a size, by removing what was used longest ago.
namespace lanediff {

// From now until it ends, this process counts as using the cache at `root`, which must exist.
void join_cache(const fs::path& root);

void mark_as_used(const fs::path& file);

// The installed releases neither count nor go. Files must not vanish under a process that uses them, so this
// does nothing, and returns false, while another has joined. Call it when this process has no more use for
// any.
bool trim_cache(u64 most_bytes);

}  // namespace lanediff
