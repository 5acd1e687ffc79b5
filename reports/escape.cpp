#include "reports/escape.h"

#include <algorithm>
#include <cctype>

#include "reports/terminal.h"

namespace lanediff {
namespace {

// The bytes of the character that `text` starts with, or 0 if XML allows no such character.
size_t character_size(std::string_view text) {
  const u8 lead = text.front();
  const size_t size = std::countl_one(lead);
  if (size == 0) return 1;
  if (size == 1 || size > std::min<size_t>(4, text.size())) return 0;
  u32 code = lead & low_bits(7 - size);
  for (const u8 byte : text.substr(1, size - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6 | bits(byte, 5, 0);
  }
  const u32 least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  const bool is_reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code < least || code > 0x10ffff || is_reserved ? 0 : size;
}

std::string fence_for(std::string_view text, size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fence;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](u8 letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=@%:,./").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + '\'';
}

}  // namespace

std::string plain_text(std::string_view text, size_t limit) {
  const std::string whole = printable(text);
  std::string plain;
  for (std::string_view rest = whole; !rest.empty();) {
    if (plain.size() >= limit) return plain + "...";
    const size_t size = character_size(rest);
    plain += size == 0 ? "\xef\xbf\xbd" : rest.substr(0, size);
    rest.remove_prefix(std::max<size_t>(size, 1));
  }
  return plain;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : plain_text(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string markdown_code(std::string_view text) {
  std::string line = plain_text(text, 300);
  if (line.empty()) return line;
  std::ranges::replace(line, '\n', ' ');
  const std::string fence = fence_for(line, 1);
  const char* padding = fence.size() > 1 ? " " : "";
  return fence + padding + line + padding + fence;
}

std::string markdown_block(std::string_view text) {
  const std::string body = plain_text(text.substr(0, text.find_last_not_of('\n') + 1), 4000);
  const std::string fence = fence_for(body, 3);
  return fence + "text\n" + body + '\n' + fence + '\n';
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace lanediff
