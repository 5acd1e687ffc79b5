#include "ir/text/attributes.h"
#include <fmt/core.h>

namespace lanediff::ir {
namespace {

std::string_view unquoted(const Token& string) { return text::until(string.text.substr(1), "\""); }

}  // namespace

std::string_view attribute_in(std::string_view line, std::string_view key) {
  if (!text::contains(line, key)) return {};
  const std::vector<Token> tokens = tokenize(line);
  for (size_t i = 0; i + 2 < tokens.size(); ++i) {
    if (tokens[i].kind == Token::Kind::String && unquoted(tokens[i]) == key && tokens[i + 1].text == "=")
      return unquoted(tokens[i + 2]);
  }
  return {};
}

std::string with_attribute(std::string_view line, std::string_view key, std::string_view value) {
  const std::string_view old = attribute_in(line, key);
  std::string changed(line);
  return old.data() == nullptr ? changed : changed.replace(old.data() - line.data(), old.size(), value);
}

std::string_view stated_triple(std::string_view ir) {
  for (const std::string_view line : text::lines(ir)) {
    if (text::trimmed(line).starts_with("target triple")) return unquoted(tokenize(line).back());
  }
  return {};
}

std::string processor_in_triple(std::string_view triple) {
  const std::string_view version =
      triple.starts_with("amdgpu") ? text::until(text::after(triple, "amdgpu"), "-") : "";
  if (!text::leading_number(version)) return {};
  return text::after(version, ".").size() == 2
             ? "gfx" + text::replaced(version, ".", "")
             : fmt::format("gfx{}-generic", text::replaced(version, ".", "-"));
}

std::optional<int> module_flag(std::string_view ir, std::string_view name) {
  return text::leading_number(text::after(ir, fmt::format(R"(!"{}", i32 )", name)));
}

std::string with_module_flag(std::string ir, std::string_view name, std::optional<int> value) {
  if (module_flag(ir, name) == value) return ir;
  ir = text::replaced(ir, fmt::format(R"(!"{}")", name), fmt::format(R"(!"replaced.{}")", name));
  if (!value) return ir;
  int number = 0;
  for (const Token& token : tokenize(ir)) {
    if (token.text.starts_with('!'))
      number = std::max(number, text::leading_number(token.text.substr(1)).value_or(0) + 1);
  }
  // A second list of that name adds to the first.
  return fmt::format("{0}\n!llvm.module.flags = !{{!{1}}}\n!{1} = !{{i32 1, !\"{2}\", i32 {3}}}\n", ir,
                     number, name, *value);
}

std::optional<int> stated_code_object_version(std::string_view ir) {
  const std::optional<int> hundreds = text::leading_number(text::after(ir, R"(_code_object_version", i32 )"));
  return hundreds ? std::optional(*hundreds / 100) : std::nullopt;
}

}  // namespace lanediff::ir
