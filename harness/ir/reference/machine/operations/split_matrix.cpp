// The layouts are those of RDNA4, sections 7.12.2, 7.12.3 and 11.6.2.

#include "reference/machine/operations/split_matrix.h"

#include "reference/machine/machine.h"
#include "reference/machine/operations/matrix_sums.h"

namespace lanediff::reference {
namespace {

constexpr unsigned kSize = 16;
using Line = std::array<Scalar, 64>;

void expect_whole_wave(const Wave& wave, bool fits_wave) {
  if (!fits_wave) stop_unknown("a matrix for another wave size");
  if (wave.active != low_bits(wave.machine.wave_size)) stop_unknown("a matrix operation while lanes are off");
}

// Calls `visit` with the lane and the item of each factor of A or B, and its place in the sum.
template <class Visit>
void for_each_factor(const SplitShape& shape, bool is_b, unsigned lanes, Visit visit) {
  const unsigned items = shape.items(is_b, lanes);
  const unsigned half = shape.length(is_b) / 2;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const unsigned side = bit(lane, 4);
    for (unsigned item = 0, n = lane / 32 * items; item < items && n < half; ++item, ++n) {
      // With 16 bits, the sides take quarters of the line in turn.
      visit(lane, item, shape.width == 16 ? n + (side + 2 * n / half) * half / 2 : n + side * half);
    }
  }
}

// Hardware rounds once for each `step` products.
Scalar sum_by_steps(const Op& op, const Accumulator& accumulator, std::span<const Scalar> a,
                    std::span<const Scalar> b, Scalar sum, unsigned step) {
  double slack = 0;
  for (size_t first = 0; first < a.size(); first += step) {
    const double addend = std::fabs(accumulator.value(sum)) + sum.error + slack;
    double unit = 0;
    for (size_t k = first; k < first + step; ++k) {
      sum = accumulator.add(a[k], b[k], sum);
      unit = std::max(unit, accumulator.unit(a[k], b[k]));
    }
    slack = slack_after_step(op.format, slack, step, unit, addend, accumulator.value(sum));
  }
  return loosened(sum, op.format, slack);
}

struct Row {
  Line factors;
  // The row of B that each meets.
  std::array<u8, 32> partners;
  // Its indices are in doubt, or do not rise as they must.
  bool is_open = false;
};

void read_indices(std::vector<Row>& rows, const Register& indices, const SplitShape& shape, unsigned lanes) {
  for_each_factor(shape, false, lanes, [&](unsigned lane, unsigned item, unsigned k) {
    const Scalar all = indices.get(lane).as_bits();
    const u64 index = all.bits >> 2 * item & 3;
    Row& row = rows[lane % kSize];
    row.partners[k] = k / 2 * 4 + index;
    row.is_open |=
        (all.unknown >> 2 * item & 3) != 0 || (k % 2 == 1 && row.partners[k] <= row.partners[k - 1]);
  });
}

}  // namespace

void run_split_matrix_product(Wave& wave, const Op& op) {
  const SplitShape shape{bits(op.immediate, 15, 8), bits(op.immediate, 23, 16), bit(op.immediate, 24)};
  const unsigned lanes = wave.machine.wave_size;
  const unsigned results = kSize * kSize / lanes;
  const unsigned of_b = shape.items(false, lanes);
  const unsigned of_c = of_b + shape.items(true, lanes);
  expect_whole_wave(wave, op.inputs.size() == of_c + results + shape.is_sparse);
  const Accumulator accumulator(op);
  std::vector<Row> rows(kSize);
  std::vector<Line> columns(kSize);
  for_each_factor(shape, false, lanes, [&](unsigned lane, unsigned item, unsigned k) {
    rows[lane % kSize].factors[k] = accumulator.widened(wave[op.inputs[item]].get(lane));
    rows[lane % kSize].partners[k] = k;
  });
  for_each_factor(shape, true, lanes, [&](unsigned lane, unsigned item, unsigned k) {
    columns[lane % kSize][k] = accumulator.widened(wave[op.inputs[of_b + item]].get(lane));
  });
  if (shape.is_sparse) read_indices(rows, wave[op.inputs.back()], shape, lanes);

  Line b;
  for (unsigned item = 0; item < results; ++item) {
    Register& result = wave.result(op, item);
    result.start();
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const Row& row = rows[8 * bit(lane, 4) + 4 * bit(lane, 5) + item];
      const std::span a(row.factors.data(), shape.depth);
      for (unsigned k = 0; k < shape.depth; ++k) b[k] = columns[lane % kSize][row.partners[k]];
      const Scalar c = wave[op.inputs[of_c + item]].get(lane);
      result.set(lane, row.is_open ? Scalar::partly(0, op.mask(), kArbitrary)
                       : op.format == Format::None
                           ? integer_sum(op, a, b, c)
                           : sum_by_steps(op, accumulator, a, b, c, 64 / shape.width));
    }
  }
  wave.machine.charge(u64{results} * shape.depth);
}

void run_dot4(Wave& wave, const Op& op) {
  const Accumulator accumulator(op);
  Register& result = wave.result(op);
  result.start();
  for (const unsigned lane : Each{wave.active}) {
    std::array<Scalar, 8> factors;
    for (size_t i = 0; i < factors.size(); ++i)
      factors[i] = accumulator.widened(wave[op.inputs[i]].get(lane));
    const std::span all(factors);
    result.set(lane,
               sum_by_steps(op, accumulator, all.first(4), all.last(4), wave[op.inputs[8]].get(lane), 4));
  }
}

void run_transpose(Wave& wave, const Op& op) {
  const unsigned lanes = wave.machine.wave_size;
  expect_whole_wave(wave, op.immediate * lanes == u64{kSize} * kSize);
  for (unsigned item = 0; item < op.immediate; ++item) {
    Register& result = wave.result(op, item);
    result.start();
    for (unsigned lane = 0; lane < lanes; ++lane)
      result.set(lane, wave[op.inputs[lane & 7]].get((lane & 24) + 4 * bit(lane, 5) + item));
  }
}

}  // namespace lanediff::reference
