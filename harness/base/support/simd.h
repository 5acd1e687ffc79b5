#pragma once

#include <array>
#include <string_view>

namespace lanediff {

enum class Simd { Baseline, Avx2, Avx512 };

// The widest that this processor has, unless LANEDIFF_SIMD names a narrower one.
Simd host_simd();
std::string_view name_of(Simd simd);

#ifdef __x86_64__
#define LANEDIFF_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define LANEDIFF_AVX512 gnu::target("avx2,fma,bmi,bmi2,popcnt,avx512f,avx512vl,avx512bw,avx512dq,avx512cd")
#else
#define LANEDIFF_AVX2
#define LANEDIFF_AVX512
#endif

// One function, compiled once for each instruction set. What it calls must be inlined to gain from that.
template <auto Function>
struct SimdVersions;

template <class Result, class... Args, Result (*Function)(Args...)>
struct SimdVersions<Function> {
  [[gnu::flatten]] static Result baseline(Args... args) { return Function(args...); }
  [[gnu::flatten, LANEDIFF_AVX2]] static Result avx2(Args... args) { return Function(args...); }
  [[gnu::flatten, LANEDIFF_AVX512]] static Result avx512(Args... args) { return Function(args...); }

  static auto best() { return std::array{baseline, avx2, avx512}[static_cast<int>(host_simd())]; }
};

}  // namespace lanediff
