#include "case/text.h"

#include <fmt/ranges.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>

#include "support/error.h"

namespace lanediff::text {

using llvm::StringRef;

bool contains(std::string_view text, std::string_view part) { return StringRef(text).contains(part); }

bool contains_any(std::string_view text, Choices parts) {
  return llvm::any_of(parts, [&](StringRef part) { return contains(text, part); });
}

bool starts_with_any(std::string_view text, Choices prefixes) {
  return llvm::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_any(std::string_view text, Choices choices) { return llvm::is_contained(choices, text); }
std::string_view after(std::string_view text, std::string_view mark) {
  return StringRef(text).split(mark).second;
}
std::string_view until(std::string_view text, std::string_view characters) {
  return text.substr(0, StringRef(text).find_first_of(characters));
}
std::string_view trimmed(std::string_view text, std::string_view unwanted) {
  return StringRef(text).trim(unwanted);
}
std::string joined(const Words& words, std::string_view separator) { return llvm::join(words, separator); }
std::string environment_value(const char* name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  llvm::SmallVector<StringRef> pieces;
  llvm::SplitString(text, pieces, separators);
  return {pieces.begin(), pieces.end()};
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  llvm::SmallVector<StringRef> pieces;
  StringRef(text).split(pieces, from);
  return llvm::join(pieces, to);
}

std::optional<int> leading_number(std::string_view text) {
  int number = 0;
  return StringRef(text).consumeInteger(10, number) ? std::nullopt : std::optional(number);
}

}  // namespace lanediff::text

namespace lanediff {

std::string lower_case(std::string_view text) { return llvm::StringRef(text).lower(); }

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, llvm::StringRef(text).find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

std::string shown(std::string_view text) {
  constexpr size_t kLongest = 48;
  std::string result = "'";
  for (const unsigned char byte : text.substr(0, kLongest)) {
    // A look-alike, such as a no-break space or a typographic minus, must be visible as the cause.
    result += byte < ' ' || byte > '~' ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
  }
  return result + (text.size() > kLongest ? "...'" : "'");
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& known) {
  std::string_view nearest;
  size_t least = word.size() <= 4 ? 2 : 3;
  for (const std::string_view candidate : known) {
    const size_t distance = llvm::StringRef(word).edit_distance_insensitive(candidate, true, least);
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  if (!nearest.empty()) return fmt::format("did you mean `{}`?", nearest);
  if (known.empty()) return "there are none";
  return fmt::format("the choices are {}", fmt::join(known, ", "));
}

void check_file_size(const fs::path& file, u64 limit, std::string_view advice) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) throw InputError("{}: cannot read it: {}", file.string(), error.message());
  if (!fs::is_regular_file(status)) throw InputError("{}: is not a regular file", file.string());
  const u64 size = fs::file_size(file, error);
  if (!error && size > limit) {
    throw InputError("{}: has {} bytes, over the limit of {} MiB; {}", file.string(), size, limit >> 20,
                     advice);
  }
}

}  // namespace lanediff
