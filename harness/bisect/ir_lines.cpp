#include "bisect/ir_lines.h"

#include <set>

namespace lanediff::ir {
namespace {

constexpr std::string_view kNameLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$-";

size_t end_of_string(std::string_view line, size_t quote) {
  return std::min(line.find('"', quote + 1), line.size() - 1) + 1;
}

// Calls `visit` with the position of each character outside strings and the depth of the brackets round it,
// until it returns false.
template <class Visit>
void scan(std::string_view line, Visit visit) {
  int depth = 0;
  for (size_t at = 0; at < line.size(); at = line[at] == '"' ? end_of_string(line, at) : at + 1) {
    const char letter = line[at];
    if (letter == '(' || letter == '[' || letter == '{' || letter == '<') ++depth;
    if (letter == ')' || letter == ']' || letter == '}' || letter == '>') --depth;
    if (!visit(at, depth)) return;
  }
}

// Also says whether a bracket is still open at its end.
std::string_view without_comment(std::string_view line, int& open_brackets) {
  size_t end = line.size();
  int last_depth = 0;
  scan(line, [&](size_t at, int depth) {
    if (line[at] == ';') end = at;
    last_depth = depth;
    return line[at] != ';';
  });
  open_brackets += last_depth;
  return text::trimmed(line.substr(0, end));
}

bool is_function_start(std::string_view line) { return line.starts_with("define "); }

}  // namespace

Lines parse(std::string_view ir) {
  Lines lines;
  bool goes_on = false;
  bool in_function = false;
  int open_brackets = 0;
  for (const std::string_view raw : text::lines(ir)) {
    // Releases before 9 write a numbered label as a comment.
    if (raw.starts_with("; <label>:")) {
      lines.push_back(std::string(text::until(raw.substr(10), ": ")) + ":");
      continue;
    }
    const std::string_view line = without_comment(raw, open_brackets);
    if (line.empty()) continue;
    if (goes_on) {
      lines.back().append(" ").append(line);
    } else {
      const bool is_instruction = in_function && line != "}" && !line.ends_with(':');
      lines.push_back((is_instruction ? "  " : "") + std::string(line));
    }
    if (is_function_start(lines.back())) in_function = lines.back().ends_with('{');
    if (lines.back() == "}") in_function = false;
    goes_on = open_brackets > (in_function ? 1 : 0) || (is_function_start(lines.back()) && !in_function);
  }
  return lines;
}

std::string print(const Lines& lines) {
  std::string ir;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i != 0 && (is_function_start(lines[i]) || lines[i - 1] == "}")) ir += '\n';
    ir.append(lines[i]) += '\n';
  }
  return ir;
}

std::vector<std::string_view> names_in(std::string_view line) {
  std::vector<std::string_view> names;
  for (size_t at = line.find_first_of("%@!#$\""); at != text::kNowhere;) {
    size_t end = 0;
    if (line[at] == '"') {
      end = end_of_string(line, at);
    } else {
      end = line.substr(at + 1).starts_with('"') ? end_of_string(line, at + 1)
                                                 : line.find_first_not_of(kNameLetters, at + 1);
      if (const std::string_view name = line.substr(at, end - at); name.size() > 1) names.push_back(name);
    }
    at = line.find_first_of("%@!#$\"", end);
  }
  return names;
}

std::string_view defined_name(std::string_view line) {
  line = text::trimmed(line);
  const std::vector<std::string_view> names = names_in(line);
  if (names.empty()) return {};
  if (is_function_start(line) || line.starts_with("declare ")) {
    const auto global = std::ranges::find(names, '@', [](std::string_view name) { return name.front(); });
    return global == names.end() ? "" : *global;
  }
  const bool is_assigned =
      line.starts_with(names.front()) && text::trimmed(line.substr(names.front().size())).starts_with('=');
  return is_assigned || line.starts_with("attributes ") ? names.front() : "";
}

std::string renamed(std::string_view line, const Renaming& renaming) {
  std::string result;
  size_t copied = 0;
  for (const std::string_view name : names_in(line)) {
    const auto found = renaming.find(name);
    if (found == renaming.end()) continue;
    const size_t at = name.data() - line.data();
    result.append(line.substr(copied, at - copied)).append(found->second);
    copied = at + name.size();
  }
  return result.append(line.substr(copied));
}

std::vector<std::string_view> split_at_commas(std::string_view list) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  size_t end = list.size();
  scan(list, [&](size_t at, int depth) {
    if (depth < 0) end = at;
    if (list[at] == ',' && depth == 0) {
      pieces.push_back(text::trimmed(list.substr(start, at - start)));
      start = at + 1;
    }
    return depth >= 0;
  });
  if (const std::string_view last = text::trimmed(list.substr(start, end - start)); !last.empty())
    pieces.push_back(last);
  return pieces;
}

std::string global_name(std::string_view symbol) {
  const std::string quote = symbol.find_first_not_of(kNameLetters) == text::kNowhere ? "" : "\"";
  return "@" + quote + std::string(symbol) + quote;
}

Lines reachable_from(const Lines& lines, const text::Words& symbols) {
  // Each line belongs to the entity that it is part of. What has no name, and named metadata, always stays.
  std::vector<std::string_view> owners;
  std::multimap<std::string_view, size_t> parts;
  bool in_function = false;
  for (const std::string& line : lines) {
    std::string_view owner = in_function ? owners.back() : defined_name(line);
    if (owner.starts_with('!') && !text::leading_number(owner.substr(1))) owner = {};
    in_function = is_function_start(line) || (in_function && line != "}");
    parts.emplace(owner, owners.size());
    owners.push_back(owner);
  }

  std::set<std::string, std::less<>> reached;
  text::Words pending{""};
  for (const std::string& symbol : symbols) pending.push_back(global_name(symbol));
  while (!pending.empty()) {
    const auto [place, is_new] = reached.insert(std::move(pending.back()));
    pending.pop_back();
    if (!is_new) continue;
    for (auto [part, end] = parts.equal_range(*place); part != end; ++part) {
      const std::string& line = lines[part->second];
      for (const std::string_view name : names_in(line)) {
        if (parts.contains(name)) pending.emplace_back(name);
      }
      // A comdat with no name has its owner's.
      if (!place->empty() && text::contains(line, " comdat")) pending.push_back("$" + place->substr(1));
    }
  }
  Lines kept;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (reached.contains(owners[i])) kept.push_back(lines[i]);
  }
  return kept;
}

}  // namespace lanediff::ir
