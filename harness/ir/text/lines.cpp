#include "ir/text/lines.h"

#include <set>

namespace lanediff::ir {
namespace {

// Also counts the brackets that it leaves open.
std::string_view without_comment(std::string_view line, int& open_brackets) {
  const std::vector<Token> tokens = tokenize(line);
  if (!tokens.empty())
    open_brackets += tokens.back().depth + (tokens.back().kind == Token::Kind::Open ? 1 : 0);
  return text_of(tokens);
}

bool is_function_start(std::string_view line) { return line.starts_with("define "); }

// For each line, the function, global, attribute group or metadata node that it is part of. What has no name,
// and named metadata, belongs to "".
std::vector<std::string_view> owners_of(const Lines& lines) {
  std::vector<std::string_view> owners;
  bool in_function = false;
  for (const std::string& line : lines) {
    std::string_view owner = in_function ? owners.back() : defined_name(line);
    if (owner.starts_with('!') && !text::leading_number(owner.substr(1))) owner = {};
    in_function = is_function_start(line) ? !line.ends_with('}') : in_function && line != "}";
    owners.push_back(owner);
  }
  return owners;
}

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
    goes_on = open_brackets > (in_function ? 1 : 0) ||
              (is_function_start(lines.back()) && !in_function && !lines.back().ends_with('}'));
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
  for (const Token& token : tokenize(line)) {
    if (token.kind == Token::Kind::Name) names.push_back(token.text);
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
  const std::vector<Token> tokens = tokenize(list);
  for (const Tokens piece : split_at_commas(tokens)) pieces.push_back(text_of(piece));
  return pieces;
}

Lines reachable_from(const Lines& lines, const text::Words& symbols) {
  const std::vector<std::string_view> owners = owners_of(lines);
  std::multimap<std::string_view, size_t> parts;
  for (size_t i = 0; i < lines.size(); ++i) parts.emplace(owners[i], i);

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
