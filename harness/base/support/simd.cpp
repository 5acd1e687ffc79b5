#include "support/simd.h"

#include <algorithm>
#include <cstdlib>

#include "support/error.h"

namespace lanediff {
namespace {

Simd widest_supported() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return Simd::Baseline;
  }
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
  return has_avx512 ? Simd::Avx512 : Simd::Avx2;
#else
  return Simd::Baseline;
#endif
}

Simd widest_allowed() {
  const char* wanted = std::getenv("LANEDIFF_SIMD");
  if (wanted == nullptr) return Simd::Avx512;
  for (const Simd simd : {Simd::Baseline, Simd::Avx2, Simd::Avx512}) {
    if (name_of(simd) == wanted) return simd;
  }
  throw InputError("LANEDIFF_SIMD is '{}': write baseline, avx2 or avx512", wanted);
}

}  // namespace

Simd host_simd() {
  static const Simd simd = std::min(widest_supported(), widest_allowed());
  return simd;
}

std::string_view name_of(Simd simd) {
  return std::array{"baseline", "avx2", "avx512"}[static_cast<int>(simd)];
}

}  // namespace lanediff
