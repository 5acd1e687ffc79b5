// Float arithmetic that hardware rounds correctly (Vega 7nm, sections 12.7, 12.8 and 12.12).

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

// The three kinds of minimum and maximum. In the oldest, IEEE mode makes a signalling NaN win.
struct ByMode {
  template <bool IsMax, class T>
  static T of(T a, T b, Mode mode) {
    return float_extreme<IsMax>(a, b, mode.value);
  }
};

// IEEE 754-2019's minimumNumber: any NaN loses.
struct NumberWins {
  template <bool IsMax, class T>
  static T of(T a, T b, Mode) {
    return std::isnan(a) && std::isnan(b) ? quieted(a) : float_extreme<IsMax>(a, b, 0);
  }
};

// Its minimum: the first NaN wins, as recorded.
struct NanWins {
  template <bool IsMax, class T>
  static T of(T a, T b, Mode) {
    return std::isnan(a) ? quieted(a) : std::isnan(b) ? quieted(b) : float_extreme<IsMax>(a, b, 0);
  }
};

template <class Rule, bool FirstIsMax, bool SecondIsMax, class T>
T extreme_of_three(T a, T b, T c, Mode mode) {
  return Rule::template of<SecondIsMax>(Rule::template of<FirstIsMax>(a, b, mode), c, mode);
}

template <class Rule, class T>
T median(T a, T b, T c, Mode mode) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c))
    return extreme_of_three<Rule, false, false>(a, b, c, mode);
  // As recorded, RDNA 4 tells the zeros apart.
  if constexpr (std::is_same_v<Rule, NumberWins>)
    return Rule::template of<true>(Rule::template of<false>(a, b, mode),
                                   extreme_of_three<Rule, true, false>(a, b, c, mode), mode);
  const T highest = extreme_of_three<Rule, true, true>(a, b, c, mode);
  return Rule::template of<true>(highest == a ? b : a, highest == a || highest == b ? c : b, mode);
}

// `min` and `max` are the stems of their names, and `suffix` is what follows those.
template <class T, class Rule>
void add_extremes(OpcodeTable& table, const std::string& min, const std::string& max,
                  const std::string& suffix) {
  using Host = HostFloat<T>;
  const auto add = [&](const std::string& stem, auto function) {
    Opcode& row = table.vector("v_" + stem + suffix, function);
    // RDNA4, section 16.7. GCN 3 is by LLVM's supportsMinMaxDenormModes.
    if (table.has(Feature::GFX12Insts)) row.with(Trait::KeepsDenormalResult);
    if (!table.has(Feature::GFX9Insts)) row.with(Trait::KeepsDenormals);
  };
  const auto add_three = [&]<bool FirstIsMax, bool SecondIsMax>(const std::string& stem) {
    add(stem, [](T a, T b, T c, Mode mode) -> T {
      return extreme_of_three<Rule, FirstIsMax, SecondIsMax, Host>(a, b, c, mode);
    });
  };
  add(min, [](T a, T b, Mode mode) -> T { return Rule::template of<false, Host>(a, b, mode); });
  add(max, [](T a, T b, Mode mode) -> T { return Rule::template of<true, Host>(a, b, mode); });
  if constexpr (!std::is_same_v<T, double>) {
    add_three.template operator()<false, false>(min + '3');
    add_three.template operator()<true, true>(max + '3');
    add_three.template operator()<false, true>(min + max);
    add_three.template operator()<true, false>(max + min);
    if constexpr (!std::is_same_v<Rule, NanWins>)
      add("med3", [](T a, T b, T c, Mode mode) -> T { return median<Rule, Host>(a, b, c, mode); });
  }
}

// DirectX 9's product: zero times anything is zero.
float legacy_product(float a, float b) { return a == 0 || b == 0 ? 0.0F : a * b; }

template <class T>
void add_common(OpcodeTable& table, const std::string& type) {
  using Host = HostFloat<T>;
  using Exponent = std::conditional_t<std::is_same_v<T, F16>, i16, i32>;
  table.vector("v_add_" + type, [](T a, T b) -> T { return a + b; }).with(Trait::PassesNans);
  table.vector("v_mul_" + type, [](T a, T b) -> T { return a * b; })
      .with(Trait::PassesNans, Trait::Multiplies);
  table.vector("v_fma_" + type, [](T a, T b, T c) -> T { return std::fma(Host{a}, Host{b}, Host{c}); })
      .with(Trait::PassesNans, Trait::Multiplies);
  const auto unfused = [](T a, T b, T c) -> T { return rounded<T>(a * b) + c; };
  table.at("v_fma_" + type).unfused_kernel = lane_kernel<decltype(unfused)>();
  add_extremes<T, ByMode>(table, "min", "max", '_' + type);
  add_extremes<T, NumberWins>(table, "min", "max", "_num_" + type);
  add_extremes<T, NanWins>(table, "minimum", "maximum", '_' + type);
  table.vector("v_trunc_" + type, [](T a) -> T { return std::trunc(Host{a}); });
  table.vector("v_ceil_" + type, [](T a) -> T { return std::ceil(Host{a}); });
  table.vector("v_floor_" + type, [](T a) -> T { return std::floor(Host{a}); });
  table.vector("v_rndne_" + type, [](T a) -> T { return round_to_even<Host>(a); });
  // A tiny negative number must not round up to 1.
  table.vector("v_fract_" + type, [](T a) -> T {
    constexpr Host kBelowOne = 1 - Host{1} / (u64{2} << FloatFormat<T>::kMantissaBits);
    return std::min<Host>(a - std::floor(Host{a}), kBelowOne);
  });
  table.vector("v_ldexp_" + type, [](T a, Exponent n) -> T {
    // An f16 must overflow when it is rounded, not before.
    return times_power_of_two(Host{a}, std::is_same_v<T, F16> ? std::clamp<int>(n, -100, 100) : n);
  });
  table.vector("v_frexp_mant_" + type, [](T a) -> T {
    int exponent = 0;
    return std::frexp(Host{a}, &exponent);
  });
  table.vector((std::is_same_v<T, F16> ? "v_frexp_exp_i16_" : "v_frexp_exp_i32_") + type,
               [](T a) -> Exponent {
                 int exponent = 0;
                 return std::isfinite(std::frexp(Host{a}, &exponent)) ? exponent : 0;
               });
}

template <class T>
void add_narrow(OpcodeTable& table, const std::string& type) {
  table.vector("v_sub_" + type, [](T a, T b) -> T { return a - b; }).with(Trait::PassesNans);
  table.vector("v_subrev_" + type, [](T a, T b) -> T { return b - a; }).with(Trait::PassesNans);
  table.vector("v_mad_" + type, [](T a, T b, T c) { return unfused_mad(a, b, c); });
  table.like("v_mac_" + type, "v_mad_" + type).with(Trait::Accumulates);
  table.like("v_madak_" + type, "v_mad_" + type);
  table.like("v_madmk_" + type, "v_mad_" + type).with(Trait::LiteralSecond);
  table.like("v_fmac_" + type, "v_fma_" + type).with(Trait::Accumulates);
  table.like("v_fmaak_" + type, "v_fma_" + type);
  table.like("v_fmamk_" + type, "v_fma_" + type).with(Trait::LiteralSecond);
}

// The cube map face that a direction points at: 0 and 1 for +x and -x, 2 and 3 for y, 4 and 5 for z.
int cube_face(float x, float y, float z) {
  if (std::fabs(z) >= std::fabs(x) && std::fabs(z) >= std::fabs(y)) return 4 + (z < 0);
  return std::fabs(y) >= std::fabs(x) ? 2 + (y < 0) : x < 0;
}

void add_cube_maps(OpcodeTable& table) {
  table.vector("v_cubeid_f32", [](float x, float y, float z) -> float { return cube_face(x, y, z); });
  table.vector("v_cubesc_f32", [](float x, float y, float z) -> float {
    const int face = cube_face(x, y, z);
    return face == 0 ? -z : face == 1 ? z : face == 5 ? -x : x;
  });
  table.vector("v_cubetc_f32", [](float x, float y, float z) -> float {
    const int face = cube_face(x, y, z);
    return face == 2 ? z : face == 3 ? -z : -y;
  });
  table.vector("v_cubema_f32", [](float x, float y, float z) -> float {
    const int face = cube_face(x, y, z);
    return 2 * (face < 2 ? x : face < 4 ? y : z);
  });
}

}  // namespace

void add_vector_float(OpcodeTable& table) {
  add_common<F16>(table, "f16");
  add_common<float>(table, "f32");
  add_common<double>(table, "f64");
  add_narrow<F16>(table, "f16");
  add_narrow<float>(table, "f32");
  add_cube_maps(table);
  table.vector("v_mul_legacy_f32", [](float a, float b) { return legacy_product(a, b); })
      .with(Trait::PassesNans, Trait::Multiplies);
  table.vector("v_mad_legacy_f32", [](float a, float b, float c) {
    return flushed(flushed(legacy_product(flushed(a), flushed(b))) + flushed(c));
  });
  table.like("v_mac_legacy_f32", "v_mad_legacy_f32").with(Trait::Accumulates);
  table
      .vector("v_fma_legacy_f32",
              [](float a, float b, float c) { return a == 0 || b == 0 ? 0.0F + c : std::fma(a, b, c); })
      .with(Trait::PassesNans, Trait::Multiplies);
  if (table.has(Feature::GFX11Insts)) table.at("v_fma_legacy_f32").with(Trait::FlushesDenormals);
  table.like("v_fmac_legacy_f32", "v_fma_legacy_f32").with(Trait::Accumulates);
  // RDNA3, section 16.12.
  table.vector("v_mullit_f32", [](float a, float b, float c) {
    constexpr float kLowest = std::numeric_limits<float>::lowest();
    return b > kLowest && c > 0 ? legacy_product(a, b) : kLowest;
  });
  table.at("v_fma_f64").in(OpClass::Fma64);
  table.like("v_fmac_f64", "v_fma_f64").with(Trait::Accumulates);

  table.like("v_mad_legacy_f16", "v_mad_f16");
  table.like("v_fma_legacy_f16", "v_fma_f16");
  for (const std::string stem : {"mad", "mac", "madak", "madmk", "fma", "min3", "max3", "med3"}) {
    table.at("v_" + stem + "_f16").with(Trait::KeepsOtherHalf);
  }
}

}  // namespace lanediff
