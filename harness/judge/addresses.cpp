#include "judge/addresses.h"

#include <algorithm>

#include "code_object/source_name.h"

namespace lanediff {
namespace {

using Place = AddressBook::Place;

// A compiler numbers its own symbols as it likes, and releases mangle some templates differently.
Place comparable(const std::string& symbol, u64 offset) {
  if (symbol.find('.') != std::string::npos || symbol.starts_with("__")) return {};
  return {source_name(symbol), offset};
}

}  // namespace

AddressBook AddressBook::of(const Program& program) {
  return {[&program](u64 address) -> std::optional<Place> {
    if (!is_build_dependent_address(address)) return std::nullopt;
    const u64 offset = address - program.base();
    if (const Symbol* function = program.function_at(address))
      return function->address == offset ? comparable(function->name, 0) : Place{};
    const std::vector<Symbol>& variables = program.code().variables();
    const auto after = std::ranges::upper_bound(variables, offset, {}, &Symbol::address);
    if (after == variables.begin()) return Place{};
    const Symbol& variable = *std::prev(after);
    return offset - variable.address < variable.size ? comparable(variable.name, offset - variable.address)
                                                     : Place{};
  }};
}

AddressBook AddressBook::of(const ReferenceModule& module) {
  return {[&module](u64 address) -> std::optional<Place> {
    const std::optional<Place> place = module.symbol_at(address);
    return place ? std::optional(comparable(place->first, place->second)) : std::nullopt;
  }};
}

Difference image_addresses(const Buffer& buffer, const Bytes& content) {
  const unsigned size = size_of(buffer.type);
  Difference elements;
  for (u64 word = 0; word + sizeof(u64) <= content.size(); word += sizeof(u64)) {
    if (load<u64>(&content[word]) >> 32 != kImageBase >> 32) continue;
    elements.flags.resize(content.size() / size);
    elements.add(word / size);
  }
  return elements;
}

SortedAddresses sort_addresses(const Buffer& buffer, const Difference& difference, const Bytes& first,
                               const AddressBook& first_book, const Bytes& second,
                               const AddressBook& second_book) {
  const Difference none{.flags = std::vector<bool>(difference.flags.size())};
  SortedAddresses sorted{none, none, none};
  for (u64 element = difference.first; element < difference.flags.size(); ++element) {
    const u64 word = element * size_of(buffer.type) / sizeof(u64) * sizeof(u64);
    if (!difference.has(element) || word + sizeof(u64) > first.size()) continue;
    const std::optional<Place> one = first_book.place_of(load<u64>(&first[word]));
    const std::optional<Place> other = one ? second_book.place_of(load<u64>(&second[word])) : std::nullopt;
    if (!other) continue;
    // The end of one variable may be the start of the next, in one layout alone.
    const bool may_be_an_end = one->first != other->first && (one->second == 0) != (other->second == 0);
    const bool is_named = !one->first.empty() && !other->first.empty() && !may_be_an_end;
    (!is_named ? sorted.unnamed : *one == *other ? sorted.same : sorted.other).add(element);
  }
  return sorted;
}

}  // namespace lanediff
