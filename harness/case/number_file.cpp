#include "case/number_file.h"

#include <algorithm>

#include "case/launch.h"
#include "case/number.h"
#include "case/text.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// Brackets come with lists pasted from Python or C, and quotes with spreadsheets.
constexpr std::string_view kSeparators = " \t,;[]{}\"";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

std::vector<std::string_view> fields_of(std::string_view row, std::string_view separators = kSeparators) {
  std::vector<std::string_view> fields;
  for (size_t start = row.find_first_not_of(separators); start != kNowhere;) {
    const size_t end = row.find_first_of(separators, start);
    fields.push_back(row.substr(start, end - start));
    start = row.find_first_not_of(separators, end);
  }
  return fields;
}

// Mostly words. A row with a mistyped or missing first number must not pass for one, and vanish.
bool is_title(const std::vector<std::string_view>& fields) {
  constexpr std::string_view kNoValue[] = {"na", "n/a", "null", "none", "true", "false"};
  const std::string first = lower_case(fields[0]);
  if (is_number(first) || first.find_first_of("0123456789+-.") == 0) return false;
  if (std::ranges::count(kNoValue, first) != 0) return false;
  return 2 * static_cast<size_t>(std::ranges::count_if(fields, is_number)) <= fields.size();
}

// Like 1,5 or 1.234,5e3.
bool may_have_decimal_comma(std::string_view cell) {
  const std::vector<std::string_view> parts = fields_of(cell, ",");
  if (parts.size() != 2) return false;
  const std::vector<std::string_view> groups = fields_of(trimmed(parts[0], "+-"), ".");
  const auto is_group = [](std::string_view group) { return group.size() == 3; };
  return !groups.empty() && std::ranges::all_of(groups, all_digits) &&
         std::all_of(groups.begin() + 1, groups.end(), is_group) &&
         all_digits(parts[1].substr(0, parts[1].find_first_of("eE")));
}

// Like 1,234,567 or 1,234.5.
bool may_have_thousands_commas(std::string_view cell) {
  const size_t point = cell.find('.');
  if (point != kNowhere && !all_digits(cell.substr(point + 1))) return false;
  const std::vector<std::string_view> groups = fields_of(trimmed(cell.substr(0, point), "+-"), ",");
  const auto is_group = [](std::string_view group) { return group.size() == 3; };
  return groups.size() > 1 && groups[0].size() <= 3 && std::ranges::all_of(groups, all_digits) &&
         std::all_of(groups.begin() + 1, groups.end(), is_group);
}

// Commas usually part numbers. This watches for a file in which every one of them could lie inside a number.
class CommaDoubt {
 public:
  explicit CommaDoubt(ScalarType type) : type_(type) {}

  void see(std::string_view row, size_t line) {
    ++rows_;
    if (cleared_ || row.find(',') == kNowhere) return;
    for (const std::string_view piece : fields_of(row, " \t;[]{}\"")) {
      if (piece.find(',') == kNowhere) continue;
      const std::string_view cell = trimmed(piece, ",");
      // What stands between two quoted cells.
      if (cell.empty() && row.find('"') != kNowhere) continue;
      const bool is_alone = cell.size() == trimmed(row).size();
      // Two plain columns of integers are common; integers written with decimal commas are not.
      const bool is_decimal = may_have_decimal_comma(cell) && (is_float(type_) || !is_alone);
      if (cell.size() != piece.size() || !(is_decimal || may_have_thousands_commas(cell))) {
        cleared_ = row.find('"') == kNowhere;
        continue;
      }
      if (example_.empty()) std::tie(example_, line_) = std::pair(cell, line);
      is_one_list_ = is_alone && !is_decimal;
    }
  }

  void settle(const fs::path& file) const {
    if (cleared_ || example_.empty() || (rows_ == 1 && is_one_list_)) return;
    throw InputError(
        "{}:{}: {} could be one number or several; write a number with a decimal point and no thousands "
        "separator, or put a space after each comma between numbers",
        file.string(), line_, shown(example_));
  }

 private:
  ScalarType type_;
  size_t rows_ = 0;
  bool cleared_ = false;
  bool is_one_list_ = false;
  std::string_view example_;
  size_t line_ = 0;
};

// Skipping an empty cell would move every later element.
void refuse_empty_cells(const std::vector<std::string_view>& fields) {
  for (size_t i = 1; i < fields.size(); ++i) {
    const std::string_view gap(fields[i - 1].data() + fields[i - 1].size(), fields[i].data());
    if (std::ranges::count(gap, ',') + std::ranges::count(gap, ';') > 1) {
      throw InputError("a number is missing after {}", shown(fields[i - 1]));
    }
  }
}

}  // namespace

Bytes read_number_file(const fs::path& file, ScalarType type, std::optional<u64> count) {
  check_file_size(file, kMaxNumberFileBytes, "save large data as .npy");
  const std::string text = read_text_file(file);
  if (text.find('\0') != kNowhere) {
    throw InputError("{}: is not UTF-8 text; save the numbers as plain text, or as a file named .npy",
                     file.string());
  }
  Bytes elements;
  CommaDoubt commas(type);
  std::string_view rest = text;
  for (size_t line = 1; !rest.empty(); ++line) {
    std::string_view row = take_line(rest);
    row = trimmed(row.substr(0, std::min(row.find('#'), row.find("//"))), " \t,;");
    const std::vector<std::string_view> fields = fields_of(row);
    if (fields.empty() || (elements.empty() && is_title(fields))) continue;
    commas.see(row, line);
    try {
      refuse_empty_cells(fields);
      if (elements.size() + fields.size() * size_of(type) > kMaxBufferBytes) {
        throw InputError("the numbers pass a buffer's limit of {} MiB", kMaxBufferBytes >> 20);
      }
      for (const std::string_view field : fields)
        append_element(elements, parse_number(type, field), size_of(type));
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", file.string(), line, error.what());
    }
  }
  if (elements.empty()) throw InputError("{}: holds no numbers", file.string());
  if (count != elements.size() / size_of(type)) commas.settle(file);
  return elements;
}

}  // namespace lanediff
