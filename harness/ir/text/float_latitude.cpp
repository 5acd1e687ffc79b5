#include "ir/text/float_latitude.h"

namespace lanediff::ir {
namespace {

using enum FloatLatitude;
using text::is_any;

std::string_view intrinsic_of(std::string_view name) {
  if (!name.starts_with("@llvm.")) return {};
  return text::until(text::after(name, name.starts_with("@llvm.amdgcn.") ? "amdgcn." : "llvm."), ".");
}

// Of the first token.
FloatLatitude latitude_of(Tokens tokens) {
  const std::string_view word = tokens.front().text;
  const Tokens next = tokens.subspan(1, std::min<size_t>(tokens.size() - 1, 5));
  const std::string_view intrinsic = intrinsic_of(word);
  const bool is_set = (word.ends_with("-fp-math\"") || word == R"("less-precise-fpmad")") &&
                      next.size() > 1 && next[1].text == R"("true")";
  // Releases expand a division of halves in different ways, none of them exact.
  const bool divides_halves = word == "fdiv" && std::ranges::count(next, "half", &Token::text) != 0;
  if (is_set || divides_halves ||
      is_any(word, {"fast", "reassoc", "arcp", "afn", "nnan", "ninf", "nsz", "frem", "!fpmath"}) ||
      is_any(intrinsic, {"sqrt", "rcp",   "rsq",  "fdiv",  "sin",   "cos",  "tan",  "sincos",
                         "asin", "acos",  "atan", "atan2", "sinh",  "cosh", "tanh", "exp",
                         "exp2", "exp10", "log",  "log2",  "log10", "pow",  "powi"}))
    return Approximates;
  // Hardware cuts the terms of these sums.
  const bool is_aligned = is_any(intrinsic, {"fdot2", "dot4", "wmma", "swmmac", "mfma", "smfmac"}) &&
                          !text::after(word, intrinsic).starts_with(".i32.");
  return word == "contract" || intrinsic == "fmuladd" || is_aligned ? Contracts : Exact;
}

// Quotes are optional.
std::string key_of(std::string_view name) { return text::replaced(name, "\"", ""); }

}  // namespace

FloatLatitudes::FloatLatitudes(std::string_view ir) {
  const std::vector<Token> tokens = tokenize(ir);
  std::multimap<std::string, std::string> users;
  std::vector<std::pair<std::string, FloatLatitude>> pending;
  // The function, variable or attribute group that is being read. Its name is the first in it.
  std::optional<std::string> owner = "";
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    if (tokens[i].starts_line && tokens[i].depth == 0) {
      if (is_any(word, {"define", "declare", "attributes"}) || word.starts_with('@')) owner.reset();
      if (word.starts_with('!')) owner = "";
    }
    if (tokens[i].kind == Token::Kind::Name && text::starts_with_any(word, {"@", "#"})) {
      if (owner) users.emplace(key_of(word), *owner);
      if (!owner) by_name_.emplace(*(owner = key_of(word)), Exact);
    }
    if (const FloatLatitude latitude = latitude_of(Tokens(tokens).subspan(i)); latitude != Exact)
      pending.emplace_back(owner.value_or(""), latitude);
  }
  while (!pending.empty()) {
    const auto [name, latitude] = std::move(pending.back());
    pending.pop_back();
    of_module_ = std::max(of_module_, latitude);
    if (by_name_[name] >= latitude) continue;
    by_name_[name] = latitude;
    for (auto [user, end] = users.equal_range(name); user != end; ++user)
      pending.emplace_back(user->second, latitude);
  }
}

FloatLatitude FloatLatitudes::of(std::string_view symbol) const {
  const auto found = by_name_.find("@" + std::string(symbol));
  return found == by_name_.end() ? of_module_ : found->second;
}

}  // namespace lanediff::ir
