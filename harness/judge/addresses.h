#pragma once

// Each build lays out its functions, variables, LDS and stack in its own way, so a word that holds an address
// is compared by its symbol.

#include <functional>

#include "emulator/program.h"
#include "judge/elements.h"
#include "reference/reference.h"

namespace lanediff {

// Knows the addresses of one build, or of the reference.
struct AddressBook {
  // A symbol and an offset into it. The symbol is empty for an address that has none.
  using Place = std::pair<std::string, u64>;

  static AddressBook of(const Program& program);
  static AddressBook of(const ReferenceModule& module);

  // Nothing for a word that is no such address.
  std::function<std::optional<Place>(u64)> place_of;
};

// The elements that are part of an address in the emulator's image of the code.
Difference image_addresses(const Buffer& buffer, const Bytes& content);

// Elements, among those that differ, that are part of an address in both contents.
struct SortedAddresses {
  Difference same;
  Difference other;
  Difference unnamed;
};

SortedAddresses sort_addresses(const Buffer& buffer, const Difference& difference, const Bytes& first,
                               const AddressBook& first_book, const Bytes& second,
                               const AddressBook& second_book);

}  // namespace lanediff
