#include "infer/definition_text.h"

#include "toolchain/ir_text.h"

namespace lanediff {
namespace {

using text::is_any;
using Pieces = std::vector<std::string_view>;

// Splits at `separators` outside brackets, and stops at a bracket that closes what was not opened.
Pieces split_outside_brackets(std::string_view code, std::string_view separators) {
  Pieces pieces;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at <= code.size() && depth >= 0; ++at) {
    const char letter = at < code.size() ? code[at] : ')';
    depth += text::contains("([{<", {&letter, 1}) ? 1 : text::contains(")]}>", {&letter, 1}) ? -1 : 0;
    if (depth > 0 || (depth == 0 && !text::contains(separators, {&letter, 1}))) continue;
    if (const std::string_view piece = text::trimmed(code.substr(start, at - start)); !piece.empty())
      pieces.push_back(piece);
    start = at + 1;
  }
  return pieces;
}

bool starts_type(std::string_view word) {
  const std::string_view name = text::until(word, "*(");
  return text::contains("<[{%", word.substr(0, 1)) ||
         (name.starts_with('i') && text::leading_number(name.substr(1))) ||
         is_any(name, {"void", "half", "bfloat", "float", "double", "fp128", "ptr"});
}

bool continues_type(std::string_view word) { return text::starts_with_any(word, {"addrspace", "*", "("}); }

class HeadReader {
 public:
  explicit HeadReader(std::string_view ir) : ir_(ir), code_(without_comments_and_strings(ir)) {}

  std::vector<DefinitionText> all() const {
    std::vector<DefinitionText> definitions;
    for (const std::string_view line : text::lines(code_)) {
      const std::string_view start = text::trimmed(line);
      if (!text::starts_with_any(start, {"define ", "define\t"})) continue;
      if (auto definition = read(std::string_view(code_).substr(offset_of(start))))
        definitions.push_back(*definition);
    }
    return definitions;
  }

 private:
  size_t offset_of(std::string_view part) const { return part.data() - code_.data(); }

  // With the strings that `code_` has blanked.
  std::string original(std::string_view first, std::string_view last) const {
    return std::string(ir_.substr(offset_of(first), offset_of(last) + last.size() - offset_of(first)));
  }

  std::optional<DefinitionText> read(std::string_view head) const {
    const size_t name = head.find('@');
    const size_t open = head.find('(', name);
    if (open == text::kNowhere) return {};
    const std::string_view symbol = text::trimmed(head.substr(name, open - name));
    DefinitionText definition{.name = original(symbol, symbol)};
    const Pieces words = split_outside_brackets(head.substr(0, name), " \t\n");
    const auto type = std::ranges::find_if(words, starts_type);
    if (type == words.end()) return {};
    definition.result.type = original(*type, words.back());
    for (auto word = words.begin(); word != type; ++word) {
      if (is_any(*word, {"zeroext", "signext", "inreg"})) definition.result.attributes.append(*word) += ' ';
      if (is_any(*word, {"internal", "private", "linkonce", "linkonce_odr"}))
        definition.linkage = {std::string(*word), offset_of(*word)};
      if (word->ends_with("cc") || text::starts_with_any(*word, {"amdgpu_", "spir_", "cc"}))
        definition.convention = {original(*word, *word == "cc" ? *std::next(word) : *word), offset_of(*word)};
    }
    for (const std::string_view parameter : split_outside_brackets(head.substr(open + 1), ",")) {
      definition.is_variadic = parameter == "...";
      if (!definition.is_variadic) definition.parameters.push_back(read_parameter(parameter));
    }
    return definition;
  }

  DefinitionText::Parameter read_parameter(std::string_view code) const {
    Pieces words = split_outside_brackets(code, " \t\n");
    if (words.empty()) return {};
    if (words.size() > 1 && words.back().ends_with('"') && !words.back().starts_with('%')) words.pop_back();
    if (words.size() > 1 && words.back().starts_with('%')) words.pop_back();
    const auto attributes = std::find_if_not(words.begin() + 1, words.end(), continues_type);
    return {original(words.front(), *std::prev(attributes)),
            attributes == words.end() ? "" : original(*attributes, words.back())};
  }

  std::string_view ir_;
  std::string code_;
};

}  // namespace

std::vector<DefinitionText> read_definitions(std::string_view ir) { return HeadReader(ir).all(); }

}  // namespace lanediff
