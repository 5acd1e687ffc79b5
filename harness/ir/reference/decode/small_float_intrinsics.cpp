// Conversions to and from floats of 8 bits and fewer (CDNA3, section 7.2; CDNA4, section 7.3).

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringSwitch.h>

#include "reference/decode/decoder.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/rules.h"

namespace lanediff::reference {
namespace {

using llvm::APFloat;
using Semantics = llvm::APFloatBase::Semantics;

constexpr u64 kUnitScale = 0x3f80'0000;

std::optional<Semantics> semantics_named(const Decoder& decoder, llvm::StringRef name) {
  const bool is_fnuz = decoder.tables.freedom.has_fnuz_floats;
  return llvm::StringSwitch<std::optional<Semantics>>(name)
      .Case("fp8", is_fnuz ? APFloat::S_Float8E4M3FNUZ : APFloat::S_Float8E4M3FN)
      .Case("bf8", is_fnuz ? APFloat::S_Float8E5M2FNUZ : APFloat::S_Float8E5M2)
      .Case("fp6", APFloat::S_Float6E2M3FN)
      .Case("bf6", APFloat::S_Float6E3M2FN)
      .Case("fp4", APFloat::S_Float4E2M1FN)
      .Default(std::nullopt);
}

const llvm::fltSemantics& semantics_of(const Op& op) {
  return APFloat::EnumToSemantics(static_cast<Semantics>(op.immediate));
}

u16 width_of(Semantics semantics) { return APFloat::getSizeInBits(APFloat::EnumToSemantics(semantics)); }

// Only a scale's exponent counts.
double factor_of(const Scalar& scale) {
  const u64 exponent = bits(scale.bits, 30, 23);
  return exponent == 0xff ? NAN : Half::power_of_two(static_cast<i64>(exponent) - 127);
}

Scalar unsettled(const Op& op, const Scalar& value) {
  return Scalar::partly(value.bits, op.mask(), value.as_bits().doubts | kUnsettled);
}

// The inputs are the code and the scale. What MODE may flush or clamp is left open.
Scalar widen_rule(const Op& op, const Scalar* in) {
  const APFloat small(semantics_of(op), llvm::APInt(op.input_width, in[0].bits));
  const double value = small.convertToDouble() * factor_of(in[1]);
  const Scalar result = blurred(op, in, from_double(op.format, value));
  if (result.doubts != 0) return result;
  if (std::isnan(value)) return Scalar::approximate(result.bits, op.format, 0);
  // A matrix instruction aligns a denormal as it does the least normal number, and so keeps fewer bits of the
  // others.
  if (op.has(kRough) && small.isDenormal())
    return Scalar::approximate(result.bits, op.format, std::fabs(value) * 0x1p-12);
  const bool is_in_range =
      value == 0 || std::isinf(value) ||
      (std::fabs(value) >= least_normal(op.format) && std::isfinite(rounded(op.format, value)));
  return is_in_range ? result : unsettled(op, result);
}

// The inputs are the value and the scale. With kRough it rounds up or down by chance.
Scalar narrow_rule(const Op& op, const Scalar* in) {
  const Interval input = interval_of(in[0], op.input_format);
  const double largest = APFloat::getLargest(semantics_of(op)).convertToDouble();
  bool is_open =
      in[1].doubts != 0 || (input.value != 0 && std::fabs(input.value) < least_normal(op.input_format));
  const auto code_of = [&](double value, llvm::RoundingMode rounding) {
    value /= factor_of(in[1]);
    // Whether 8 bits saturate is up to MODE. The narrower ones always do.
    is_open |= std::isnan(value) || (std::fabs(value) > largest && op.width == 8);
    APFloat small(std::isnan(value) ? 0 : std::clamp(value, -largest, largest));
    bool is_inexact = false;
    small.convert(semantics_of(op), rounding, &is_inexact);
    return small.bitcastToAPInt().getZExtValue();
  };
  using enum llvm::RoundingMode;
  const auto [least, most] = ends_of(input, op.input_format);
  const u64 code = code_of(input.value, NearestTiesToEven);
  const u64 open = (code ^ code_of(least, op.has(kRough) ? TowardNegative : NearestTiesToEven)) |
                   (code ^ code_of(most, op.has(kRough) ? TowardPositive : NearestTiesToEven));
  if (input.error == INFINITY) return blurred(op, in, code);
  return is_open ? unsettled(op, blurred(op, in, code))
                 : Scalar::partly(code, low_bits(std::bit_width(open)), kUnsettled);
}

class Conversion {
 public:
  // `form` is such as scalef32.sr.pk.
  Conversion(Decoder& decoder, const llvm::CallInst& call, llvm::StringRef form)
      : decoder_(decoder),
        call_(call),
        arguments_(call.arg_begin(), call.arg_end()),
        is_stochastic_(form.contains("sr")),
        is_scaled_(form.starts_with("scalef32")),
        count_(form.ends_with("pk32") || form.ends_with("2xpk16") ? 32
               : form.ends_with("pk")                             ? 2
                                                                  : 1) {
    if (count_ != 32)
      first_ = count_ * llvm::cast<llvm::ConstantInt>(arguments_.pop_back_val())->getZExtValue();
    scale_ = is_scaled_ ? decoder.scalar(arguments_.pop_back_val()) : decoder.number(kUnitScale);
  }

  std::optional<Parts> widen(Semantics from) {
    const Fields& results = decoder_.fields(&call_);
    if (arguments_.size() != 1 || results.size() != count_) return std::nullopt;
    const Parts codes = codes_in(arguments_[0], from);
    if (first_ + count_ > codes.size()) return std::nullopt;
    Parts parts;
    for (const Field& field : results)
      parts.push_back(widened(decoder_, codes[first_ + parts.size()], scale_, from, field, 0));
    return parts;
  }

  std::optional<Parts> narrow(Semantics to) {
    const u16 width = width_of(to);
    Parts codes(count_);
    // What it keeps comes before the values if there is a scale, and otherwise last.
    if (count_ != 32) codes = codes_in(is_scaled_ ? arguments_.front() : arguments_.back(), to);
    if (count_ != 32) arguments_.erase(is_scaled_ ? arguments_.begin() : arguments_.end() - 1);
    if (is_stochastic_) arguments_.pop_back();
    if (first_ + count_ > codes.size() || arguments_.size() * decoder_.fields(arguments_[0]).size() != count_)
      return std::nullopt;
    for (size_t i = 0; i < count_; ++i) {
      const llvm::Value* values = arguments_[i % arguments_.size()];
      codes[first_ + i] =
          decoder_.apply(narrow_rule, {.inputs = {decoder_.parts(values)[i / arguments_.size()], scale_},
                                       .flags = is_stochastic_ ? kRough : 0U,
                                       .immediate = to,
                                       .width = width,
                                       .input_format = decoder_.fields(values)[0].format});
    }
    return decoder_.repack(codes, Fields(codes.size(), {.width = width}), decoder_.fields(&call_));
  }

  static Operand widened(Decoder& decoder, Operand code, Operand scale, Semantics from, const Field& to,
                         u32 flags) {
    return decoder.apply(widen_rule, {.inputs = {code, scale},
                                      .flags = flags,
                                      .immediate = from,
                                      .width = to.width,
                                      .input_width = width_of(from),
                                      .format = to.format});
  }

 private:
  Parts codes_in(const llvm::Value* value, Semantics semantics) {
    const u16 width = width_of(semantics);
    return decoder_.repack(decoder_.parts(value), decoder_.fields(value),
                           Fields(value->getType()->getPrimitiveSizeInBits() / width, {.width = width}));
  }

  Decoder& decoder_;
  const llvm::CallInst& call_;
  llvm::SmallVector<const llvm::Value*> arguments_;
  const bool is_stochastic_;
  const bool is_scaled_;
  const size_t count_;
  // The first code that it reads or writes.
  size_t first_ = 0;
  Operand scale_;
};

}  // namespace

std::optional<Parts> factors_as_bfloats(Decoder& decoder, const Parts& codes, llvm::StringRef format) {
  const std::optional<Semantics> from = semantics_named(decoder, format);
  if (!from) return std::nullopt;
  Parts factors;
  for (const Operand& code : codes)
    factors.push_back(Conversion::widened(decoder, code, decoder.number(kUnitScale), *from,
                                          {0, 16, Format::BFloat}, kRough));
  return factors;
}

std::optional<Parts> decode_small_float_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                                  std::string_view full_name) {
  llvm::StringRef name = full_name;
  if (!name.consume_front("amdgcn.cvt.")) return std::nullopt;
  const auto [rest, from] = name.rsplit('.');
  const auto [form, to] = rest.contains('.') ? rest.rsplit('.') : std::pair(llvm::StringRef(), rest);
  constexpr std::array kForms{"",
                              "pk",
                              "sr",
                              "scalef32",
                              "scalef32.pk",
                              "scalef32.sr",
                              "scalef32.sr.pk",
                              "scalef32.pk32",
                              "scalef32.sr.pk32",
                              "scalef32.2xpk16"};
  const std::optional<Semantics> small = semantics_named(decoder, semantics_named(decoder, from) ? from : to);
  const bool has_selector = llvm::isa<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1));
  // The others are a later generation's, or fill half of a register.
  if (!small || !llvm::is_contained(kForms, form) ||
      (!has_selector && !form.ends_with("32") && !form.ends_with("16")) ||
      (!form.starts_with("scalef32") && to != "f32" && from != "f32") || (form == "scalef32" && to != "f32"))
    return std::nullopt;
  Conversion conversion(decoder, call, form);
  return semantics_named(decoder, from) ? conversion.widen(*small) : conversion.narrow(*small);
}

}  // namespace lanediff::reference
