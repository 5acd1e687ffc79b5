#include "reference/machine/operations/control.h"

#include "reference/machine/machine.h"
#include "reference/machine/operations/rules.h"
#include "support/simd.h"

namespace lanediff::reference {
namespace {

void check_condition(Wave& wave, const Op& op, const Register& condition) {
  for (const unsigned lane : Each{condition.troubled() & wave.active}) {
    const Scalar value = condition.get(lane).as_bits();
    if ((value.doubts & (kPoison | kUndef)) != 0) {
      stop_undefined(fmt::format("a branch on {} in {}", value.is_poison() ? "poison" : "undef",
                                 wave.name_of_lane(lane)));
    }
    if (value.doubts == 0) continue;
    wave.machine.note_open_choice(
        (value.doubts & kArbitrary) != 0
            ? "a branch depends on a value that the kernel leaves open"
            : "a branch depends on rounding, or on an address or set of lanes that a build chooses",
        op.site);
  }
}

[[gnu::always_inline]] inline void keep_in_range(Wave& wave, const Op& op) {
  const Register& input = wave[op.inputs[0]];
  if (input.is_uniform || (input.troubled() & wave.active) != 0) return run_rule(wave, op);
  const u64 lower = op.inputs[1].constant->values[0];
  const u64 count = (op.inputs[2].constant->values[0] - lower) & op.mask();
  LaneMask outside = 0;
  const u64 mask = op.mask();
  for (unsigned lane = 0; lane < kMaxLanes; ++lane)
    outside |= kLaneMasks[lane] & -u64{((input.values[lane] - lower) & mask) >= count};
  (outside & wave.active) != 0 ? run_rule(wave, op) : run_copy(wave, op);
}

}  // namespace

void run_jump(Wave& wave, const Op& op) { wave.jump(op.immediate); }

void run_branch(Wave& wave, const Op& op) {
  const Register& condition = wave[op.inputs[0]];
  check_condition(wave, op, condition);
  const LaneMask taken = condition.lanes_with(1, wave.active);
  if (taken == 0 || taken == wave.active) return wave.jump(op.immediate + (taken == 0 ? 1 : 0));
  wave.send(op.immediate, taken);
  wave.send(op.immediate + 1, wave.active & ~taken);
  wave.go_on();
}

void run_switch(Wave& wave, const Op& op) {
  const Register& condition = wave[op.inputs[0]];
  check_condition(wave, op, condition);
  LaneMask rest = wave.active;
  for (size_t i = 1; i < op.inputs.size() && rest != 0; ++i) {
    const LaneMask taken = condition.lanes_with(op.inputs[i].constant->values[0], rest);
    wave.send(op.immediate + i, taken);
    rest &= ~taken;
  }
  wave.send(op.immediate, rest);
  wave.go_on();
}

void run_call(Wave& wave, const Op& op) { wave.call(op); }

void run_return(Wave& wave, const Op& op) { wave.leave(op); }

void run_end_of_program(Wave& wave, const Op&) { wave.end_active_lanes(); }

void run_stop(Wave&, const Op& op) { throw Stop{static_cast<ReferenceRun::End>(op.immediate), op.text}; }

void run_copy(Wave& wave, const Op& op) {
  wave.result(op).held = 0;
  run_keep(wave, op);
}

void run_keep(Wave& wave, const Op& op) { wave.result(op).merge(wave[op.inputs[0]], wave.active); }

// Padding passes through correct code, so a value counts as undef only if all of it is. Libraries hand even
// those on, as to a shuffle, and compilers seldom make use of it: a build that gives the reference's outputs
// has not.
void run_require_defined(Wave& wave, const Op& op) {
  LaneMask poisoned = 0;
  LaneMask blank = wave.active;
  for (const Operand& input : op.inputs) {
    poisoned |= wave[input].poisoned & wave.active;
    blank &= wave[input].blank;
  }
  if (poisoned != 0)
    stop_undefined(fmt::format("{} is poison in {}", op.text, wave.name_of_lane(first_lane(poisoned))));
  if (blank != 0 && !wave.machine.open_choice)
    wave.machine.note_open_choice(fmt::format("{} is undef", op.text), op.site);
}

void run_assume(Wave& wave, const Op& op) {
  const Register& condition = wave[op.inputs[0]];
  const LaneMask broken = (condition.lanes_with(0, wave.active) & ~condition.doubtful) |
                          ((condition.poisoned | condition.blank) & wave.active);
  if (broken != 0)
    stop_undefined(fmt::format("an assumption is false in {}", wave.name_of_lane(first_lane(broken))));
}

void run_select(Wave& wave, const Op& op) {
  const Register& condition = wave[op.inputs[0]];
  if ((condition.troubled() & wave.active) != 0 || op.has(kNoNans | kNoInfinities | kNoSignedZeros))
    return run_rule(wave, op);
  const LaneMask first = condition.lanes_with(1, wave.active);
  Register& result = wave.result(op);
  result.held = 0;
  result.merge(wave[op.inputs[1]], first);
  result.merge(wave[op.inputs[2]], wave.active & ~first);
}

Scalar select_rule(const Op& op, const Scalar* in) {
  if (in[0].is_poison()) return in[0];
  const Scalar& chosen = in[in[0].bits != 0 ? 1 : 2];
  if (in[0].doubts != 0) {
    const Scalar any = either(chosen, in[in[0].bits != 0 ? 2 : 1], op.format, in[0].doubts);
    return any.doubts == kApproximate ? any : Scalar::partly(any.bits, any.unknown & op.mask(), any.doubts);
  }
  if (op.format == Format::None || (chosen.doubts & ~kApproximate) != 0) return chosen;
  const double value = to_double(op.format, chosen.bits);
  if ((op.has(kNoNans) && std::isnan(value)) || (op.has(kNoInfinities) && std::isinf(value)))
    return Scalar::poison();
  return op.has(kNoSignedZeros) && value == 0 ? Scalar::approximate(chosen.bits, op.format, chosen.error)
                                              : chosen;
}

Scalar freeze_rule(const Op& op, const Scalar* in) {
  if ((in[0].doubts & (kPoison | kUndef)) == 0) return in[0];
  return Scalar::partly(in[0].bits, in[0].unknown & op.mask(),
                        (in[0].doubts & ~(kPoison | kUndef)) | kArbitrary);
}

void run_range(Wave& wave, const Op& op) {
  static const auto best = SimdVersions<keep_in_range>::best();
  best(wave, op);
}

Scalar range_rule(const Op& op, const Scalar* in) {
  const bool is_inside = ((in[0].bits - in[1].bits) & op.mask()) < ((in[2].bits - in[1].bits) & op.mask());
  return is_inside || in[0].doubts != 0 ? in[0] : Scalar::poison();
}

}  // namespace lanediff::reference
