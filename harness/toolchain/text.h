#pragma once

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Small helpers for command lines and for what tools print.
namespace lanediff::text {

using Words = std::vector<std::string>;
using Choices = std::initializer_list<std::string_view>;

constexpr size_t kNowhere = std::string_view::npos;

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

inline bool contains_any(std::string_view text, Choices parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

inline bool starts_with_any(std::string_view text, Choices prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

inline bool is_any(std::string_view text, Choices choices) {
  return std::ranges::find(choices, text) != choices.end();
}

// What follows the first `mark`, or nothing if there is none.
inline std::string_view after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == kNowhere ? std::string_view() : text.substr(at + mark.size());
}

// What precedes the first of `characters`, or all of it if there is none.
inline std::string_view until(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_first_of(characters));
}

inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

// The pieces between any of `separators`, without the empty ones.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = until(text, separators);
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return pieces;
}

inline std::vector<std::string_view> lines(std::string_view text) { return split(text, "\r\n"); }

inline std::string joined(const Words& words, std::string_view separator) {
  std::string result;
  for (const std::string& word : words) result.append(&word == words.data() ? "" : separator).append(word);
  return result;
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != kNowhere; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

inline std::optional<int> leading_number(std::string_view text) {
  int number = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), number);
  return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// Empty if the variable is not set.
inline std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace lanediff::text
