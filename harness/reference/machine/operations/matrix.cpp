// The layouts are those of CDNA3, section 7.1.4.

#include "reference/machine/machine.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/lanes.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

// Adds one product at a time. Processors differ in their order, their rounding and their denormals.
class Accumulator {
 public:
  explicit Accumulator(const Op& op) {
    widening_ = {.inputs = Parts(1),
                 .flags = kFlushesInputs,
                 .width = op.width,
                 .format = op.format,
                 .input_format = op.input_format};
    step_ = {.inputs = Parts(3),
             .flags = kFlushesInputs | kFlushesResult | kReassociates | kNoSignedZeros,
             .width = op.width,
             .format = op.format,
             .input_format = op.format};
  }

  Scalar widened(const Scalar& factor) const {
    return step_.format == Format::None ? factor : evaluate(widening_, &factor, kConversion);
  }

  Scalar add(const Scalar& a, const Scalar& b, const Scalar& sum) const {
    const std::array in{a, b, sum};
    if (step_.format != Format::None) return evaluate(step_, in.data(), kUnfusedProduct);
    return blurred(step_, in.data(), sign_extend(a.bits, 8) * sign_extend(b.bits, 8) + sum.bits);
  }

 private:
  Op widening_;
  Op step_;
};

}  // namespace

void run_matrix_product(Wave& wave, const Op& op) {
  if (wave.active != kAllBits) stop_unknown("a matrix product while lanes are off");
  const MatrixShape shape{bits(op.immediate, 7, 0), bits(op.immediate, 15, 8), bits(op.immediate, 23, 16),
                          bits(op.immediate, 31, 24)};
  const auto [size, depth, blocks, run_length] = shape;
  const unsigned factors = size * depth * blocks / kMaxLanes;
  const unsigned results = size * size * blocks / kMaxLanes;
  const Accumulator accumulator(op);
  std::vector<std::array<Scalar, kMaxLanes>> inputs(2 * factors);
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (unsigned lane = 0; lane < kMaxLanes; ++lane)
      inputs[i][lane] = accumulator.widened(wave[op.inputs[i]].get(lane));
  }
  const auto factor = [&](unsigned matrix, unsigned block, unsigned line, unsigned k) {
    return inputs[matrix * factors + k % factors][line + size * (block + blocks * (k / factors))];
  };

  // A wave is some groups of `size` lanes. They hold further runs of rows, and once those end, further
  // blocks.
  const unsigned groups = kMaxLanes / size;
  const unsigned runs_across = std::min(groups, size / run_length);
  const unsigned blocks_across = groups / runs_across;
  const unsigned items_per_block = size / runs_across;
  for (unsigned item = 0; item < results; ++item) {
    Register& result = wave.result(op, item);
    result.start();
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      const unsigned group = lane / size;
      const unsigned within = item % items_per_block;
      const unsigned block = item / items_per_block * blocks_across + group / runs_across;
      const unsigned row =
          (within / run_length * runs_across + group % runs_across) * run_length + within % run_length;
      Scalar sum = wave[op.inputs[2 * factors + item]].get(lane);
      for (unsigned k = 0; k < depth; ++k)
        sum = accumulator.add(factor(0, block, row, k), factor(1, block, lane % size, k), sum);
      result.set(lane, sum);
    }
  }
  wave.machine.charge(u64{results} * depth);
}

}  // namespace lanediff::reference
