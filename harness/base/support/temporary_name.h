#pragma once

#include "support/files.h"

// Names that end in their own checksum, so that what a killed run leaves cannot be mistaken for a user's.
namespace lanediff {

std::string temporary_name();

// Whether it lies in a folder with such a name.
bool is_temporary(const fs::path& file);

// Removes the temporary folders in `parent`, which no live run may be using.
void remove_leftovers(const fs::path& parent);

}  // namespace lanediff
