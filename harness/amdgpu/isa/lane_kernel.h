#pragma once

// Turns a function for one lane into the loop for a wave. The function's signature gives the operand types:
// sources first, then any of `bool` (the lane's flag), LaneId, Mode and Immediate.

#include <tuple>
#include <utility>

#include "isa/float_math.h"
#include "isa/opcode.h"
#include "support/simd.h"

namespace lanediff {

struct LaneId {
  unsigned value;
};
struct Mode {
  u32 value;
};
struct Immediate {
  u32 value;
};

// An operand of more than two registers.
template <size_t Count>
using Dwords = std::array<u32, Count>;

// Two 16-bit floats in one register.
template <class Float>
struct Pair {
  Float low;
  Float high;
};

// A result with a carry, a borrow or SCC.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

// An integer result before it is cut to T: it wraps, or with the clamp bit it saturates.
template <class T>
struct Exact {
  i64 value;
};

// How a type lies in a lane of consecutive registers.
template <class T>
struct LaneValue {
  static constexpr OperandType kType = [] {
    if (std::is_same_v<T, Half> || std::is_same_v<T, Pair<Half>>) return OperandType{Type::F16, 1};
    if (std::is_same_v<T, BFloat16> || std::is_same_v<T, Pair<BFloat16>>) return OperandType{Type::BF16, 1};
    if (std::is_same_v<T, float>) return OperandType{Type::F32, 1};
    if (std::is_same_v<T, double>) return OperandType{Type::F64, 2};
    if (sizeof(T) == 8) return OperandType{std::is_signed_v<T> ? Type::I64 : Type::U64, 2};
    return OperandType{sizeof(T) == 2 ? Type::Int16 : Type::Int32, (sizeof(T) + 3) / 4};
  }();

  static T read(const u32* lane) {
    if constexpr (sizeof(T) == 2) {
      return std::bit_cast<T>(static_cast<u16>(*lane));
    } else if constexpr (sizeof(T) == 8) {
      return std::bit_cast<T>(lane[0] | u64{lane[kMaxLanes]} << 32);
    } else {
      Dwords<sizeof(T) / 4> dwords;
      for (size_t i = 0; i < dwords.size(); ++i) dwords[i] = lane[i * kMaxLanes];
      return std::bit_cast<T>(dwords);
    }
  }

  static void write(u32* lane, T value) {
    if constexpr (sizeof(T) == 2) {
      *lane = std::bit_cast<u16>(value);
    } else if constexpr (sizeof(T) == 8) {
      lane[0] = static_cast<u32>(std::bit_cast<u64>(value));
      lane[kMaxLanes] = static_cast<u32>(std::bit_cast<u64>(value) >> 32);
    } else {
      const auto dwords = std::bit_cast<Dwords<sizeof(T) / 4>>(value);
      for (size_t i = 0; i < dwords.size(); ++i) lane[i * kMaxLanes] = dwords[i];
    }
  }
};

template <>
struct LaneValue<F16> {
  static constexpr OperandType kType{Type::F16, 1};
  static F16 read(const u32* lane) { return LaneValue<Half>::read(lane).value(); }
  static void write(u32* lane, F16 value) { *lane = Half::from(value).bits; }
};

template <class T>
constexpr bool kIsSource = !std::is_same_v<T, bool> && !std::is_same_v<T, LaneId> &&
                           !std::is_same_v<T, Mode> && !std::is_same_v<T, Immediate>;

// Takes a function's return value apart into a register value and a flag.
template <class T>
struct Returned {
  using Value = T;
  static constexpr bool kHasValue = true, kHasFlag = false, kSaturates = false;
  static T value(T result) { return result; }
};

template <>
struct Returned<bool> {
  static constexpr bool kHasValue = false, kHasFlag = true, kSaturates = false;
  static bool flag(bool result) { return result; }
};

template <class T>
struct Returned<Flagged<T>> {
  using Value = T;
  static constexpr bool kHasValue = true, kHasFlag = true, kSaturates = false;
  static T value(Flagged<T> result) { return result.value; }
  static bool flag(Flagged<T> result) { return result.flag; }
};

template <class T>
struct Returned<Exact<T>> {
  using Value = T;
  static constexpr bool kHasValue = true, kHasFlag = false, kSaturates = true;
  static T value(Exact<T> result) { return static_cast<T>(result.value); }
  static T saturated(Exact<T> result) {
    return static_cast<T>(
        std::clamp<i64>(result.value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
  }
};

template <class Function>
struct Signature : Signature<decltype(&Function::operator())> {};

template <class Function, class Result, class... Parameter>
struct Signature<Result (Function::*)(Parameter...) const> {
  using Output = Returned<Result>;
  using Parameters = std::tuple<Parameter...>;
  using Indices = std::index_sequence_for<Parameter...>;

  static void describe(Opcode& row) {
    size_t next = 0;
    ((kIsSource<Parameter> ? void(row.sources[next++] = source_type<Parameter>()) : void()), ...);
    row.reads_flag = (std::is_same_v<Parameter, bool> || ...);
    row.writes_flag = Output::kHasFlag;
    if constexpr (Output::kHasValue) row.result = LaneValue<typename Output::Value>::kType;
  }

  template <class T>
  static constexpr OperandType source_type() {
    return LaneValue<std::conditional_t<kIsSource<T>, T, u32>>::kType;
  }
};

// Flags travel as 32-bit masks beside a table of lane bits, which compilers turn into SIMD compares.
constexpr unsigned kLaneGroup = 32;
constexpr auto kLaneBits = [] {
  std::array<u32, kLaneGroup> table{};
  for (unsigned lane = 0; lane < kLaneGroup; ++lane) table[lane] = 1U << lane;
  return table;
}();

template <class T, size_t Position>
[[gnu::always_inline]] inline T lane_argument(const LaneArguments& arguments, unsigned lane, bool flag) {
  if constexpr (std::is_same_v<T, bool>) {
    return flag;
  } else if constexpr (std::is_same_v<T, LaneId>) {
    return {lane};
  } else if constexpr (std::is_same_v<T, Mode>) {
    return {arguments.mode};
  } else if constexpr (std::is_same_v<T, Immediate>) {
    return {arguments.immediate};
  } else {
    return LaneValue<T>::read(arguments.sources[Position] + lane);
  }
}

template <class Function, size_t... Position>
[[gnu::always_inline]] inline auto call_for_lane(const LaneArguments& arguments, unsigned lane, bool flag,
                                                 std::index_sequence<Position...>) {
  using Parameters = Signature<Function>::Parameters;
  return Function{}(
      lane_argument<std::tuple_element_t<Position, Parameters>, Position>(arguments, lane, flag)...);
}

template <class Function, bool Saturate>
[[gnu::always_inline]] inline u64 lane_loop(const LaneArguments& shared) {
  using Output = Signature<Function>::Output;
  const LaneArguments arguments = shared;
  u64 flags = 0;
#pragma GCC unroll 1
  for (unsigned first = 0; first < arguments.wave_size; first += kLaneGroup) {
    const u32 flags_in = static_cast<u32>(arguments.flags >> first);
    u32 flags_out = 0;
    // A result may replace a source, but only in its own lane. Unrolled, the loop would lose that promise.
    // For its sake a row must index no local array, which the vectorised lanes would share.
#if __clang_major__ >= 23
    // CMakeLists.txt says why its vectoriser is off.
#pragma clang loop unroll(disable)
#elif defined(__clang__)
#pragma clang loop vectorize(assume_safety) interleave_count(4) unroll(disable)
#else
#pragma GCC ivdep
#endif
    for (unsigned i = 0; i < kLaneGroup; ++i) {
      const auto output = call_for_lane<Function>(arguments, first + i, (flags_in & kLaneBits[i]) != 0,
                                                  typename Signature<Function>::Indices{});
      if constexpr (Saturate) {
        LaneValue<typename Output::Value>::write(arguments.result + first + i, Output::saturated(output));
      } else if constexpr (Output::kHasValue) {
        LaneValue<typename Output::Value>::write(arguments.result + first + i, Output::value(output));
      }
      if constexpr (Output::kHasFlag) flags_out |= kLaneBits[i] & -static_cast<u32>(Output::flag(output));
    }
    flags |= u64{flags_out} << first;
  }
  return flags;
}

template <class Function, bool Saturate = false>
LaneKernel lane_kernel() {
  return SimdVersions<lane_loop<Function, Saturate>>::best();
}

}  // namespace lanediff
