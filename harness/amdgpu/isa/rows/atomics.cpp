// What each atomic makes of the old value (Vega 7nm, sections 12.6, 12.13, 12.14 and 12.18; CDNA4,
// section 9.2).

#include <fmt/core.h>

#include "isa/opcode_table.h"
#include "isa/rows/half_denormals.h"

namespace lanediff {
namespace {

template <class T>
using Raw = std::conditional_t<sizeof(T) == 4, u32, u64>;

// The function takes the old value, the data, any second data, and the Mode if it needs that.
template <class T, class Function>
MemoryOperation atomic(Function) {
  constexpr bool kHasSecondData =
      std::is_invocable_v<Function, T, T, T> || std::is_invocable_v<Function, T, T, T, Mode>;
  const auto update = [](u64 old, u64 data, u64 second_data, u32 mode) -> u64 {
    const auto call = [=](auto... values) -> T {
      if constexpr (std::is_invocable_v<Function, decltype(values)...>) {
        return Function{}(values...);
      } else {
        return Function{}(values..., Mode{mode});
      }
    };
    const auto typed = [](u64 raw) { return std::bit_cast<T>(static_cast<Raw<T>>(raw)); };
    if constexpr (kHasSecondData) {
      return std::bit_cast<Raw<T>, T>(call(typed(old), typed(data), typed(second_data)));
    } else {
      return std::bit_cast<Raw<T>, T>(call(typed(old), typed(data)));
    }
  };
  return {.kind = MemoryOperation::Kind::Atomic,
          .bytes = sizeof(T),
          .update = update,
          .has_second_data = kHasSecondData};
}

// The function takes the old value, the new one, and the one that it expects.
template <class T, class Function>
MemoryOperation compare_and_swap(Function function) {
  MemoryOperation operation = atomic<T>(function);
  operation.compares = operation.swaps = true;
  return operation;
}

// Until GFX11, LDS takes the expected value first.
template <class T, class Function>
MemoryOperation with_expected_first(Function) {
  return compare_and_swap<T>(
      [](T old, T wanted, T x, Mode mode) { return Function{}(old, x, wanted, mode); });
}

void add_to_lds(OpcodeTable& table, std::string_view stem, std::string_view type, MemoryOperation operation) {
  table.memory(fmt::format("ds_{}_{}", stem, type), operation);
  operation.returns = true;
  table.memory(fmt::format("ds_{}_rtn_{}", stem, type), operation);
}

void add_to_vector_memory(OpcodeTable& table, std::string_view suffix, const MemoryOperation& operation,
                          OpClass op_class = OpClass::Plain) {
  for (const char* family : {"flat", "global", "buffer"})
    table.memory(fmt::format("{}_atomic_{}", family, suffix), operation).in(op_class);
}

void add_to_memory(OpcodeTable& table, std::string_view stem, MemoryOperation operation) {
  const std::string suffix = fmt::format("{}{}", stem, operation.bytes == 8 ? "_x2" : "");
  add_to_vector_memory(table, suffix, operation);
  table.memory("s_atomic_" + suffix, operation);
  operation.through_resource = true;
  table.memory("s_buffer_atomic_" + suffix, operation);
}

template <class T>
void add_integer(OpcodeTable& table) {
  using Signed = std::make_signed_t<T>;
  const auto type = [](char kind) { return fmt::format("{}{}", kind, sizeof(T) * 8); };
  const auto add_to_both = [&](std::string_view stem, std::string_view lds_stem, char kind,
                               const MemoryOperation& operation) {
    add_to_memory(table, stem, operation);
    add_to_lds(table, lds_stem, type(kind), operation);
  };
  add_to_both("add", "add", 'u', atomic<T>([](T old, T x) { return old + x; }));
  add_to_both("sub", "sub", 'u', atomic<T>([](T old, T x) { return old - x; }));
  add_to_both("smin", "min", 'i', atomic<Signed>([](Signed old, Signed x) { return std::min(old, x); }));
  add_to_both("smax", "max", 'i', atomic<Signed>([](Signed old, Signed x) { return std::max(old, x); }));
  add_to_both("umin", "min", 'u', atomic<T>([](T old, T x) { return std::min(old, x); }));
  add_to_both("umax", "max", 'u', atomic<T>([](T old, T x) { return std::max(old, x); }));
  add_to_both("and", "and", 'b', atomic<T>([](T old, T x) { return old & x; }));
  add_to_both("or", "or", 'b', atomic<T>([](T old, T x) { return old | x; }));
  add_to_both("xor", "xor", 'b', atomic<T>([](T old, T x) { return old ^ x; }));
  add_to_both("inc", "inc", 'u', atomic<T>([](T old, T limit) { return old >= limit ? 0 : old + 1; }));
  add_to_both("dec", "dec", 'u',
              atomic<T>([](T old, T limit) { return old == 0 || old > limit ? limit : old - 1; }));
  const auto swap_if_equal = [](T old, T x, T wanted, Mode) { return old == wanted ? x : old; };
  add_to_both("cmpswap", "cmpstore", 'b', compare_and_swap<T>(swap_if_equal));
  add_to_lds(table, "cmpst", type('b'), with_expected_first<T>(swap_if_equal));
  add_to_lds(table, "rsub", type('u'), atomic<T>([](T old, T x) { return x - old; }));
  add_to_lds(table, "mskor", type('b'), atomic<T>([](T old, T mask, T x) { return (old & ~mask) | x; }));

  MemoryOperation exchange = atomic<T>([](T, T x) { return x; });
  exchange.swaps = true;
  add_to_memory(table, "swap", exchange);
  exchange.returns = true;
  const std::string single = "ds_wrxchg_rtn_" + type('b');
  table.memory(single, exchange);
  table.like("ds_wrxchg2_rtn_" + type('b'), single).memory.pair_stride = sizeof(T);
  table.like("ds_wrxchg2st64_rtn_" + type('b'), single).memory.pair_stride = sizeof(T) * 64;
}

template <class T>
T as_input(T x, Mode mode) {
  const u32 keeps = std::is_same_v<T, float> ? mode::kKeepF32InputDenormals : mode::kKeepOtherInputDenormals;
  return (mode.value & keeps) != 0 ? x : flushed(x);
}

// A NaN in memory wins over one in the data. The f64 adder never flushes.
template <class T>
T float_sum(T old, T x, Mode mode) {
  if (std::isnan(old) || std::isnan(x)) return quieted(std::isnan(old) ? old : x);
  if (std::is_same_v<T, double>) return old + x;
  const T sum = as_input(old, mode) + as_input(x, mode);
  return (mode.value & mode::kKeepF32OutputDenormals) != 0 ? sum : flushed(sum);
}

template <class Float>
Float half_sum(Float old, Float x, Mode mode) {
  const auto kept = [&](Float value, u32 keeps) { return flushed_if((mode.value & keeps) == 0, value); };
  const auto input = [&](Float value) { return kept(value, mode::kKeepOtherInputDenormals).value(); };
  return kept(Float::from(float_sum(input(old), input(x), mode)), mode::kKeepOtherOutputDenormals);
}

// Flushing decides which one is picked, but does not change it.
template <bool IsMax, class T>
T picked(T old, T x, Mode mode) {
  if (is_signalling(old) || is_signalling(x)) return quieted(is_signalling(old) ? old : x);
  const T seen = as_input(old, mode);
  const T winner = float_extreme<IsMax>(seen, as_input(x, mode), 0);
  return std::isnan(x) || bits_of(winner) == bits_of(seen) ? old : x;
}

// RDNA4, sections 13.2 and 13.3.
template <bool IsMax, class T>
T picked_number(T old, T x, Mode mode) {
  if (std::isnan(old) && std::isnan(x)) return quieted(x);
  return float_extreme<IsMax>(as_input(old, mode), as_input(x, mode), 0);
}

template <class T>
void add_float(OpcodeTable& table, const std::string& type) {
  const auto add_to_both = [&](const std::string& stem, const MemoryOperation& operation) {
    add_to_vector_memory(table, stem + '_' + type, operation, OpClass::FloatAtomic);
    add_to_lds(table, stem, type, operation);
  };
  add_to_both("add", atomic<T>([](T old, T x, Mode mode) { return float_sum(old, x, mode); }));
  add_to_both("min", atomic<T>([](T old, T x, Mode mode) { return picked<false>(old, x, mode); }));
  add_to_both("max", atomic<T>([](T old, T x, Mode mode) { return picked<true>(old, x, mode); }));
  add_to_both("min_num", atomic<T>([](T old, T x, Mode mode) { return picked_number<false>(old, x, mode); }));
  add_to_both("max_num", atomic<T>([](T old, T x, Mode mode) { return picked_number<true>(old, x, mode); }));
  const auto swap_if_equal = [](T old, T x, T wanted, Mode mode) {
    return as_input(as_input(old, mode) == as_input(wanted, mode) ? x : old, mode);
  };
  add_to_vector_memory(table, "cmpswap_" + type, compare_and_swap<T>(swap_if_equal), OpClass::FloatAtomic);
  add_to_lds(table, "cmpstore", type, compare_and_swap<T>(swap_if_equal));
  add_to_lds(table, "cmpst", type, with_expected_first<T>(swap_if_equal));
}

template <class Float>
void add_packed_sum(OpcodeTable& table, const std::string& type) {
  const MemoryOperation sum = atomic<Pair<Float>>([](Pair<Float> old, Pair<Float> x, Mode mode) {
    return Pair<Float>{half_sum(old.low, x.low, mode), half_sum(old.high, x.high, mode)};
  });
  add_to_vector_memory(table, "pk_add_" + type, sum);
  add_to_lds(table, "pk_add", type, sum);
}

}  // namespace

void add_atomics(OpcodeTable& table) {
  add_integer<u32>(table);
  add_integer<u64>(table);
  add_float<float>(table, "f32");
  add_float<double>(table, "f64");
  add_packed_sum<Half>(table, "f16");
  add_packed_sum<BFloat16>(table, "bf16");
  const MemoryOperation clamped = atomic<u32>([](u32 old, u32 x) { return old < x ? 0 : old - x; });
  add_to_vector_memory(table, "csub", clamped);
  add_to_lds(table, "sub_clamp", "u32", clamped);
  const MemoryOperation conditional = atomic<u32>([](u32 old, u32 x) { return old < x ? old : old - x; });
  add_to_vector_memory(table, "cond_sub_u32", conditional);
  add_to_lds(table, "cond_sub", "u32", conditional);
  const auto wrap = [](u32 old, u32 step, u32 refill) { return old >= step ? old - step : old + refill; };
  table.memory("ds_wrap_rtn_b32", atomic<u32>(wrap)).memory.returns = true;
  // The data is the number of active lanes.
  for (const auto& [name, original] :
       {std::pair{"ds_append", "ds_add_rtn_u32"}, {"ds_consume", "ds_sub_rtn_u32"}}) {
    Opcode& row = table.like(name, original);
    row.memory.lds_address = MemoryOperation::LdsAddress::M0;
    // RDNA4, section 16.15: the offset alone is its address.
    if (!table.has(Feature::GFX12Insts)) row.with(Trait::ReadsM0);
  }
}

}  // namespace lanediff
