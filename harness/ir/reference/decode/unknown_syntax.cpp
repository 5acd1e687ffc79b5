#include "reference/decode/unknown_syntax.h"

#include <llvm/AsmParser/LLLexer.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/SourceMgr.h>

#include "ir/text/tokens.h"

namespace lanediff::reference {
namespace {

using ir::Token;
using ir::Tokens;

llvm::lltok::Kind kind_of_word(std::string_view word) {
  const std::string terminated(word);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(terminated), {});
  llvm::SMDiagnostic error;
  llvm::LLVMContext context;
  return llvm::LLLexer(terminated, sources, error, context).Lex();
}

bool touches(const Token& one, const Token& next) { return one.text.end() == next.text.begin(); }

// The token with the brackets that follow it at once, as an attribute's arguments do.
Tokens with_arguments(Tokens all, size_t index) {
  size_t end = index + 1;
  if (end < all.size() && all[end].text == "(" && touches(all[index], all[end])) {
    for (++end; end < all.size() &&
                all[end - 1].depth + (all[end - 1].kind == Token::Kind::Open) > all[index].depth;)
      ++end;
  }
  return all.subspan(index, end - index);
}

// The attribute that has this token among its arguments, or else the token itself.
size_t outermost_word(Tokens all, size_t index) {
  for (size_t at = index; at > 1 && !all[at].starts_line; --at) {
    const Token& bracket = all[at - 1];
    if (bracket.depth >= all[index].depth || bracket.kind != Token::Kind::Open) continue;
    const bool is_attribute =
        bracket.text == "(" && all[at - 2].kind == Token::Kind::Word && touches(all[at - 2], bracket);
    return is_attribute ? at - 2 : index;
  }
  return index;
}

// An instruction's opcode, or the first word of another line.
size_t head_of(Tokens all, size_t index) {
  while (index > 0 && !all[index].starts_line) --index;
  return index + 2 < all.size() && all[index].text.starts_with('%') && all[index + 1].text == "=" ? index + 2
                                                                                                  : index;
}

// Leaving out one of these would give the IR another meaning, where any other only drops a promise or a hint.
bool may_change_meaning(std::string_view word) {
  return text::contains_any(word, {"fpenv", "denorm", "round", "scope", "addrspace", "byval", "byref"}) ||
         text::is_any(word, {"volatile", "atomic", "weak", "swap"});
}

bool is_debug_name(std::string_view name) { return text::starts_with_any(name, {"!DI", "#dbg_"}); }

}  // namespace

// A group of attributes may not be empty, so each gets one that stays.
UnknownSyntax::UnknownSyntax(std::string_view ir) {
  const std::vector<Token> all = ir::tokenize(ir);
  auto copied = ir.begin();
  for (size_t i = 3; i < all.size(); ++i) {
    if (all[i - 3].text != "attributes" || all[i].text != "{") continue;
    ir_.append(copied, all[i].text.end()).append(R"( "lanediff")");
    copied = all[i].text.end();
  }
  ir_.append(copied, ir.end());
}

void UnknownSyntax::blank(std::string_view part) {
  const auto first = ir_.begin() + (part.data() - ir_.data());
  std::replace_if(first, first + std::ssize(part), [](char letter) { return letter != '\n'; }, ' ');
}

bool UnknownSyntax::strip_debug_information() {
  const std::vector<Token> all = ir::tokenize(ir_);
  bool has_any = false;
  for (size_t i = 1; i + 1 < all.size(); ++i) {
    if (all[i].text == "!dbg") {
      blank(ir::text_of(
          Tokens(all).subspan(all[i - 1].text == "," ? i - 1 : i, all[i - 1].text == "," ? 3 : 2)));
    } else if (is_debug_name(all[i].text)) {
      const Tokens node = with_arguments(all, i);
      const bool is_record = all[i].text.starts_with('#');
      blank(ir::text_of(node));
      if (!is_record) ir_.replace(all[i].text.data() - ir_.data(), 3, "!{}");
      i += node.size() - 1;
      has_any = true;
    }
  }
  return has_any;
}

bool UnknownSyntax::leave_out_at(size_t offset) {
  // The tokens are of a copy, since blanking changes the text.
  const std::string text = ir_;
  const std::vector<Token> all = ir::tokenize(text);
  const auto stop =
      std::ranges::find_if(all, [&](const Token& one) { return one.text.end() > &text[offset]; });
  if (stop == all.end()) return false;
  const size_t head = head_of(all, stop - all.begin());
  if (std::any_of(&all[head], &*stop + 1, [](const Token& one) { return is_debug_name(one.text); }))
    return strip_debug_information();

  const size_t index = outermost_word(all, stop - all.begin());
  const std::string_view word = all[index].text;
  if (all[index].kind != Token::Kind::Word || index == head || std::isalpha(word.front()) == 0 ||
      word.ends_with(':') || may_change_meaning(word))
    return false;
  // A word that LLVM knows is at fault only with these arguments, or in this instruction.
  const llvm::lltok::Kind kind = kind_of_word(word);
  if (kind == llvm::lltok::Type) return false;
  const std::string_view whole = ir::text_of(with_arguments(all, index));
  for (size_t i = 0; i < all.size(); ++i) {
    if (all[i].text != word || i == head_of(all, i)) continue;
    const std::string_view other = ir::text_of(with_arguments(all, i));
    if (kind == llvm::lltok::Error ||
        (other == whole && (whole != word || all[head_of(all, i)].text == all[head].text)))
      blank(std::string_view(ir_).substr(other.data() - text.data(), other.size()));
  }
  left_out_.emplace(kind == llvm::lltok::Error ? word : whole);
  return true;
}

}  // namespace lanediff::reference
