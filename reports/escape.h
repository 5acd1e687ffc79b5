#pragma once

#include <string>
#include <string_view>
#include <vector>

// Keeps users' and compilers' words text in each format.
namespace lanediff {

// Valid UTF-8 with no control character but newline and tab, cut to about `limit` bytes.
std::string plain_text(std::string_view text, size_t limit = std::string::npos);

inline std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

// For an element's content and for an attribute alike.
std::string xml_text(std::string_view text);

// A code span on one line, and a fenced block.
std::string markdown_code(std::string_view text);
std::string markdown_block(std::string_view text);

// A command that a POSIX shell splits into these words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace lanediff
