#pragma once

#include "support/files.h"

namespace lanediff {

// Writes a file so that a reader, a kill or a full disk meets the old content or the new, never a part. A
// device, a pipe, a link or a file in a read-only folder is written in place. Throws InputError.
void replace_file(const fs::path& file, std::string_view content);

// With its parents. Throws InputError.
void make_folder(const fs::path& folder);

}  // namespace lanediff
