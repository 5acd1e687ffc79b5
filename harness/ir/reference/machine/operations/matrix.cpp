// The layouts are those of CDNA3, section 7.1.4, and RDNA 3, section 7.9.

#include "reference/machine/machine.h"
#include "reference/machine/operations/matrix_sums.h"

namespace lanediff::reference {
namespace {

constexpr unsigned kWmmaSize = 16;
using Line = std::array<Scalar, kWmmaSize>;

// Every 16 lanes must hold the same matrix, and hardware may take any of the copies.
Line line_of(const Wave& wave, const Op& op, unsigned first_input, unsigned line) {
  Line elements;
  for (unsigned k = 0; k < kWmmaSize; ++k) {
    const Register& copies = wave[op.inputs[first_input + k]];
    elements[k] = copies.get(line);
    for (unsigned lane = line + kWmmaSize; lane < wave.machine.wave_size; lane += kWmmaSize) {
      const Scalar copy = copies.get(lane);
      if (copy.bits != elements[k].bits || copy.doubts != elements[k].doubts)
        elements[k] = Scalar::partly(elements[k].bits, low_bits(op.input_width), kArbitrary);
    }
  }
  return elements;
}

// RDNA 3 takes a dot product for each pair.
Scalar sum_by_pairs(const Op& op, const Accumulator& accumulator, const Line& a, const Line& b, Scalar sum) {
  double slack = 0;
  for (unsigned k = 0; k < kWmmaSize; k += 2) {
    const double addend = accumulator.value(sum);
    sum = accumulator.add(a[k + 1], b[k + 1], accumulator.add(a[k], b[k], sum));
    const double unit = std::max(accumulator.unit(a[k], b[k]), accumulator.unit(a[k + 1], b[k + 1]));
    slack += slack_of_pair(op.format, unit, addend, accumulator.value(sum));
  }
  return loosened(sum, op.format, slack);
}

// Each lane takes the value of the lane that `lanes` names, plus `shift`.
void route(const Register& from, const std::array<u8, kMaxLanes>& lanes, unsigned shift, Register& to) {
  to.start();
  if (from.troubled() == 0) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) to.values[lane] = from.values[lanes[lane] + shift];
  } else {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) to.set(lane, from.get(lanes[lane] + shift));
  }
}

// CDNA 3 may cut each narrow product by the largest one's unit. That does nothing to small whole numbers.
class Alignment {
 public:
  Alignment(const Op& op, const Accumulator& accumulator, const Register& start)
      : op_(op), accumulator_(accumulator) {
    if (is_aligned_) keep_whole(start);
  }

  void note(const Register& a, const Register& b, const Register& sum) {
    if (!is_aligned_) return;
    keep_whole(sum);
    const double least = least_normal(op_.input_format);
    const LaneMask troubled = a.troubled() | b.troubled();
    for (const unsigned lane : Each{troubled})
      units_[lane] = std::max(units_[lane], accumulator_.unit(a.get(lane), b.get(lane)));
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const double unit = unit_of_product(least, to_double(Format::Float, a.values[lane]),
                                          to_double(Format::Float, b.values[lane]));
      units_[lane] = std::max(units_[lane], unit);
    }
  }

  Scalar loosen(const Scalar& sum, unsigned lane, unsigned depth) const {
    return is_aligned_ && !bit(whole_, lane) ? loosened(sum, op_.format, depth * units_[lane]) : sum;
  }

 private:
  void keep_whole(const Register& sums) {
    for (const unsigned lane : Each{whole_}) {
      const Scalar sum = sums.get(lane);
      if (sum.error != 0 || accumulator_.value(sum) != std::trunc(accumulator_.value(sum)))
        whole_ &= ~mask_of(lane);
    }
  }

  const Op& op_;
  const Accumulator& accumulator_;
  const bool is_aligned_ = op_.input_format == Format::Half || op_.input_format == Format::BFloat;
  LaneMask whole_ = kAllBits;
  Errors units_{};
};

}  // namespace

void run_wave_matrix_product(Wave& wave, const Op& op) {
  const unsigned lanes = wave.machine.wave_size;
  const unsigned results = op.inputs.size() - size_t{2} * kWmmaSize;
  if (results * lanes != kWmmaSize * kWmmaSize) stop_unknown("a matrix product for another wave size");
  if (wave.active != low_bits(lanes)) stop_unknown("a matrix product while lanes are off");
  const Accumulator accumulator(op);
  std::array<Line, kWmmaSize> rows;
  std::array<Line, kWmmaSize> columns;
  for (unsigned line = 0; line < kWmmaSize; ++line) {
    rows[line] = line_of(wave, op, 0, line);
    columns[line] = line_of(wave, op, kWmmaSize, line);
    for (Line* factors : {&rows[line], &columns[line]}) {
      for (Scalar& factor : *factors) factor = accumulator.widened(factor);
    }
  }
  // The result's elements lie row by row across the lanes, and then in the next register.
  for (unsigned item = 0; item < results; ++item) {
    Register& result = wave.result(op, item);
    result.start();
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const Line& a = rows[(item * lanes + lane) / kWmmaSize];
      const Line& b = columns[lane % kWmmaSize];
      const Scalar c = wave[op.inputs[2 * kWmmaSize + item]].get(lane);
      result.set(lane, op.format == Format::None ? integer_sum(op, a, b, c)
                                                 : sum_by_pairs(op, accumulator, a, b, c));
    }
  }
  wave.machine.charge(u64{results} * kWmmaSize);
}

void run_matrix_product(Wave& wave, const Op& op) {
  if (wave.active != kAllBits) stop_unknown("a matrix product while lanes are off");
  const MatrixShape shape{bits(op.immediate, 7, 0), bits(op.immediate, 15, 8), bits(op.immediate, 23, 16),
                          bits(op.immediate, 31, 24)};
  const auto [size, depth, blocks, run_length] = shape;
  const unsigned factors = size * depth * blocks / kMaxLanes;
  const unsigned results = size * size * blocks / kMaxLanes;
  const Accumulator accumulator(op);
  std::vector<Register> inputs(2 * factors);
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].start();
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      inputs[i].set(lane, accumulator.widened(wave[op.inputs[i]].get(lane)));
  }
  std::array<Register, 2> terms;
  std::array<Register, 2> sums;

  // A wave is some groups of `size` lanes. They hold further runs of rows, and once those end, further
  // blocks.
  const unsigned groups = kMaxLanes / size;
  const unsigned runs_across = std::min(groups, size / run_length);
  const unsigned blocks_across = groups / runs_across;
  const unsigned items_per_block = size / runs_across;
  for (unsigned item = 0; item < results; ++item) {
    // For each lane, the lane that has the first element of its row of A, and of its column of B.
    std::array<std::array<u8, kMaxLanes>, 2> lines;
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const unsigned group = lane / size;
      const unsigned within = item % items_per_block;
      const unsigned block = item / items_per_block * blocks_across + group / runs_across;
      const unsigned row =
          (within / run_length * runs_across + group % runs_across) * run_length + within % run_length;
      lines[0][lane] = row + size * block;
      lines[1][lane] = lane % size + size * block;
    }
    const Register* sum = &wave[op.inputs[2 * factors + item]];
    Alignment alignment(op, accumulator, *sum);
    for (unsigned k = 0; k < depth; ++k) {
      for (unsigned matrix = 0; matrix < 2; ++matrix)
        route(inputs[matrix * factors + k % factors], lines[matrix], size * blocks * (k / factors),
              terms[matrix]);
      accumulator.add_lanes(terms[0], terms[1], *sum, sums[k % 2]);
      sum = &sums[k % 2];
      alignment.note(terms[0], terms[1], *sum);
    }
    Register& result = wave.result(op, item);
    result.start();
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      result.set(lane, alignment.loosen(sum->get(lane), lane, depth));
  }
  wave.machine.charge(u64{results} * depth);
}

}  // namespace lanediff::reference
