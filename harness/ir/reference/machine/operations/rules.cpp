#include "reference/machine/operations/rules.h"

#include "reference/machine/wave.h"

namespace lanediff::reference {

void run_rule(Wave& wave, const Op& op) {
  const size_t count = op.inputs.size();
  std::array<const Register*, kMaxRuleInputs> inputs;
  std::array<Scalar, kMaxRuleInputs> in;
  const LaneMask active = wave.active;
  bool is_uniform = true;
  LaneMask troubled = 0;
  for (size_t i = 0; i < count; ++i) {
    inputs[i] = &wave[op.inputs[i]];
    is_uniform &= inputs[i]->is_uniform;
    troubled |= inputs[i]->troubled() & active;
  }
  const auto apply = [&](unsigned lane) {
    for (size_t i = 0; i < count; ++i) in[i] = inputs[i]->get(lane);
    return op.rule(op, in.data());
  };
  Register& result = wave.result(op);
  if (is_uniform && troubled == 0) return result.fill(apply(first_lane(active)), active);
  result.start();
  for (const unsigned lane : Each{active & ~troubled}) {
    for (size_t i = 0; i < count; ++i) in[i].bits = inputs[i]->value(lane);
    result.set(lane, op.rule(op, in.data()));
  }
  for (const unsigned lane : Each{troubled}) result.set(lane, apply(lane));
}

}  // namespace lanediff::reference
