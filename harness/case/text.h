#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "support/files.h"

namespace lanediff {

std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t");
std::string lower_case(std::string_view text);
// Removes the first line from `text` and returns it. Lines end in LF, CRLF or CR.
std::string_view take_line(std::string_view& text);
// A piece of the user's input as a message shows it: in quotes, shortened, and with no control characters.
std::string shown(std::string_view text);
// "did you mean `x`?" if one of `known` is near `word`, else a list of them.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& known);

// Throws InputError unless `file` is a regular file of at most `limit` bytes. `advice` is for a larger one.
void check_file_size(const fs::path& file, u64 limit, std::string_view advice);

}  // namespace lanediff
