#include "ir/text/line_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "ir/text/tokens.h"

namespace lanediff::ir {
namespace {

// Past the numbers of any module's own metadata.
constexpr unsigned kFile = 1'000'000'000;
constexpr unsigned kUnit = kFile + 1;
constexpr unsigned kVersion = kFile + 2;

std::string escaped(std::string_view name) {
  std::string text;
  for (const unsigned char letter : name) text += fmt::format("\\{:02X}", letter);
  return text;
}

class Annotator {
 public:
  explicit Annotator(std::string_view ir) : ir_(ir), tokens_(tokenize(ir)) {}

  std::string run(const fs::path& file) && {
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at].depth == 0 && tokens_[at].text == "define") at = annotate_function(at);
    }
    copy_up_to(ir_.end());
    text_ += fmt::format(R"(
!llvm.dbg.cu = !{{!{1}}}
!llvm.module.flags = !{{!{2}}}
!{0} = !DIFile(filename: "{3}", directory: "")
!{1} = distinct !DICompileUnit(language: DW_LANG_C99, file: !{0}, emissionKind: LineTablesOnly)
!{2} = !{{i32 2, !"Debug Info Version", i32 3}}
)",
                         kFile, kUnit, kVersion, escaped(fs::absolute(file).string()));
    for (unsigned scope = kVersion + 1; scope <= scope_; ++scope) {
      text_ += fmt::format(
          "!{} = distinct !DISubprogram(name: \"f\", file: !{}, unit: !{}, isDefinition: true, "
          "type: !DISubroutineType(types: !{{}}))\n",
          scope, kFile, kUnit);
    }
    return std::move(text_);
  }

 private:
  void copy_up_to(std::string_view::iterator end) {
    const std::string_view piece(ir_.begin() + copied_, end);
    text_ += piece;
    line_ += std::ranges::count(piece, '\n');
    copied_ += piece.size();
  }

  // Returns the place of the function's last token.
  size_t annotate_function(size_t at) {
    // A struct that it returns has braces too.
    const auto skip_to = [&](auto is_wanted) {
      while (at < tokens_.size() && !(tokens_[at].depth == 0 && is_wanted(tokens_[at].text))) ++at;
    };
    skip_to([](std::string_view token) { return token.starts_with('@'); });
    skip_to([](std::string_view token) { return token == "{"; });
    if (at == tokens_.size()) return at;
    copy_up_to(tokens_[at].text.begin());
    text_ += fmt::format("!dbg !{} ", ++scope_);
    for (++at; at < tokens_.size() && tokens_[at].depth > 0;) {
      copy_up_to(tokens_[at].text.begin());
      const size_t line = line_;
      const auto goes_on = [](const Token& token) {
        return token.depth > 1 ||
               (token.depth == 1 && (!token.starts_line || token.kind == Token::Kind::Close));
      };
      for (++at; at < tokens_.size() && goes_on(tokens_[at]);) ++at;
      const std::string_view last = tokens_[at - 1].text;
      copy_up_to(last.end());
      if (!last.ends_with(':'))
        text_ += fmt::format(", !dbg !DILocation(line: {}, scope: !{})", line, scope_);
    }
    return at;
  }

  std::string_view ir_;
  std::vector<Token> tokens_;
  std::string text_;
  size_t copied_ = 0;
  size_t line_ = 1;
  unsigned scope_ = kVersion;
};

}  // namespace

std::string with_line_table(std::string_view ir, const fs::path& file) { return Annotator(ir).run(file); }

}  // namespace lanediff::ir
