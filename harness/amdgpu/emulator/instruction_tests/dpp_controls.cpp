#include <fmt/ranges.h>

#include "emulator/instruction_tests/vector_form.h"

namespace lanediff::oracle {
namespace {

std::vector<DppForm> controls_of(bool is_rdna) {
  std::vector<DppForm> all{
      {"row_mirror", [](int n) { return n / 16 * 16 + 15 - n % 16; }},
      {"row_half_mirror", [](int n) { return n / 8 * 8 + 7 - n % 8; }},
  };
  if (!is_rdna) {
    all.insert(all.end(), {
                              {"wave_shl:1", [](int n) { return n < 63 ? n + 1 : -1; }},
                              {"wave_rol:1", [](int n) { return (n + 1) % 64; }},
                              {"wave_shr:1", [](int n) { return n - 1; }},
                              {"wave_ror:1", [](int n) { return (n + 63) % 64; }},
                              {"row_bcast:15", [](int n) { return n / 16 * 16 - 1; }},
                              {"row_bcast:31", [](int n) { return n / 32 * 32 - 1; }},
                          });
  }
  for (int by = 0; by < 16; ++by) {
    all.push_back({fmt::format("row_{}:{}", is_rdna ? "share" : "newbcast", by),
                   [=](int n) { return n / 16 * 16 + by; }});
    if (is_rdna)
      all.push_back({fmt::format("row_xmask:{}", by), [=](int n) { return n / 16 * 16 + (n % 16 ^ by); }});
    if (by == 0) continue;
    all.push_back({fmt::format("row_shl:{}", by), [=](int n) { return n % 16 + by < 16 ? n + by : -1; }});
    all.push_back({fmt::format("row_shr:{}", by), [=](int n) { return n % 16 >= by ? n - by : -1; }});
    all.push_back(
        {fmt::format("row_ror:{}", by), [=](int n) { return n % 16 >= by ? n - by : n + 16 - by; }});
  }
  for (int code = 0; code < 256; ++code) {
    all.push_back({fmt::format("quad_perm:[{},{},{},{}]", code % 4, code / 4 % 4, code / 16 % 4, code / 64),
                   [=](int n) { return n / 4 * 4 + (code >> n % 4 * 2) % 4; }});
  }
  return all;
}

}  // namespace

const std::vector<DppForm>& dpp_controls(const Platform& platform) {
  static const std::array controls{controls_of(false), controls_of(true)};
  return controls[platform.is_rdna()];
}

bool permutes_second_source(const VectorRule& rule, const Platform& platform) {
  const bool is_reversed = rule.name.find("rev_") != std::string::npos && rule.sources.size() == 2;
  const bool is_shift = !rule.name.starts_with("v_sub");
  return is_reversed && !rule.result.is_float() && !(is_shift && platform.has(Feature::GFX11Insts));
}

DppForm random_dpp_control(const Platform& platform, Random& random) {
  if (platform.is_rdna() && random.one_in(3)) {
    std::array<int, 8> selects{};
    for (int& select : selects) select = static_cast<int>(random.below(8));
    return {fmt::format("dpp8:[{}]", fmt::join(selects, ",")),
            [=](int n) { return n / 8 * 8 + selects[n % 8]; }};
  }
  // The quad permutes would crowd out the rest.
  return dpp_controls(platform)[random.below(dpp_controls(platform).size() - 240)];
}

}  // namespace lanediff::oracle
