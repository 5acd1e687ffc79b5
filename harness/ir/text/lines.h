#pragma once

#include <map>
#include <utility>

#include "ir/text/tokens.h"

// IR as lines of text, so that an older or newer release's syntax survives editing.
namespace lanediff::ir {

// One for each instruction, label, brace and top-level entity, without comments.
using Lines = text::Words;

Lines parse(std::string_view ir);
std::string print(const Lines& lines);

// Such as %x, @f, !3 and #0, with their sigils, in order.
std::vector<std::string_view> names_in(std::string_view line);
// What the line defines: a value, a global, a function, an attribute group or a metadata node. Else empty.
std::string_view defined_name(std::string_view line);
using Renaming = std::map<std::string, std::string, std::less<>>;
std::string renamed(std::string_view line, const Renaming& renaming);
// The pieces between commas that lie outside all brackets and strings.
std::vector<std::string_view> split_at_commas(std::string_view list);

// Without the functions, globals, attributes and metadata that those symbols do not lead to.
Lines reachable_from(const Lines& lines, const text::Words& symbols);

}  // namespace lanediff::ir
