#pragma once

#include <string>
#include <string_view>

#include "support/files.h"

namespace lanediff {

// 32 hexadecimal digits of a cryptographic hash.
std::string digest(std::string_view content);

// Stands for a program or library that is too large to hash: its real path, build id, size and time.
std::string file_stamp(const fs::path& file);

}  // namespace lanediff
