// global_load_tr (RDNA4, section 11.6.2). It loads a matrix that lies in memory column by column, and leaves
// it as a WMMA takes its A.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "emulator/instruction_tests/operands.h"
#include "emulator/instruction_tests/script.h"

namespace lanediff::oracle {
namespace {

constexpr unsigned kColumnBytes = 64;

// The result replaces the address.
Script load_of(unsigned size, unsigned lanes) {
  const auto aim = [=](State& x) {
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned column = lane / 16 * 8 + lane % 8;
      const unsigned first_row = lane / 8 % 2 * 8;
      // The upper lanes of a wave of 64 point nowhere.
      x.set_vector(2, lane, 2,
                   lane < 32 ? State::global_address() + column * kColumnBytes + first_row * size - 16 : 0);
    }
  };
  const auto fill = [=](State& x) {
    for (unsigned n = 0; n < 256; ++n) {
      const unsigned row = n / 16, column = n % 16;
      const unsigned lane = row + column / 8 * 16 + (lanes == 64 ? column / 4 % 2 * 32 : 0);
      const unsigned at = column % (256 / lanes) * size;
      std::memcpy(reinterpret_cast<u8*>(&x.v[2 + at / 4][lane]) + at % 4,
                  &x.global[column * kColumnBytes + row * size], size);
    }
  };
  return {fmt::format("global_load_tr_b{} {}, v[2:3], off offset:16", 64 * size,
                      register_text('v', 2, 64 * size / lanes)),
          aim, fill};
}

std::vector<Script> loads(unsigned lanes) { return {load_of(1, lanes), load_of(2, lanes)}; }

const TestedCode kTested([](const Platform& platform) {
  return std::vector{loads(platform.lanes)[0].code, loads(platform.lanes)[1].code};
});

TEST(Instructions, TransposedGlobalLoads) {
  for (const Platform& platform : platforms_where(kRdna4)) expect_scripts(loads(platform.lanes), {platform});
}

TEST(Instructions, TransposedGlobalLoadsNeedAllLanesOrNone) {
  const Platform platform("gfx1201", 64);
  const std::string code = load_of(2, 64).code;
  EXPECT_THAT(refusal_of(platform, code, with_exec(0xffffffff)), testing::HasSubstr("all lanes"));
  expect_scripts({{code, with_exec(0), nothing}}, {platform});
}

}  // namespace
}  // namespace lanediff::oracle
