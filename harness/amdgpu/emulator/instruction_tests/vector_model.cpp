// All that happens around a rule: operand selection, modifiers, modes and masks (Vega 7nm, sections 6.2
// to 6.7).

#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/vector_form.h"

namespace lanediff::oracle {
namespace {

using Rest = VectorForm::Rest;

class Model {
 public:
  Model(const VectorRule& rule, const VectorForm& form, const State& before, const State& actual)
      : rule_(rule),
        form_(form),
        before_(before),
        actual_(actual),
        exec_(before.exec()),
        is_rdna4_(before.platform.has(Feature::GFX12Insts)),
        mode_(before.mode | (is_rdna4_ ? mode::kIeee | mode::kDx10Clamp : 0)),
        always_flushes_(rule.has(kAlwaysFlushes) ||
                        (rule.has(kHalfPairs) && before.platform.subtarget->has(Feature::GFX90AInsts))),
        dpp_source_(permutes_second_source(rule, before.platform) ? 1 : 0) {}

  State after() const {
    State state = before_;
    u64 flags = 0;
    for (const unsigned lane : LanesOf(exec_)) {
      if (!is_written(lane)) continue;
      Wide value = 0;
      for (unsigned half = 0; half <= rule_.has(kPacked); ++half) {
        Lane inputs = lane_of(lane, half);
        value |= finished(rule_.compute(inputs), inputs, half) << half * rule_.result.width;
        if (inputs.flag) flags |= lane_bit(lane);
      }
      state.set_vector(form_.result, lane, dwords(rule_.result), placed(value, lane));
    }
    if (rule_.has(kFlagOut) && !form_.drops_flag) state.set_mask(form_.flag_out, flags);
    if (rule_.has(kWritesExec)) state.set_mask(kExec, flags);
    return state;
  }

 private:
  unsigned dwords(const Kind& kind) const { return rule_.has(kPacked) ? kind.width / 16 : kind.dwords(); }

  // MODE has each field for f32, and two bits further up for f16 and f64.
  unsigned mode_field(const FloatFormat& format, unsigned low) const {
    return mode_ >> (low + (format.width() == 32 ? 0 : 2)) & 3;
  }
  bool keeps_inputs(const FloatFormat& format) const {
    if (always_flushes_) return false;
    // MODE has no say over bf16.
    return rule_.has(kNeverFlushesSources) || format.mantissa_bits == kBrain.mantissa_bits ||
           bit(mode_field(format, 4), 0);
  }

  bool has_dpp_source(unsigned lane) const {
    const int from = form_.dpp->source_of(static_cast<int>(lane));
    return from >= 0 && (form_.dpp->fetches_inactive || bit(exec_, from));
  }

  bool is_written(unsigned lane) const {
    if (!form_.dpp) return true;
    return bit(form_.dpp->row_mask, lane / 16) && bit(form_.dpp->bank_mask, lane / 4 % 4) &&
           (form_.dpp->reads_zero || has_dpp_source(lane));
  }

  Wide fetched(unsigned i, unsigned lane) const {
    const SourceForm& source = form_.sources[i];
    if (source.file == 'c') return source.constant.value;
    if (source.file == 's') return before_.pair(source.reg);
    if (i == dpp_source_ && form_.dpp) {
      if (!has_dpp_source(lane)) return 0;
      lane = form_.dpp->source_of(static_cast<int>(lane));
    }
    return before_.vector(source.reg, lane, dwords(rule_.sources[i]));
  }

  Wide operand(unsigned i, unsigned lane, unsigned half) const {
    const SourceForm& source = form_.sources[i];
    const Kind& kind = rule_.sources[i];
    Wide value = fetched(i, lane);
    if (const Slice slice = source.slices[half]; slice.width != 0) {
      value = (source.sign_extends ? signed_field : field)(value, slice.low, slice.width);
    }
    value = kind.wrapped(value);
    if (source.is_half) value = kSingle.from(kHalf.value(keeps_inputs(kHalf) ? value : kHalf.flushed(value)));
    if (source.abs) value &= ~(Wide{1} << (kind.width - 1));
    if (source.neg[half]) value ^= Wide{1} << (kind.width - 1);
    return kind.is_float() && !keeps_inputs(kind.format) ? kind.format.flushed(value) : value;
  }

  Lane lane_of(unsigned lane, unsigned half) const {
    const size_t count = form_.sources.size();
    const FloatFormat& out = rule_.result.format;
    const bool ignores_rounding = rule_.has(kApproximate) && out.width() < 64;
    return {.a = operand(0, lane, half),
            .b = count > 1 ? operand(1, lane, half) : 0,
            .c = count > 2 ? operand(2, lane, half) : 0,
            .a_high = static_cast<u64>(rule_.has(kHalfPairs) ? operand(0, lane, 1) : 0),
            .b_high = static_cast<u64>(rule_.has(kHalfPairs) ? operand(1, lane, 1) : 0),
            .flag = rule_.has(kFlagIn) && bit(before_.pair(form_.flag_in), lane),
            .id = lane,
            .mode = mode_,
            .truth_table = form_.truth_table,
            .signed_sources = form_.signed_sources,
            .in = rule_.sources[0].format,
            .out = ignores_rounding ? out : out.rounded(static_cast<Rounding>(mode_field(out, 0)))};
  }

  u64 with_output_modifiers(u64 value, const FloatFormat& f) const {
    const bool mode_flushes = !bit(mode_field(f, 4), 1) && !rule_.has(kNeverFlushesResult);
    if (always_flushes_) value = f.flushed(value);
    const bool scales =
        is_rdna4_ || ((mode_flushes || rule_.has(kAlwaysScales)) && (mode_ & mode::kIeee) == 0);
    if (form_.output_power != 0 && scales) {
      const bool underflows = f.exponent(value) + form_.output_power <= 0;
      value = f.exponent(value) == 0 ? 0 : underflows ? value & f.sign() : f.scale(value, form_.output_power);
    }
    return clamped(mode_flushes ? f.flushed(value) : value, f);
  }

  u64 clamped(u64 value, const FloatFormat& f) const {
    if (!form_.clamp) return value;
    if (f.is_nan(value)) return (mode_ & mode::kDx10Clamp) != 0 ? 0 : value;
    return f.is_negative(value) ? 0 : std::min(value, f.one());
  }

  // `expected`, with the bits that the emulator gave where those are just as right.
  u64 tolerated(u64 expected, const FloatFormat& f, unsigned lane, unsigned half) const {
    const Slice slice = form_.result_slice;
    const unsigned shown = slice.width == 0 ? f.width() : std::min(slice.width, f.width());
    const u64 seen = field(actual_.vector(form_.result, lane, 2), slice.low + half * f.width(), shown);
    const auto agrees = [&](u64 candidate) { return (candidate & low_bits(shown)) == seen; };
    if (f.is_nan(expected)) {
      const bool is_ieee = (mode_ & mode::kIeee) != 0;
      if (rule_.has(kExactNan) && is_ieee && !form_.clamp && form_.output_power == 0) return expected;
      const bool may_signal = f.is_signaling(expected) || !is_ieee;
      return shown < f.width() || (f.is_nan(seen) && (may_signal || !f.is_signaling(seen))) ? seen : expected;
    }
    const bool may_be_off = rule_.has(kApproximate) && !f.is_zero(expected);
    return may_be_off && (agrees(expected + 1) || agrees(expected - 1)) ? seen : expected;
  }

  Wide finished(Wide value, const Lane& lane, unsigned half) const {
    const Kind& kind = rule_.result;
    if (lane.is_unspecified) return actual_.vector(form_.result, lane.id, kind.dwords());
    if (rule_.has(kHalfPairResult)) {
      const auto part = [&](unsigned i) {
        return tolerated(clamped(field(value, 16 * i, 16), kind.format), kind.format, lane.id, i);
      };
      return part(1) << 16 | part(0);
    }
    if (kind.is_float()) return tolerated(with_output_modifiers(value, lane.out), kind.format, lane.id, half);
    if (kind.width > 64) return value;
    return field(form_.clamp ? kind.saturated(value) : value, 0, kind.width);
  }

  Wide placed(Wide value, unsigned lane) const {
    const auto [low, width] = form_.result_slice;
    if (width == 0) return value;
    const Wide kept =
        form_.rest == Rest::Keep ? before_.v[form_.result][lane] & ~(low_bits(width) << low) : 0;
    return kept | (form_.rest == Rest::SignExtend ? signed_field : field)(value, 0, width) << low;
  }

  const VectorRule& rule_;
  const VectorForm& form_;
  const State& before_;
  const State& actual_;
  u64 exec_;
  // It always makes NaNs quiet, clamps them to zero, and obeys the output modifier (RDNA4, section 7.2.3.1).
  bool is_rdna4_;
  u32 mode_;
  // Float dot products do on CDNA2 and its successors (section 6.4 there).
  bool always_flushes_;
  unsigned dpp_source_;
};

}  // namespace

State expected_after(const VectorRule& rule, const VectorForm& form, const State& before,
                     const State& actual) {
  return Model(rule, form, before, actual).after();
}

}  // namespace lanediff::oracle
