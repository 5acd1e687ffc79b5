#include "case/data_writer.h"

#include <fmt/ranges.h>

#include <cmath>

#include "case/npy_file.h"
#include "case/number.h"

namespace lanediff {
namespace {

constexpr size_t kMostInlineElements = 64;
// A run of zeros is left out if it is this long, which also bounds the number of files.
constexpr size_t kLeastGapBytes = 1 << 16;
constexpr size_t kMostParts = 64;

bool is_uniform(std::span<const u8> bytes, size_t period) {
  return std::memcmp(bytes.data(), bytes.data() + period, bytes.size() - period) == 0;
}

// What lies between the long runs of zeros.
std::vector<std::span<const u8>> occupied_parts(std::span<const u8> bytes) {
  const size_t step = align_up(std::max(kLeastGapBytes, bytes.size() / (2 * kMostParts)), 8);
  std::vector<std::span<const u8>> parts;
  for (size_t at = 0; at < bytes.size(); at += step) {
    const std::span<const u8> piece = bytes.subspan(at, std::min(step, bytes.size() - at));
    if (piece[0] == 0 && is_uniform(piece, 1)) continue;
    if (parts.empty() || parts.back().end() != piece.begin()) parts.emplace_back(piece.first(0));
    parts.back() = {parts.back().begin(), piece.end()};
  }
  return parts;
}

std::string write_whole(ScalarType type, std::span<const u8> elements, fs::path file) {
  if (elements.size() <= kMostInlineElements * size_of(type)) return toml_array(type, elements);
  file += ".npy";
  write_npy_file(file, type, elements);
  return toml_string(file.filename().string());
}

}  // namespace

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (static_cast<u8>(letter) < ' ' || letter == 0x7f) {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

std::string toml_element(ScalarType type, const u8* element) {
  u64 value = 0;
  std::memcpy(&value, element, size_of(type));
  std::string text = decimal_text(type, element);
  if (is_float(type)) {
    if (std::isnan(float_at(type, element)) || parse_number(type, text) != value)
      return fmt::format("\"{:#x}\"", value);
    if (text.find_first_of(".ei") == std::string::npos) text += ".0";
  }
  return type == ScalarType::U64 && bit(value, 63) ? toml_string(text) : text;
}

std::string toml_array(ScalarType type, std::span<const u8> elements) {
  std::vector<std::string> texts;
  for (size_t at = 0; at < elements.size(); at += size_of(type))
    texts.push_back(toml_element(type, &elements[at]));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string write_elements(ScalarType type, std::span<const u8> elements, const fs::path& stem) {
  const unsigned size = size_of(type);
  if (elements.size() <= kMostInlineElements * size) return toml_array(type, elements);
  if (is_uniform(elements, size)) return fmt::format("{{ fill = {} }}", toml_element(type, elements.data()));
  const std::vector<std::span<const u8>> parts = occupied_parts(elements);
  if (parts.front().size() == elements.size()) return write_whole(type, elements, stem);
  std::string text = "{ parts = [\n";
  for (const std::span<const u8> part : parts) {
    const size_t at = (part.data() - elements.data()) / size;
    text += fmt::format("  {{ at = {}, data = {} }},\n", at,
                        write_whole(type, part, fmt::format("{}.{}", stem.string(), at)));
  }
  return text + "] }";
}

}  // namespace lanediff
