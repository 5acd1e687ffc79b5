// Integer arithmetic (Vega 7nm, sections 12.7 and 12.12).

#include "isa/bit_math.h"
#include "isa/opcode_table.h"

namespace lanediff {
namespace {

i64 signed24(u32 x) { return static_cast<i32>(x << 8) >> 8; }
i64 unsigned24(u32 x) { return x & 0xffffff; }

Flagged<u32> add_with_carry(u32 a, u32 b, bool carry) {
  const u32 sum = a + b + carry;
  return {sum, bit((a & b) | ((a | b) & ~sum), 31)};
}

Flagged<u32> subtract_with_borrow(u32 a, u32 b, bool borrow) {
  const u32 difference = a - b - borrow;
  return {difference, bit((~a & b) | ((~a | b) & difference), 31)};
}

// With the clamp bit, a carry or borrow makes the result `Limit`.
template <u32 Limit, class Function, class... Parameter>
auto saturating(std::tuple<Parameter...>*) {
  return [](Parameter... sources) {
    const Flagged<u32> result = Function{}(sources...);
    return Flagged<u32>{result.flag ? Limit : result.value, result.flag};
  };
}

template <u32 Limit, class Function>
void add_carrying(OpcodeTable& table, const std::string& name, Function function) {
  using Saturating =
      decltype(saturating<Limit, Function>(static_cast<Signature<Function>::Parameters*>(nullptr)));
  table.vector(name, function).saturating_kernel = lane_kernel<Saturating>();
}

template <class T>
void add_typed(OpcodeTable& table, const std::string& type) {
  table.vector("v_add_" + type, [](T a, T b) { return Exact<T>{i64{a} + b}; });
  table.vector("v_sub_" + type, [](T a, T b) { return Exact<T>{i64{a} - b}; });
  if constexpr (std::is_unsigned_v<T>)
    table.vector("v_subrev_" + type, [](T a, T b) { return Exact<T>{i64{b} - a}; });
  table.vector("v_min_" + type, [](T a, T b) -> T { return std::min(a, b); });
  table.vector("v_max_" + type, [](T a, T b) -> T { return std::max(a, b); });
  const std::array three_way{
      &table.vector("v_min3_" + type, [](T a, T b, T c) -> T { return std::min(std::min(a, b), c); }),
      &table.vector("v_max3_" + type, [](T a, T b, T c) -> T { return std::max(std::max(a, b), c); }),
      &table.vector("v_med3_" + type, [](T a, T b, T c) -> T {
        return std::max(std::min(a, b), std::min(std::max(a, b), c));
      })};
  if constexpr (sizeof(T) == 2) {
    for (Opcode* row : three_way) row->with(Trait::KeepsOtherHalf);
    table.vector("v_mad_legacy_" + type, [](T a, T b, T c) { return Exact<T>{i64{a} * b + c}; });
    table.like("v_mad_" + type, "v_mad_legacy_" + type).with(Trait::KeepsOtherHalf);
  } else {
    table.vector("v_minmax_" + type, [](T a, T b, T c) -> T { return std::max(std::min(a, b), c); });
    table.vector("v_maxmin_" + type, [](T a, T b, T c) -> T { return std::min(std::max(a, b), c); });
  }
}

// The sum of the absolute differences of `Width`-bit pieces. A masked sum skips pieces where `b` is zero.
template <unsigned Width, bool Masked = false>
i64 sum_of_differences(u32 a, u32 b) {
  i64 sum = 0;
  for (unsigned low = 0; low < 32; low += Width) {
    const u32 x = bits(a, low + Width - 1, low);
    const u32 y = bits(b, low + Width - 1, low);
    sum += Masked && y == 0 ? 0 : std::max(x, y) - std::min(x, y);
  }
  return sum;
}

template <bool Masked>
u64 quad_sum_of_differences(u64 window, u32 reference, u64 sums) {
  u64 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const u64 sum = sum_of_differences<8, Masked>(window >> (8 * i), reference) + (sums >> (16 * i));
    result |= (sum & 0xffff) << (16 * i);
  }
  return result;
}

void add_sums_of_differences(OpcodeTable& table) {
  table.vector("v_sad_u8", [](u32 a, u32 b, u32 c) { return Exact<u32>{sum_of_differences<8>(a, b) + c}; });
  table.vector("v_sad_hi_u8",
               [](u32 a, u32 b, u32 c) { return Exact<u32>{(sum_of_differences<8>(a, b) << 16) + c}; });
  table.vector("v_sad_u16", [](u32 a, u32 b, u32 c) { return Exact<u32>{sum_of_differences<16>(a, b) + c}; });
  table.vector("v_sad_u32", [](u32 a, u32 b, u32 c) { return Exact<u32>{sum_of_differences<32>(a, b) + c}; });
  table.vector("v_msad_u8",
               [](u32 a, u32 b, u32 c) { return Exact<u32>{sum_of_differences<8, true>(a, b) + c}; });
  table.vector("v_qsad_pk_u16_u8",
               [](u64 a, u32 b, u64 c) { return quad_sum_of_differences<false>(a, b, c); });
  table.vector("v_mqsad_pk_u16_u8",
               [](u64 a, u32 b, u64 c) { return quad_sum_of_differences<true>(a, b, c); });
  table.vector("v_mqsad_u32_u8", [](u64 a, u32 b, Dwords<4> sums) {
    for (unsigned i = 0; i < 4; ++i) sums[i] += sum_of_differences<8, true>(a >> (8 * i), b);
    return sums;
  });
}

void add_multiplies(OpcodeTable& table) {
  table.vector("v_mul_lo_u32", [](u32 a, u32 b) { return a * b; });
  table.like("v_mul_lo_i32", "v_mul_lo_u32");
  table.vector("v_mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
  table.vector("v_mul_hi_i32", [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; });
  table.vector("v_mul_lo_u16", [](u16 a, u16 b) { return Exact<u16>{i64{a} * b}; });
  table.vector("v_mul_u32_u24", [](u32 a, u32 b) { return Exact<u32>{unsigned24(a) * unsigned24(b)}; });
  table.vector("v_mul_i32_i24", [](u32 a, u32 b) { return Exact<i32>{signed24(a) * signed24(b)}; });
  table.vector("v_mul_hi_u32_u24", [](u32 a, u32 b) -> u32 { return unsigned24(a) * unsigned24(b) >> 32; });
  table.vector("v_mul_hi_i32_i24", [](u32 a, u32 b) -> i32 { return signed24(a) * signed24(b) >> 32; });
  table.vector("v_mad_u32_u24",
               [](u32 a, u32 b, u32 c) { return Exact<u32>{unsigned24(a) * unsigned24(b) + c}; });
  table.vector("v_mad_i32_i24",
               [](u32 a, u32 b, i32 c) { return Exact<i32>{signed24(a) * signed24(b) + c}; });
  table.vector("v_mad_u32_u16", [](u16 a, u16 b, u32 c) { return Exact<u32>{i64{a} * b + c}; });
  table.vector("v_mad_i32_i16", [](i16 a, i16 b, i32 c) { return Exact<i32>{i64{a} * b + c}; });
  // The flag is bit 64 of the true sum.
  table.vector("v_mad_u64_u32", [](u32 a, u32 b, u64 c) {
    const u64 sum = u64{a} * b + c;
    return Flagged<u64>{sum, sum < c};
  });
  table.vector("v_mad_i64_i32", [](i32 a, i32 b, i64 c) {
    const i64 product = i64{a} * b;
    const auto sum = static_cast<i64>(static_cast<u64>(product) + static_cast<u64>(c));
    return Flagged<i64>{sum, (product < 0) == (c < 0) ? c < 0 : sum < 0};
  });
  const auto saturated_unsigned = [](u32 a, u32 b, u64 c) {
    const u64 sum = u64{a} * b + c;
    return Flagged<u64>{sum < c ? ~u64{0} : sum, sum < c};
  };
  const auto saturated_signed = [](i32 a, i32 b, i64 c) {
    using Limits = std::numeric_limits<i64>;
    i64 sum = 0;
    if (__builtin_add_overflow(i64{a} * b, c, &sum)) sum = c < 0 ? Limits::min() : Limits::max();
    return Flagged<i64>{sum, sum < 0};
  };
  table.at("v_mad_u64_u32").in(OpClass::Mad64).saturating_kernel =
      lane_kernel<decltype(saturated_unsigned)>();
  table.at("v_mad_i64_i32").in(OpClass::Mad64).saturating_kernel = lane_kernel<decltype(saturated_signed)>();
}

}  // namespace

void add_vector_integer(OpcodeTable& table) {
  add_typed<u32>(table, "u32");
  add_typed<i32>(table, "i32");
  add_typed<u16>(table, "u16");
  add_typed<i16>(table, "i16");
  table.at("v_add_i16").with(Trait::KeepsOtherHalf);
  table.at("v_sub_i16").with(Trait::KeepsOtherHalf);
  add_carrying<~0U>(table, "v_add_co_u32", [](u32 a, u32 b) { return add_with_carry(a, b, false); });
  add_carrying<~0U>(table, "v_addc_co_u32",
                    [](u32 a, u32 b, bool carry) { return add_with_carry(a, b, carry); });
  add_carrying<0>(table, "v_sub_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); });
  add_carrying<0>(table, "v_subrev_co_u32", [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); });
  add_carrying<0>(table, "v_subb_co_u32",
                  [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(a, b, borrow); });
  add_carrying<0>(table, "v_subbrev_co_u32",
                  [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(b, a, borrow); });
  for (const char* name : {"v_subrev_u16", "v_subrev_u32", "v_subrev_co_u32", "v_subbrev_co_u32"})
    table.at(name).with(Trait::DppMovesSecondSource);
  table.vector("v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
  table.vector("v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
  table.vector("v_lshl_add_u32", [](u32 a, u32 n, u32 c) { return shift_left(a, n) + c; });
  table.vector("v_add_lshl_u32", [](u32 a, u32 b, u32 n) { return shift_left(a + b, n); });
  // CDNA3, section 12.11: a shift by more than 4 counts as none.
  table.vector("v_lshl_add_u64", [](u64 a, u32 n, u64 c) { return (a << ((n & 7) <= 4 ? n & 7 : 0)) + c; });
  table.vector("v_lerp_u8", [](u32 a, u32 b, u32 c) {
    u32 result = 0;
    for (unsigned low = 0; low < 32; low += 8)
      result |= (bits(a, low + 7, low) + bits(b, low + 7, low) + bit(c, low)) / 2 << low;
    return result;
  });
  add_multiplies(table);
  add_sums_of_differences(table);
}

}  // namespace lanediff
