// SOP1, SOP2, SOPK and SOPC (Vega 7nm, sections 12.1 to 12.4).

#include <functional>

#include "isa/bit_math.h"
#include "isa/opcode_table.h"

namespace lanediff {
namespace {

template <class T>
Flagged<T> nonzero(T value) {
  return {value, value != 0};
}

// SCC says whether the true result fits in T.
template <class T>
Flagged<T> overflowing(i64 exact) {
  return {static_cast<T>(exact), static_cast<T>(exact) != exact};
}

template <class T>
std::string typed(const std::string& stem, char kind) {
  return stem + '_' + kind + std::to_string(kWidth<T>);
}

template <class T, class Operation>
void add_logic(OpcodeTable& table, const std::string& name, Operation) {
  if (name != "andn1" && name != "orn1") {
    table.scalar(typed<T>("s_" + name, 'b'), [](T a, T b) { return nonzero<T>(Operation{}(a, b)); });
  }
  const auto add_exec_form = [&]<bool SavesOld>(const std::string& form) {
    constexpr OperandType kType = LaneValue<T>::kType;
    Opcode& row = table.wave(typed<T>("s_" + name + form, 'b'), kType, {kType, kType},
                             [](Registers& registers, const Instruction& instruction) {
                               const T old = load<T>(&registers.scalars[kExec]);
                               const T exec = Operation{}(
                                   static_cast<T>(instruction.sources[0].uniform(registers)), old);
                               instruction.result.set_uniform(registers, SavesOld ? old : exec);
                               store(&registers.scalars[kExec], exec);
                               registers.scalars[kScc] = exec != 0;
                             });
    row.with(Trait::ReadsExec, Trait::WritesExec).writes_flag = true;
  };
  add_exec_form.template operator()<true>("_saveexec");
  if (name.starts_with("andn")) add_exec_form.template operator()<false>("_wrexec");
}

// Bit `to` of the result is set where any of the `width` bits from `from(to)` up is.
template <class T, class From>
T gather_bits(u64 x, unsigned count, unsigned width, From from) {
  T result = 0;
  for (unsigned to = 0; to < count; ++to)
    result |= static_cast<T>((x >> from(to) & low_bits(width)) != 0) << to;
  return result;
}

template <class T>
void add_bit_operations(OpcodeTable& table) {
  using Signed = std::make_signed_t<T>;
  const auto b = [](const std::string& stem) { return typed<T>(stem, 'b'); };
  add_logic<T>(table, "and", [](T x, T y) { return x & y; });
  add_logic<T>(table, "or", [](T x, T y) { return x | y; });
  add_logic<T>(table, "xor", [](T x, T y) { return x ^ y; });
  add_logic<T>(table, "andn1", [](T x, T y) { return ~x & y; });
  add_logic<T>(table, "andn2", [](T x, T y) { return x & ~y; });
  add_logic<T>(table, "orn1", [](T x, T y) { return ~x | y; });
  add_logic<T>(table, "orn2", [](T x, T y) { return x | ~y; });
  add_logic<T>(table, "nand", [](T x, T y) { return ~(x & y); });
  add_logic<T>(table, "nor", [](T x, T y) { return ~(x | y); });
  add_logic<T>(table, "xnor", [](T x, T y) { return ~(x ^ y); });
  table.scalar(b("s_not"), [](T x) { return nonzero<T>(~x); });
  table.scalar(b("s_mov"), [](T x) { return x; });
  table.like(b("s_movrels"), b("s_mov")).in(OpClass::MovRel).with(Trait::RelativeSource, Trait::ReadsM0);
  table.like(b("s_movreld"), b("s_mov")).in(OpClass::MovRel).with(Trait::RelativeResult, Trait::ReadsM0);
  table.scalar(b("s_cselect"), [](T x, T y, bool scc) { return scc ? x : y; });
  table.like(b("s_cmov"), b("s_cselect")).with(Trait::Accumulates);
  table.scalar(b("s_lshl"), [](T x, u32 n) { return nonzero(shift_left(x, n)); });
  table.scalar(b("s_lshr"), [](T x, u32 n) { return nonzero(shift_right(x, n)); });
  table.scalar(typed<T>("s_ashr", 'i'), [](Signed x, u32 n) { return nonzero(shift_right(x, n)); });
  table.scalar(b("s_bfm"), [](u32 width, u32 offset) { return bit_mask<T>(width, offset); });
  table.scalar(typed<T>("s_bfe", 'u'),
               [](T x, u32 field) { return nonzero(bit_field(x, field, bits(field, 22, 16))); });
  table.scalar(typed<T>("s_bfe", 'i'),
               [](Signed x, u32 field) { return nonzero(bit_field(x, field, bits(field, 22, 16))); });
  table.scalar(b("s_brev"), [](T x) { return reversed_bits(x); });
  table.scalar(b("s_bcnt0_i32"), [](T x) { return nonzero<i32>(std::popcount<T>(~x)); });
  table.scalar(b("s_bcnt1_i32"), [](T x) { return nonzero<i32>(std::popcount(x)); });
  table.scalar(b("s_ff0_i32"), [](T x) { return lowest_one<T>(~x); });
  table.scalar(b("s_ff1_i32"), [](T x) { return lowest_one(x); });
  table.scalar(b("s_flbit_i32"), [](T x) { return zeros_above_highest_one(x); });
  table.scalar(sizeof(T) == 4 ? "s_flbit_i32" : "s_flbit_i32_i64",
               [](Signed x) { return leading_sign_bits(x); });
  table.scalar(b("s_bitset0"), [](u32 n, T x) { return x & ~shift_left<T>(1, n); }).with(Trait::Accumulates);
  table.scalar(b("s_bitset1"), [](u32 n, T x) { return x | shift_left<T>(1, n); }).with(Trait::Accumulates);
  table.scalar(b("s_bitcmp0"), [](T x, u32 n) { return (shift_right(x, n) & 1) == 0; });
  table.scalar(b("s_bitcmp1"), [](T x, u32 n) { return (shift_right(x, n) & 1) != 0; });
  table.scalar(b("s_wqm"), [](T x) {
    return nonzero(gather_bits<T>(x, kWidth<T>, 4, [](unsigned i) { return i & ~3U; }));
  });
  table.scalar(b("s_quadmask"), [](T x) {
    return nonzero(gather_bits<T>(x, kWidth<T> / 4, 4, [](unsigned i) { return i * 4; }));
  });
}

template <class T, class Compare>
void add_compare(OpcodeTable& table, const std::string& relation, Compare) {
  const char kind = std::is_signed_v<T> ? 'i' : 'u';
  const std::string name = typed<T>("s_cmp_" + relation, kind);
  table.scalar(name, [](T a, T b) { return Compare{}(a, b); });
  if (sizeof(T) != 4) return;
  Opcode& with_constant = table.like(typed<T>("s_cmpk_" + relation, kind), name);
  if (std::is_unsigned_v<T>) with_constant.with(Trait::UnsignedImmediate);
}

template <class T>
void add_ordered(OpcodeTable& table) {
  const char kind = std::is_signed_v<T> ? 'i' : 'u';
  add_compare<T>(table, "eq", std::equal_to{});
  add_compare<T>(table, "lg", std::not_equal_to{});
  add_compare<T>(table, "gt", std::greater{});
  add_compare<T>(table, "ge", std::greater_equal{});
  add_compare<T>(table, "lt", std::less{});
  add_compare<T>(table, "le", std::less_equal{});
  table.scalar(typed<T>("s_min", kind), [](T a, T b) { return Flagged<T>{std::min(a, b), a < b}; });
  // SCC says that the first source was chosen. On a tie it is, by CDNA3 and later manuals (docs/errata.md).
  table.scalar(typed<T>("s_max", kind), [](T a, T b) { return Flagged<T>{std::max(a, b), a >= b}; });
  table.scalar(typed<T>("s_add", kind), [](T a, T b) { return overflowing<T>(i64{a} + b); });
  table.scalar(typed<T>("s_sub", kind), [](T a, T b) { return overflowing<T>(i64{a} - b); });
}

template <unsigned Shift>
void add_shifted_add(OpcodeTable& table) {
  table.scalar("s_lshl" + std::to_string(Shift) + "_add_u32",
               [](u32 a, u32 b) { return overflowing<u32>((i64{a} << Shift) + b); });
}

Flagged<u32> magnitude(u32 x) { return nonzero(bit(x, 31) ? -x : x); }

}  // namespace

void add_scalar_alu(OpcodeTable& table) {
  add_bit_operations<u32>(table);
  add_bit_operations<u64>(table);
  add_ordered<u32>(table);
  add_ordered<i32>(table);
  add_compare<u64>(table, "eq", std::equal_to{});
  add_compare<u64>(table, "lg", std::not_equal_to{});
  add_shifted_add<1>(table);
  add_shifted_add<2>(table);
  add_shifted_add<3>(table);
  add_shifted_add<4>(table);
  table.scalar("s_addc_u32", [](u32 a, u32 b, bool scc) { return overflowing<u32>(i64{a} + b + scc); });
  table.scalar("s_subb_u32", [](u32 a, u32 b, bool scc) { return overflowing<u32>(i64{a} - b - scc); });
  table.scalar("s_mul_i32", [](u32 a, u32 b) { return a * b; });
  table.scalar("s_add_nc_u64", [](u64 a, u64 b) { return a + b; }).in(OpClass::ScalarAdd);
  table.scalar("s_sub_nc_u64", [](u64 a, u64 b) { return a - b; });
  table.scalar("s_mul_u64", [](u64 a, u64 b) { return a * b; });
  table.scalar("s_mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
  table.scalar("s_mul_hi_i32", [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; });
  table.scalar("s_abs_i32", [](u32 a) { return magnitude(a); });
  table.scalar("s_absdiff_i32", [](u32 a, u32 b) { return magnitude(a - b); });
  table.scalar("s_sext_i32_i8", [](u32 a) -> i32 { return sign_extend(a, 8); });
  table.scalar("s_sext_i32_i16", [](u32 a) -> i32 { return sign_extend(a, 16); });
  table.scalar("s_pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; });
  table.scalar("s_pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  table.scalar("s_pack_hl_b32_b16", [](u32 a, u32 b) { return a >> 16 | b << 16; });
  table.scalar("s_pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); });
  table.scalar("s_bitreplicate_b64_b32",
               [](u32 a) { return gather_bits<u64>(a, 64, 1, [](unsigned i) { return i / 2; }); });
  table.like("s_movrelsd_2_b32", "s_movrels_b32").with(Trait::RelativeResult, Trait::SplitsM0);
  for (const char* name : {"s_add_u32", "s_addc_u32"}) table.at(name).in(OpClass::ScalarAdd);
  table.like("s_movk_i32", "s_mov_b32");
  table.like("s_cmovk_i32", "s_cmov_b32");
  table.like("s_addk_i32", "s_add_i32").with(Trait::Accumulates);
  table.like("s_mulk_i32", "s_mul_i32").with(Trait::Accumulates);
}

}  // namespace lanediff
