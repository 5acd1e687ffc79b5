#include <fmt/core.h>

#include "emulator/instruction_tests/vector_form.h"

namespace lanediff::oracle {

const std::vector<DppForm>& dpp_controls() {
  static const std::vector<DppForm> controls = [] {
    std::vector<DppForm> all{
        {"wave_shl:1", [](int n) { return n < 63 ? n + 1 : -1; }},
        {"wave_rol:1", [](int n) { return (n + 1) % 64; }},
        {"wave_shr:1", [](int n) { return n - 1; }},
        {"wave_ror:1", [](int n) { return (n + 63) % 64; }},
        {"row_mirror", [](int n) { return n / 16 * 16 + 15 - n % 16; }},
        {"row_half_mirror", [](int n) { return n / 8 * 8 + 7 - n % 8; }},
        {"row_bcast:15", [](int n) { return n / 16 * 16 - 1; }},
        {"row_bcast:31", [](int n) { return n / 32 * 32 - 1; }},
    };
    for (int by = 0; by < 16; ++by) {
      all.push_back({fmt::format("row_newbcast:{}", by), [=](int n) { return n / 16 * 16 + by; }});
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
  }();
  return controls;
}

}  // namespace lanediff::oracle
