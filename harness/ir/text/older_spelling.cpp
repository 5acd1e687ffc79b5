#include "ir/text/older_spelling.h"

#include <fmt/core.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Error.h>
#include <utility>

#include "ir/text/tokens.h"

namespace lanediff::ir {
namespace {

using llvm::APFloat;

const llvm::fltSemantics* semantics_of(std::string_view type) {
  return llvm::StringSwitch<const llvm::fltSemantics*>(type)
      .Case("half", &APFloat::IEEEhalf())
      .Case("bfloat", &APFloat::BFloat())
      .Case("float", &APFloat::IEEEsingle())
      .Case("double", &APFloat::IEEEdouble())
      .Default(nullptr);
}

// The number that `rest` starts with. Tokens end at its plus signs.
llvm::StringRef literal_at(llvm::StringRef rest) {
  const llvm::StringRef word = rest.take_while(
      [](char letter) { return llvm::isAlnum(letter) || llvm::StringRef("+-._").contains(letter); });
  return word.ends_with("nan") && rest.substr(word.size()).starts_with("(")
             ? rest.take_front(rest.find(')') + 1)
             : word;
}

// Nothing for what older releases read too.
std::optional<APFloat> newly_spelled_float(llvm::StringRef literal, const llvm::fltSemantics& type) {
  llvm::APInt bits;
  if (literal.starts_with("f0x")) {
    if (literal.drop_front(3).getAsInteger(16, bits)) return {};
    return APFloat(type, bits.zextOrTrunc(APFloat::getSizeInBits(type)));
  }
  const bool is_negative = literal.starts_with("-");
  llvm::StringRef magnitude = literal.ltrim("+-");
  if (magnitude.size() != literal.size()) {
    if (magnitude == "inf") return APFloat::getInf(type, is_negative);
    if (magnitude == "qnan") return APFloat::getQNaN(type, is_negative);
    const bool signals = magnitude.consume_front("snan(0x");
    if ((signals || magnitude.consume_front("nan(0x")) && !magnitude.drop_back().getAsInteger(16, bits))
      return signals ? APFloat::getSNaN(type, is_negative, &bits)
                     : APFloat::getQNaN(type, is_negative, &bits);
  }
  if (!magnitude.contains('.') || !llvm::isDigit(magnitude.front())) return {};
  APFloat value(type);
  APFloat wide(APFloat::IEEEdouble());
  for (APFloat* number : {&value, &wide}) {
    if (llvm::errorToBool(number->convertFromString(literal, APFloat::rmNearestTiesToEven).takeError()))
      return {};
  }
  if (!magnitude.starts_with("0x") && value.convertToDouble() == wide.convertToDouble()) return {};
  return value;
}

// A float is written as the double of its value, which keeps a NaN's bits at the top.
std::string hexadecimal(const APFloat& value) {
  const u64 bits = value.bitcastToAPInt().getZExtValue();
  if (&value.getSemantics() == &APFloat::IEEEhalf()) return fmt::format("0xH{:04X}", bits);
  if (&value.getSemantics() == &APFloat::BFloat()) return fmt::format("0xR{:04X}", bits);
  if (&value.getSemantics() == &APFloat::IEEEdouble()) return fmt::format("0x{:016X}", bits);
  return fmt::format("0x{:016X}", value.isNaN()
                                      ? bits >> 31 << 63 | u64{0x7ff} << 52 | (bits & low_bits(23)) << 29
                                      : std::bit_cast<u64>(value.convertToDouble()));
}

// From such as `ieee, float: preservesign|ieee`, where a bar parts the results' mode from the inputs'.
std::string denormal_attributes(std::string_view modes) {
  text::Words attributes;
  for (const std::string_view part : text::split(modes, ",")) {
    std::string mode = text::replaced(text::replaced(part, " ", ""), "float:", "");
    mode = text::replaced(text::replaced(mode, "preservesign", "preserve-sign"), "positivezero",
                          "positive-zero");
    attributes.push_back(fmt::format(
        R"("denormal-fp-math{}"="{}")", text::contains(part, "float:") ? "-f32" : "",
        text::contains(mode, "|") ? text::replaced(mode, "|", ",") : fmt::format("{0},{0}", mode)));
  }
  return text::joined(attributes, " ");
}

class Respeller {
 public:
  explicit Respeller(std::string_view ir) : ir_(ir), tokens_(tokenize(ir)), copied_(ir.data()) {}

  std::string run() && {
    for (const Token& token : tokens_) {
      if (token.text.data() >= copied_ && (token.kind == Token::Kind::Word || token.text == "+"))
        visit(token);
      const bool ends_line = &token == &tokens_.back() || (&token)[1].starts_line;
      if (ends_line && std::exchange(has_lost_nsz_, false))
        replace(std::string_view(std::max(copied_, token.text.data() + token.text.size()), 0), ", !nsz !{}");
    }
    return result_.append(copied_, ir_.end());
  }

 private:
  void replace(std::string_view old, std::string_view with) {
    result_.append(copied_, old.begin()).append(with);
    copied_ = old.end();
  }

  // The word with the brackets after it, if there are any.
  std::string_view with_arguments(const Token& word) const {
    const Token* end = tokens_.data() + tokens_.size();
    if (&word + 1 == end || (&word)[1].text != "(") return word.text;
    const Token* close =
        std::find_if(&word + 2, end, [&](const Token& one) { return one.depth == word.depth; });
    return close == end ? word.text : text_of({&word, close + 1});
  }

  void visit(const Token& token) {
    const std::string_view word = token.text;
    if (const llvm::fltSemantics* type = semantics_of(word)) {
      type_ = type;
    } else if (word == "denormal_fpenv") {
      const std::string_view whole = with_arguments(token);
      replace(whole, denormal_attributes(text::until(text::after(whole, "("), ")")));
    } else if (word == "splat" && with_arguments(token).ends_with(" null)")) {
      replace(with_arguments(token), "zeroinitializer");
    } else if (text::is_any(word, {"nooutline", "flatten", "noipa", "prefalign"}) ||
               (word == "memory" && text::contains(with_arguments(token), "target_mem:"))) {
      replace(with_arguments(token), "");
    } else if (text::is_any(word, {"sitofp", "uitofp"})) {
      for (const Token* flag = &token + 1; flag != tokens_.data() + tokens_.size(); ++flag) {
        if (text::is_any(flag->text, {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})) {
          replace(flag->text, "");
          has_lost_nsz_ |= text::is_any(flag->text, {"fast", "nsz"});
        } else if (flag->text != "nneg") {
          break;
        }
      }
    } else if (type_ != nullptr && !word.ends_with(':')) {
      const llvm::StringRef literal = literal_at(std::string_view(word.begin(), ir_.end()));
      const std::optional<APFloat> value = newly_spelled_float(literal, *type_);
      replace(literal, value ? hexadecimal(*value) : literal.str());
    }
  }

  std::string_view ir_;
  std::vector<Token> tokens_;
  const char* copied_;
  std::string result_;
  // The IR interpreter reads it from metadata instead.
  bool has_lost_nsz_ = false;
  // The last that was named, which is that of any float after it.
  const llvm::fltSemantics* type_ = nullptr;
};

}  // namespace

std::string in_older_spelling(std::string_view ir) { return Respeller(ir).run(); }

}  // namespace lanediff::ir
