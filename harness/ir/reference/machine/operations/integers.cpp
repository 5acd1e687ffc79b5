// Each operation says what it gives, when its flags make that poison, and which bits of it are unknown if
// some of its inputs' are.

#include "reference/machine/operations/integers.h"

#include "reference/machine/operations/rules.h"
#include "reference/machine/wave.h"
#include "support/simd.h"

namespace lanediff::reference {
namespace {

struct Shape {
  explicit Shape(const Op& op)
      : mask(op.mask()),
        immediate(op.immediate),
        width(op.width),
        input_width(op.input_width),
        flags(op.flags) {}

  bool has(u32 flag) const { return (flags & flag) != 0; }
  // Not by shifts, which AVX2 lacks for 64 bits.
  i64 signed_input(u64 value) const {
    return ((value & (2 * input_sign() - 1)) ^ input_sign()) - input_sign();
  }
  u64 input_sign() const { return u64{1} << (input_width - 1); }

  u64 mask;
  u64 immediate;
  unsigned width;
  unsigned input_width;
  u32 flags;
};

// Carries only rise.
u64 from_lowest(u64 unknown) { return unknown | -unknown; }

struct Plain {
  static constexpr bool kIsPoisonWithoutFlags = false;
  static bool is_poison(u64, u64, u64, const Shape&) { return false; }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    return from_lowest(a.unknown | b.unknown);
  }
};

struct Add : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a + b; }
  static bool is_poison(u64 a, u64 b, u64 r, const Shape& s) {
    return (s.has(kNoUnsignedWrap) && r < a) ||
           (s.has(kNoSignedWrap) && ((a ^ r) & (b ^ r) & s.input_sign()) != 0);
  }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    const u64 least = (a.bits & ~a.unknown) + (b.bits & ~b.unknown);
    return (least ^ ((a.bits | a.unknown) + (b.bits | b.unknown))) | a.unknown | b.unknown;
  }
};

struct Subtract : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a - b; }
  static bool is_poison(u64 a, u64 b, u64 r, const Shape& s) {
    return (s.has(kNoUnsignedWrap) && a < b) ||
           (s.has(kNoSignedWrap) && ((a ^ b) & (a ^ r) & s.input_sign()) != 0);
  }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    if (a.doubts == kAddress && b.doubts == kAddress && is_one_object(a, b)) return 0;
    const u64 least = (a.bits & ~a.unknown) - (b.bits | b.unknown);
    return (least ^ ((a.bits | a.unknown) - (b.bits & ~b.unknown))) | a.unknown | b.unknown;
  }
  static bool is_one_object(const Scalar& a, const Scalar& b) {
    return a.bits >> kCellShift == b.bits >> kCellShift;
  }
};

struct Multiply : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a * b; }
  static bool is_poison(u64 a, u64 b, u64 r, const Shape& s) {
    u64 product = 0;
    i64 signed_product = 0;
    return (s.has(kNoUnsignedWrap) && (__builtin_mul_overflow(a, b, &product) || product != r)) ||
           (s.has(kNoSignedWrap) &&
            (__builtin_mul_overflow(s.signed_input(a), s.signed_input(b), &signed_product) ||
             signed_product != s.signed_input(r)));
  }
  static bool may_be_poison(u64 a, u64 b, const Shape& s) {
    return ((a | b) >> 31 | a * b >> (s.width - 1)) != 0;
  }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    const unsigned most = std::bit_width(a.bits | a.unknown) + std::bit_width(b.bits | b.unknown);
    if ((a.bits | a.unknown) == 0 || (b.bits | b.unknown) == 0) return 0;
    return from_lowest(a.unknown | b.unknown) & low_bits(most);
  }
};

template <class Self>
struct Shift {
  static constexpr bool kIsPoisonWithoutFlags = true;
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape& s) {
    return b.unknown != 0 ? kAllBits : Self::apply(a.unknown, b.bits, s);
  }

 private:
  Shift() = default;
  friend Self;
};

struct ShiftLeft : Shift<ShiftLeft> {
  static u64 apply(u64 a, u64 b, const Shape&) { return a << (b & 63); }
  static bool is_poison(u64 a, u64 b, u64 r, const Shape& s) {
    return b >= s.width || (s.has(kNoUnsignedWrap) && r >> (b & 63) != a) ||
           (s.has(kNoSignedWrap) && s.signed_input(r) >> (b & 63) != s.signed_input(a));
  }
};

struct ShiftRight : Shift<ShiftRight> {
  static u64 apply(u64 a, u64 b, const Shape&) { return a >> (b & 63); }
  static bool is_poison(u64 a, u64 b, u64, const Shape& s) {
    return b >= s.width || (s.has(kExact) && a >> (b & 63) << (b & 63) != a);
  }
};

struct ShiftRightSigned : Shift<ShiftRightSigned> {
  static u64 apply(u64 a, u64 b, const Shape& s) { return s.signed_input(a) >> (b & 63); }
  static bool is_poison(u64 a, u64 b, u64 r, const Shape& s) { return ShiftRight::is_poison(a, b, r, s); }
};

struct And : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a & b; }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    return (a.unknown | b.unknown) & (a.bits | a.unknown) & (b.bits | b.unknown);
  }
};

struct Or : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a | b; }
  static bool is_poison(u64 a, u64 b, u64, const Shape& s) { return s.has(kExact) && (a & b) != 0; }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    return (a.unknown | b.unknown) & (~a.bits | a.unknown) & (~b.bits | b.unknown);
  }
};

struct Xor : Plain {
  static u64 apply(u64 a, u64 b, const Shape&) { return a ^ b; }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) { return a.unknown | b.unknown; }
};

struct Comparison : Plain {
  static bool is_poison(u64 a, u64 b, u64, const Shape& s) {
    return s.has(kExact) && ((a ^ b) & s.input_sign()) != 0;
  }
};

template <bool kIsEqual>
struct Equality : Comparison {
  static u64 apply(u64 a, u64 b, const Shape&) { return (a == b) == kIsEqual; }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape&) {
    if (a.doubts == kAddress && b.doubts == kAddress) return 0;
    return ((a.bits ^ b.bits) & ~(a.unknown | b.unknown)) == 0;
  }
};

template <bool kIsSigned, bool kOrEqual>
struct Ordered : Comparison {
  static u64 apply(u64 a, u64 b, const Shape& s) {
    const u64 bias = kIsSigned ? s.input_sign() : 0;
    return kOrEqual ? (a ^ bias) <= (b ^ bias) : (a ^ bias) < (b ^ bias);
  }
  static u64 unknown(const Scalar& a, const Scalar& b, const Shape& s) {
    if (a.doubts == kAddress && b.doubts == kAddress && Subtract::is_one_object(a, b)) return 0;
    const u64 bias = kIsSigned ? s.input_sign() : 0;
    const auto least = [&](const Scalar& x) { return (x.bits & ~x.unknown) | (x.unknown & bias); };
    const auto most = [&](const Scalar& x) { return (x.bits & ~x.unknown) | (x.unknown & ~bias); };
    return apply(least(a), most(b), s) != apply(most(a), least(b), s);
  }
};

struct Resize : Plain {
  static u64 apply(u64 a, u64, const Shape&) { return a; }
  static bool is_poison(u64 a, u64, u64 r, const Shape& s) {
    return (s.has(kNoUnsignedWrap) && a != r) || (s.has(kExact) && s.signed_input(a) < 0) ||
           (s.has(kNoSignedWrap) && s.signed_input(a) != sign_extend(r, s.width));
  }
  static u64 unknown(const Scalar& a, const Scalar&, const Shape&) { return a.unknown; }
};

struct ExtendSigned : Plain {
  static u64 apply(u64 a, u64, const Shape& s) { return s.signed_input(a); }
  static u64 unknown(const Scalar& a, const Scalar&, const Shape& s) { return s.signed_input(a.unknown); }
};

// Whether the sum wraps depends on where a build puts the object, unless the offset is negative.
struct Offset : Plain {
  static u64 apply(u64 index, u64 pointer, const Shape& s) {
    return pointer + s.signed_input(index) * s.immediate;
  }
  static bool is_poison(u64 index, u64, u64, const Shape& s) {
    i64 offset = 0;
    const bool wraps =
        __builtin_mul_overflow(s.signed_input(index), static_cast<i64>(s.immediate), &offset) ||
        offset != sign_extend(offset, s.width);
    return (s.has(kNoSignedWrap) && wraps) || (s.has(kNoUnsignedWrap) && !wraps && offset < 0);
  }
  static bool may_be_poison(u64 index, u64, const Shape& s) {
    return (index >> std::min(s.input_width - 1, 31U) | s.immediate >> 31 |
            index * s.immediate >> (s.width - 1)) != 0;
  }
  static u64 unknown(const Scalar&, const Scalar&, const Shape&) { return kAllBits; }
};

// The same for a power of two, and an index as wide as the pointer.
struct ShiftedOffset : Offset {
  static u64 apply(u64 index, u64 pointer, const Shape& s) {
    return pointer + (index << std::countr_zero(s.immediate));
  }
  static bool may_be_poison(u64 index, u64, const Shape& s) {
    return index >> (s.width - 1 - std::countr_zero(s.immediate)) != 0;
  }
};

template <class Operation>
Scalar integer_rule(const Op& op, const Scalar* in) {
  const Shape shape(op);
  Scalar a = in[0].as_bits();
  Scalar b = in[1].as_bits();
  a.unknown &= low_bits(op.input_width);
  if (!std::is_same_v<Operation, Offset>) b.unknown &= low_bits(op.input_width);
  const u64 bits = Operation::apply(a.bits, b.bits, shape) & shape.mask;
  Doubts doubts = a.doubts | b.doubts;
  if (Operation::is_poison(a.bits, b.bits, bits, shape)) {
    // Where that follows from one choice of unknown bits, another choice may be sound.
    const bool is_certain =
        doubts == 0 || (Operation::kIsPoisonWithoutFlags && b.doubts == 0 && b.bits >= op.width);
    return is_certain ? Scalar::poison() : Scalar::partly(bits, shape.mask, doubts);
  }
  if (doubts == 0) return {bits};
  if ((doubts & kAddress) != 0 && op.width == 1) doubts = (doubts & ~kAddress) | kUnsettled;
  return Scalar::partly(bits, Operation::unknown(a, b, shape) & shape.mask, doubts);
}

// Returns the lanes that may be poison. An operation whose own test does not vectorise has a rough one.
template <class Operation, bool kTests>
[[gnu::always_inline]] inline LaneMask apply_to_lanes(const u64* __restrict a, const u64* __restrict b,
                                                      u64* __restrict result, unsigned count,
                                                      const Shape shape) {
  LaneMask suspects = 0;
  for (unsigned first = 0; first < count; first += 32) {
    for (unsigned lane = first; lane < first + 32; ++lane) {
      const u64 bits = result[lane] = Operation::apply(a[lane], b[lane], shape) & shape.mask;
      if constexpr (!kTests) {
      } else if constexpr (requires { Operation::may_be_poison; }) {
        suspects |= kLaneMasks[lane] & -u64{Operation::may_be_poison(a[lane], b[lane], shape)};
      } else {
        suspects |= kLaneMasks[lane] & -u64{Operation::is_poison(a[lane], b[lane], bits, shape)};
      }
    }
  }
  return suspects;
}

template <class Operation>
[[gnu::always_inline]] inline void run_integer(Wave& wave, const Op& op) {
  const Register& a = wave[op.inputs[0]];
  const Register& b = wave[op.inputs[1]];
  if (((a.blank | a.doubtful | b.blank | b.doubtful) & wave.active) != 0) return run_rule(wave, op);
  const Shape shape(op);
  Register& result = wave.result(op);
  result.start(a.is_uniform && b.is_uniform);
  LaneMask poisoned = a.poisoned | b.poisoned;
  bool may_be_poison = op.flags != 0 || Operation::kIsPoisonWithoutFlags;
  if (result.is_uniform) {
    result.values[0] = Operation::apply(a.values[0], b.values[0], shape) & shape.mask;
    if (may_be_poison && Operation::is_poison(a.values[0], b.values[0], result.values[0], shape))
      poisoned = kAllBits;
  } else {
    alignas(32) LaneValues spare;
    const u64* x = a.spread(spare);
    const u64* y = b.spread(spare);
    const unsigned count = span_of(wave.active);
    // Most shifts are by a constant.
    if (Operation::kIsPoisonWithoutFlags && op.flags == 0 && b.is_uniform && b.values[0] < op.width)
      may_be_poison = false;
    const LaneMask suspects =
        may_be_poison ? apply_to_lanes<Operation, true>(x, y, result.values.data(), count, shape)
                      : apply_to_lanes<Operation, false>(x, y, result.values.data(), count, shape);
    for (const unsigned lane : Each{suspects & wave.active}) {
      if (Operation::is_poison(x[lane], y[lane], result.values[lane], shape)) poisoned |= mask_of(lane);
    }
  }
  result.poisoned = poisoned;
}

template <bool kIsSigned, bool kGivesRemainder>
Scalar division_rule(const Op& op, const Scalar* in) {
  const u64 a = in[0].bits;
  const u64 b = in[1].bits;
  if (in[1].is_poison()) stop_undefined("a division by poison");
  const Scalar divisor = in[1].as_bits();
  if ((divisor.doubts & kUndef) != 0 && (b & ~divisor.unknown) == 0) stop_undefined("a division by undef");
  if (b == 0) stop_undefined("a division by zero");
  const bool may_be_least = a == u64{1} << (op.width - 1) || in[0].is_poison();
  if (kIsSigned && b == op.mask() && may_be_least) stop_undefined("a signed division that overflows");
  const u64 quotient = kIsSigned ? sign_extend(a, op.width) / sign_extend(b, op.width) : a / b;
  const u64 remainder = (a - quotient * b) & op.mask();
  if ((in[0].doubts | divisor.doubts) == 0 && op.has(kExact) && remainder != 0) return Scalar::poison();
  Scalar result = blurred(op, in, kGivesRemainder ? remainder : quotient);
  if (!kIsSigned && kGivesRemainder && divisor.doubts == 0)
    result = Scalar::partly(result.bits, result.unknown & low_bits(std::bit_width(b - 1)), result.doubts);
  return result;
}

// Most divisions are of an index by a size, where sign and doubt play no part.
template <bool kIsSigned, bool kGivesRemainder>
[[gnu::always_inline]] inline void run_division(Wave& wave, const Op& op) {
  const Register& a = wave[op.inputs[0]];
  const Register& b = wave[op.inputs[1]];
  const LaneMask active = wave.active;
  const u64 divisor = b.values[0];
  const unsigned plain_bits = std::min(op.width - 1U, 32U);
  u64 all = divisor;
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    all |= a.values[lane] & -u64{(active & kLaneMasks[lane]) != 0};
  const bool is_power = std::has_single_bit(divisor) && (!kIsSigned || all >> plain_bits == 0);
  if (a.is_uniform || !b.is_uniform || ((a.troubled() | b.troubled()) & active) != 0 || op.has(kExact) ||
      divisor == 0 || (!is_power && all >> plain_bits != 0))
    return run_rule(wave, op);
  Register& result = wave.result(op);
  result.start();
  if (is_power) {
    const unsigned shift = std::countr_zero(divisor);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      result.values[lane] = kGivesRemainder ? a.values[lane] & (divisor - 1) : a.values[lane] >> shift;
    return;
  }
  for (const unsigned lane : Each{active}) {
    const auto dividend = static_cast<u32>(a.values[lane]);
    result.values[lane] =
        kGivesRemainder ? dividend % static_cast<u32>(divisor) : dividend / static_cast<u32>(divisor);
  }
}

struct Implementation {
  Run (*run)();
  Rule rule;
};

template <class Operation>
constexpr Implementation kFast{[]() -> Run { return SimdVersions<run_integer<Operation>>::best(); },
                               integer_rule<Operation>};
template <bool kIsSigned, bool kGivesRemainder>
constexpr Implementation kDivision{
    []() -> Run { return SimdVersions<run_division<kIsSigned, kGivesRemainder>>::best(); },
    division_rule<kIsSigned, kGivesRemainder>};

// In the order of Integer.
constexpr std::array<Implementation, 22> kOperations{{
    kFast<Add>,
    kFast<Subtract>,
    kFast<Multiply>,
    kFast<ShiftLeft>,
    kFast<ShiftRight>,
    kFast<ShiftRightSigned>,
    kFast<And>,
    kFast<Or>,
    kFast<Xor>,
    kDivision<false, false>,
    kDivision<true, false>,
    kDivision<false, true>,
    kDivision<true, true>,
    kFast<Equality<true>>,
    kFast<Equality<false>>,
    kFast<Ordered<false, false>>,
    kFast<Ordered<false, true>>,
    kFast<Ordered<true, false>>,
    kFast<Ordered<true, true>>,
    kFast<Resize>,
    kFast<ExtendSigned>,
    kFast<Offset>,
}};

}  // namespace

std::optional<Integer> integer_operation_of(const Op& op) {
  const auto found = std::ranges::find(kOperations, op.rule, &Implementation::rule);
  if (found == kOperations.end()) return std::nullopt;
  return static_cast<Integer>(found - kOperations.begin());
}

void choose_integer_operation(Op& op, Integer operation) {
  const auto [run, rule] = kOperations[static_cast<size_t>(operation)];
  op.run = run();
  op.rule = rule;
  if (operation == Integer::Offset && op.input_width == op.width && std::has_single_bit(op.immediate) &&
      op.immediate >> 30 == 0)
    op.run = kFast<ShiftedOffset>.run();
}

}  // namespace lanediff::reference
