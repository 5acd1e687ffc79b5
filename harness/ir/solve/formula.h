#pragma once

// What one work-item computed from a launch's inputs, as terms over bit vectors. Each term also has the value
// that it had in that run, so whatever cannot be reasoned about can still be computed, or be left as it was.

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "support/bytes.h"

namespace lanediff::solve {

// A term comes after its inputs. 0 is none.
using TermId = u32;

enum class Kind : u8 {
  Add,
  Subtract,
  Multiply,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  And,
  Or,
  Xor,
  Divide,
  DivideSigned,
  Remainder,
  RemainderSigned,
  Equal,
  Unequal,
  Less,
  AtMost,
  LessSigned,
  AtMostSigned,
  // These two look only at their first input.
  Resize,
  ExtendSigned,
  Least,
  Greatest,
  LeastSigned,
  GreatestSigned,
  Select,
  // Only its `compute` knows it.
  Opaque,
  Constant,
  Variable,
};

struct Term {
  static constexpr unsigned kMostInputs = 4;
  // Gives nothing for poison.
  using Compute = std::optional<u64> (*)(const void* context, std::span<const u64> inputs);

  Kind kind = Kind::Constant;
  u8 width = 0;
  // Of a float, or 0.
  u8 mantissa_bits = 0;
  bool never_wraps_signed = false;
  bool never_wraps_unsigned = false;
  u8 input_count = 0;
  std::array<TermId, kMostInputs> input_room{};
  u64 value = 0;
  // It takes the place of `kind` in computing.
  Compute compute = nullptr;
  const void* context = nullptr;

  std::span<const TermId> inputs() const { return {input_room.data(), input_count}; }
  u64 mask() const { return low_bits(width); }
  u64 sign_bit() const { return u64{1} << (width - 1); }
};

class Formula {
 public:
  TermId size() const { return terms_.size(); }
  const Term& operator[](TermId id) const { return terms_[id]; }

  TermId add(const Term& term);
  TermId constant(u64 value, unsigned width) {
    return add({.width = static_cast<u8>(width), .value = value & low_bits(width)});
  }
  // For the kinds up to Select.
  TermId apply(Kind kind, unsigned width, std::initializer_list<TermId> inputs);
  TermId resize(TermId term, unsigned width) {
    return terms_[term].width == width ? term : apply(Kind::Resize, width, {term});
  }

  // From other values of its inputs.
  std::optional<u64> compute(const Term& term, std::span<const u64> inputs) const;
  // The terms that these are made of, and these, in order.
  std::vector<TermId> cone_of(std::span<const TermId> roots) const;

 private:
  std::vector<Term> terms_{1};
};

}  // namespace lanediff::solve
