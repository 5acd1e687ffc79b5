#pragma once

#include <map>
#include <memory>

#include "solve/formula.h"

namespace lanediff::solve {

// Bytes of a launch that can be chosen.
struct Place {
  // Without one, `offset` is an address.
  std::optional<u32> argument;
  u64 offset = 0;
  u8 bytes = 0;

  auto operator<=>(const Place&) const = default;
};

// Other values for some of them.
using Patches = std::map<Place, u64>;

// An operation at which some inputs are more telling than others.
struct Spot {
  enum class Role : u8 {
    // It goes to `block` if `a` is `b`, and did not.
    Branch,
    Comparison,
    Sum,
    Difference,
    Product,
    Quotient,
    // `b` is the distance.
    Shift,
    // These have no `b`. The first three are of integers.
    BitCount,
    Extension,
    // `detail` is the result's mantissa bits.
    ToFloat,
    Narrowing,
    ToWholeNumber,
    Classification,
  };

  Role role = Role::Branch;
  // The same wherever that operation runs.
  u64 key = 0;
  TermId a = 0;
  TermId b = 0;
  bool is_signed = false;
  u32 detail = 0;
  u32 block = 0;
  // It goes before the others.
  bool is_urgent = false;
  // How many of the path's conditions come before it.
  size_t conditions = 0;
};

// One work-item's way through one launch.
struct Trace {
  // Longer ones cost more than they show.
  static constexpr TermId kMostTerms = 20'000;

  // The variable that those bytes are. `like` gives its type and value.
  TermId variable(const Place& place, Term like);
  // Only an operation's first few runs are kept.
  void add(Spot spot);
  bool is_full() const { return formula.size() > kMostTerms; }

  Formula formula;
  std::map<Place, TermId> variables;
  // The work-item keeps to its path as long as these keep their values.
  std::vector<TermId> conditions;
  std::vector<TermId> addresses;
  std::vector<Spot> spots;
  // Keeps the contexts of its terms.
  std::shared_ptr<const void> owner;

 private:
  std::map<u64, unsigned> runs_;
};

}  // namespace lanediff::solve
