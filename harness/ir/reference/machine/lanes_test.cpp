// What is done for a whole wave must give exactly what the rule for one lane does.

#include <gtest/gtest.h>

#include <random>

#include "reference/machine/operations/float_lanes.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/region.h"

namespace lanediff::reference {
namespace {

auto fields_of(const Scalar& x) {
  return std::tuple(x.bits, x.unknown, x.error, x.doubts, x.format, x.is_plain_product);
}

Scalar random_float(std::mt19937_64& random, Format format) {
  const double least = least_normal(format);
  const double fraction = std::uniform_real_distribution(-2.0, 2.0)(random);
  const std::array values{fraction,
                          fraction,
                          fraction,
                          0.0,
                          -0.0,
                          1.0,
                          -1.0,
                          std::trunc(fraction * 50),
                          fraction * least,
                          fraction * std::sqrt(least),
                          fraction / least,
                          fraction / std::sqrt(least),
                          fraction * 1e7,
                          double{INFINITY},
                          double{NAN}};
  const double value = values[random() % values.size()];
  const u64 bits = from_double(format, value);
  const double error = std::isfinite(rounded(format, value)) ? last_place(format, value) * (random() % 3) : 0;
  Scalar product = Scalar::approximate(bits, format, error);
  product.is_plain_product = error != 0;
  const std::array scalars{Scalar{bits},
                           Scalar{bits},
                           Scalar{bits},
                           Scalar{bits},
                           Scalar::approximate(bits, format, error),
                           Scalar::approximate(bits, format, error),
                           product,
                           Scalar::partly(bits, 3, kUnsettled)};
  return random() % 40 == 0 ? Scalar::poison() : scalars[random() % scalars.size()];
}

Register random_register(std::mt19937_64& random, Format format) {
  Register lanes;
  lanes.start();
  for (unsigned lane = 0; lane < kMaxLanes; ++lane) lanes.set(lane, random_float(random, format));
  if (random() % 5 == 0) lanes.fill(random_float(random, format), kAllBits);
  return lanes;
}

TEST(WholeWaves, FloatsFollowTheirRules) {
  std::mt19937_64 random(1);
  const std::array<std::pair<Rule, size_t>, 5> rules{{{float_rule<kSum>, 2},
                                                      {float_rule<kDifference>, 2},
                                                      {product_rule, 2},
                                                      {fma_rule, 3},
                                                      {float_rule<kUnfusedProduct>, 3}}};
  for (unsigned trial = 0; trial < 4000; ++trial) {
    const Format format = trial % 2 == 0 ? Format::Float : Format::Double;
    const auto [rule, arity] = rules[trial % rules.size()];
    Op op{.rule = rule,
          .inputs = Parts(arity),
          .width = static_cast<u16>(width_of(format)),
          .format = format,
          .input_format = format};
    for (const u32 flag : {kNoNans, kNoInfinities, kNoSignedZeros, kContracts, kContracts, kReassociates,
                           kFlushesInputs, kFlushesResult})
      op.flags |= random() % 4 == 0 ? flag : 0;
    const std::array in{random_register(random, format), random_register(random, format),
                        random_register(random, format)};
    const LaneMask active = std::array{kAllBits, random(), random() >> 32}[trial % 3];
    Register result;
    float_lanes_for(op)(op, std::array{&in[0], &in[1], &in[2]}, result, active);
    for (const unsigned lane : Each{active}) {
      const std::array scalars{in[0].get(lane), in[1].get(lane), in[2].get(lane)};
      ASSERT_EQ(fields_of(result.get(lane)), fields_of(rule(op, scalars.data())))
          << "trial " << trial << ", lane " << lane;
    }
  }
}

TEST(WholeWaves, MemoryKeepsWhatSingleAccessesKeep) {
  std::mt19937_64 random(2);
  Region by_waves(Region::Kind::Lds, "", 0, 1024, kUndef);
  Region by_lanes(Region::Kind::Lds, "", 0, 1024, kUndef);
  for (unsigned trial = 0; trial < 2000; ++trial) {
    const Format format = std::array{Format::Half, Format::Float, Format::Double}[random() % 3];
    const unsigned bytes = width_of(format) / 8;
    const LaneMask lanes = trial % 3 == 0 ? kAllBits : random();
    LaneValues offsets;
    for (u64& offset : offsets)
      offset = random() % 500 * 2 / (trial % 7 == 0 ? 1 : bytes) * (trial % 7 == 0 ? 1 : bytes);
    Register values = random_register(random, format);
    if (trial % 2 == 0) {
      const LaneMask silent = by_waves.write_lanes(offsets, lanes, bytes, values);
      for (const unsigned lane : Each{lanes})
        ASSERT_NE(by_lanes.write(offsets[lane], bytes, values.get(lane)), bit(silent, lane));
      continue;
    }
    by_waves.read_lanes(offsets, lanes, bytes, values);
    for (const unsigned lane : Each{lanes})
      ASSERT_EQ(fields_of(values.get(lane)), fields_of(by_lanes.read(offsets[lane], bytes))) << trial;
  }
}

TEST(WholeWaves, AMergeKeepsEachLanesDoubts) {
  std::mt19937_64 random(3);
  Register merged;
  std::array<Scalar, kMaxLanes> wanted{};
  merged.merge(Register(), kAllBits);
  for (unsigned trial = 0; trial < 2000; ++trial) {
    const Register from = random_register(random, random() % 4 == 0 ? Format::Double : Format::Float);
    const LaneMask half = random();
    const LaneMask lanes =
        std::array{kAllBits, half, half & random() & (half >> 1), half >> 32}[random() % 4];
    merged.merge(from, lanes);
    for (const unsigned lane : Each{lanes}) wanted[lane] = from.get(lane);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      ASSERT_EQ(fields_of(merged.get(lane)), fields_of(wanted[lane])) << trial;
  }
}

}  // namespace
}  // namespace lanediff::reference
