#include "infer/values.h"

#include "support/small_floats.h"

namespace lanediff {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class T>
T one_of(u64 random, std::initializer_list<T> values) {
  return values.begin()[random % values.size()];
}

u64 bits_of(ScalarType type, double value) {
  switch (type) {
    case ScalarType::F16: return Half::from(value).bits;
    case ScalarType::BF16: return BFloat16::from(value).bits;
    case ScalarType::F32: return std::bit_cast<u32>(static_cast<float>(value));
    default: return std::bit_cast<u64>(value);
  }
}

int largest_exponent(ScalarType type) {
  return type == ScalarType::F16 ? 15 : type == ScalarType::F64 ? 1023 : 127;
}

}  // namespace

ScalarType Values::element_in(ScalarType type, size_t bytes) const {
  return !is_float(type) && input_.hidden_float && bytes >= size_of(*input_.hidden_float)
             ? *input_.hidden_float
             : type;
}

void Values::fit(ScalarType type, std::span<u8> bytes) const {
  type = element_in(type, bytes.size());
  const unsigned size = size_of(type);
  // Only a hint tells whether an integer has a sign.
  const bool is_signed = input_.hint.least.value_or(-1) < 0;
  for (size_t at = 0; input_.hint.says_anything() && at + size <= bytes.size(); at += size) {
    u64 element = 0;
    std::memcpy(&element, &bytes[at], size);
    const double number = is_float(type) ? float_at(type, &bytes[at])
                          : is_signed    ? static_cast<double>(sign_extend(element, 8 * size))
                                         : static_cast<double>(element);
    double fitted = input_.hint.fitted(number, !is_float(type));
    if (!is_float(type) && std::fabs(fitted) >= std::ldexp(1, std::min(8 * static_cast<int>(size) - 1, 53)))
      fitted = input_.hint.fitted(static_cast<double>(element % 101), true);
    element = is_float(type) ? bits_of(type, fitted) : static_cast<i64>(fitted);
    std::memcpy(&bytes[at], &element, size);
  }
}

void Values::fill(ScalarType type, i64 offset, std::span<u8> bytes) const {
  type = element_in(type, bytes.size());
  const unsigned size = size_of(type);
  for (size_t at = 0; at < bytes.size(); at += size) {
    const i64 index = (offset + static_cast<i64>(at)) / size;
    const u64 random = scrambled(seed_ + index);
    const u64 element =
        is_float(type) ? bits_of(type, real(type, index, random)) : integer(8 * size, index, random);
    std::memcpy(&bytes[at], &element, std::min<size_t>(size, bytes.size() - at));
  }
  fit(type, bytes);
}

Pattern Values::pattern_at(u64 random) const {
  if (choice_.pattern != Pattern::Mixed) return choice_.pattern;
  return one_of(scrambled(~random),
                {Pattern::Small, Pattern::Near, Pattern::Wide, Pattern::Magnitudes, Pattern::Edges});
}

const Landmark* Values::landmark_at(u64 random) const {
  if (input_.landmarks.empty()) return nullptr;
  return &*std::next(input_.landmarks.begin(), static_cast<i64>((random >> 40) % input_.landmarks.size()));
}

u64 Values::integer(unsigned bits, i64 index, u64 random) const {
  const u64 other = scrambled(random);
  switch (pattern_at(random)) {
    case Pattern::Signed: return random % 255 - 127;
    case Pattern::Few: return random % 4;
    case Pattern::Sparse: return other % 32 == 0 ? 1 : 0;
    case Pattern::Ascending: return index;
    case Pattern::Spaced: return 12 * index + random % 12;
    case Pattern::Near: {
      const Landmark* landmark = landmark_at(random);
      if (landmark == nullptr) return random % 256;
      const u64 centre = landmark->integer;
      return other % 2 == 0 ? centre + random % 3 - 1 : random % (2 * (centre & low_bits(bits - 1)) + 3);
    }
    case Pattern::Wide: return std::max<u64>(random & low_bits(bits), 1);
    case Pattern::Magnitudes: return std::max<u64>((random & low_bits(bits)) >> other % bits, 1);
    case Pattern::Edges: {
      const u64 top = u64{1} << (bits - 1);
      const u64 power = u64{1} << other % bits;
      return one_of<u64>(random,
                         {0, 1, ~u64{0}, top, top - 1, power, power - 1, -power, ~u64{0} - other % 16});
    }
    case Pattern::Pairs: return index % 2 == 0 ? choice_.constant.integer : 0;
    case Pattern::Constant: return choice_.constant.integer;
    default: return 1 + random % 31;
  }
}

double Values::real(ScalarType type, i64 index, u64 random) const {
  const u64 other = scrambled(random);
  const double sign = bit(other, 63) ? -1 : 1;
  const double small = sign * static_cast<double>(1 + random % 4);
  const double fraction = sign * (1 + std::ldexp(static_cast<double>(random >> 12), -52));
  const int top = largest_exponent(type);
  const Pattern pattern = pattern_at(random);
  const bool is_extreme = pattern == Pattern::Magnitudes || pattern == Pattern::Edges;
  switch (is_extreme && has_plain_floats_ ? Pattern::Fractions : pattern) {
    case Pattern::Ascending: return static_cast<double>(1 + (index & 7));
    case Pattern::Near: {
      const Landmark* landmark = landmark_at(random);
      return landmark == nullptr ? small : landmark->real + static_cast<double>(random % 3) - 1;
    }
    case Pattern::Few: return static_cast<double>(random % 4);
    case Pattern::Sparse: return other % 32 == 0 ? small : 0;
    case Pattern::Fractions:
      return other % 4 == 0 ? small + 0.5 : std::ldexp(fraction, static_cast<int>(other / 4 % 6) - 3);
    case Pattern::Wide: return std::ldexp(fraction, static_cast<int>(other % 13) - 6);
    case Pattern::Magnitudes: return std::ldexp(fraction, static_cast<int>(other % (2 * u64(top))) - top);
    case Pattern::Edges:
      return sign *
             one_of<double>(random, {0, 0, 1, 0.5, 1.5, 2.5, kInfinity, std::nan(""), std::ldexp(1.5, top),
                                     std::ldexp(1, 1 - top), std::ldexp(1.5, -top - 2), 0x1p15});
    case Pattern::Pairs: return index % 2 == 0 ? choice_.constant.real : 0;
    case Pattern::Constant: return choice_.constant.real;
    default: return small;
  }
}

}  // namespace lanediff
