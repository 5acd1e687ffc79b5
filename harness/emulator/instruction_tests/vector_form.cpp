#include "emulator/instruction_tests/vector_form.h"

#include <fmt/core.h>

namespace lanediff::oracle {
namespace {

using Rest = VectorForm::Rest;

constexpr Slice kLowHalf{0, 16};
constexpr Slice kHighHalf{16, 16};

class FormMaker {
 public:
  FormMaker(const VectorRule& rule, Random& random) : rule_(rule), random_(random) {
    for (unsigned i = 0; i < rule.sources.size(); ++i) {
      SourceForm& source = form_.sources.emplace_back(SourceForm{.reg = 4 + 4 * i});
      const unsigned width = rule.sources[i].width;
      if (has_halves(i)) source.slices[0] = {0, width}, source.slices[1] = {width, width};
    }
    if (rule.has(kAccumulates)) form_.sources.back().reg = form_.result;
    if (rule.has(kLiteralSecond | kLiteralThird)) set_constant(rule.has(kLiteralSecond) ? 1 : 2, true);
    if (rule.has(kKeepsOtherHalf)) keep_all_but(rule.has(kWritesHighHalf) ? kHighHalf : kLowHalf);
    if (rule.has(kTruthTable)) form_.truth_table = 1 + random.below(255);
  }

  VectorForm plain() { return finish(""); }

  VectorForm short_form() {
    vary_source(0, true);
    overlap_result();
    return finish(rule_.has(kLiteralSecond | kLiteralThird) ? "" : "_e32");
  }

  VectorForm long_form() {
    for (unsigned i = 0; i < written_sources(); ++i) {
      if (random_.one_in(3)) vary_source(i, false);
    }
    overlap_result();
    if (rule_.has(kPacked | kMixed | kHalfPairs)) return packed_form();
    if (random_.one_in(2)) form_.flag_out = 20;
    if (random_.one_in(2) && !rule_.has(kImpliedFlag)) form_.flag_in = 22;
    add_neg_and_abs();
    if (random_.one_in(2)) add_op_sel();
    add_output_modifiers();
    return finish("_e64");
  }

  VectorForm sdwa_form() {
    if (random_.one_in(4)) vary_source(random_.below(written_sources()), false);
    if (!rule_.result.width && random_.one_in(2)) form_.flag_out = 20;
    add_neg_and_abs();
    add_output_modifiers();
    if (rule_.result.width != 0) {
      form_.rest = static_cast<Rest>(random_.below(3));
      trailer_ += " dst_sel:" + pick_slice(form_.result_slice) + " dst_unused:UNUSED_" +
                  std::array{"PAD", "SEXT", "PRESERVE"}[static_cast<int>(form_.rest)];
    }
    for (unsigned i = 0; i < written_sources(); ++i) {
      form_.sources[i].sign_extends = !takes_float_modifiers(i) && random_.one_in(2);
      trailer_ += fmt::format(" src{}_sel:{}", i, pick_slice(form_.sources[i].slices[0]));
    }
    return finish("_sdwa");
  }

  VectorForm dpp_form(DppForm dpp) {
    overlap_result();
    if (!rule_.has(kPacked | kHalfPairs)) add_neg_and_abs();
    if (random_.one_in(2)) dpp.row_mask = random_.below(16), dpp.bank_mask = random_.below(16);
    dpp.reads_zero = random_.one_in(2);
    trailer_ = fmt::format(" {} row_mask:{} bank_mask:{}{}", dpp.control, dpp.row_mask, dpp.bank_mask,
                           dpp.reads_zero ? " bound_ctrl:1" : "");
    form_.dpp = std::move(dpp);
    return finish("_dpp");
  }

 private:
  bool has_halves(unsigned i) const { return rule_.has(kPacked) || (rule_.has(kHalfPairs) && i < 2); }
  unsigned written_sources() const { return rule_.sources.size() - rule_.has(kAccumulates); }
  unsigned dwords(const Kind& kind) const { return rule_.has(kPacked) ? kind.width / 16 : kind.dwords(); }
  bool takes_float_modifiers(unsigned i) const {
    return rule_.sources[i].is_float() || rule_.has(kTakesFloatModifiers);
  }

  void keep_all_but(Slice slice) {
    form_.result_slice = slice;
    form_.rest = Rest::Keep;
  }

  void set_constant(unsigned i, bool is_literal) {
    const std::vector<Constant> constants = constants_of(rule_.sources[i]);
    form_.sources[i].file = 'c';
    form_.sources[i].constant =
        is_literal ? constants.back() : constants[random_.below(constants.size() - 1)];
  }

  void vary_source(unsigned i, bool may_be_literal) {
    if (rule_.has(kRepeatsSource)) return;
    // examples_test.cpp has the constants of mixed precision.
    if (rule_.has(kMixed) || random_.one_in(3)) {
      form_.sources[i].file = 's';
    } else {
      set_constant(i, may_be_literal && random_.one_in(2));
    }
  }

  void overlap_result() {
    if (rule_.has(kAccumulates) || rule_.name.find("qsad") != std::string::npos || !random_.one_in(3)) return;
    // An odd distance makes a pair overlap half of another, where the target allows that.
    form_.result = 4 + 4 * random_.below(rule_.sources.size()) + random_.below(3) - 1;
  }

  void add_neg_and_abs() {
    for (unsigned i = 0; i < written_sources() && !rule_.has(kRepeatsSource); ++i) {
      if (!takes_float_modifiers(i) || form_.sources[i].file == 'c') continue;
      form_.sources[i].neg[0] = random_.one_in(3);
      form_.sources[i].abs = random_.one_in(3);
    }
  }

  void add_output_modifiers() {
    const bool is_float = rule_.result.is_float();
    form_.clamp = (is_float || rule_.has(kSaturates)) && random_.one_in(3);
    if (form_.clamp) trailer_ += " clamp";
    if (!is_float || rule_.has(kPacked | kMixed | kHalfPairs | kHalfPairResult) || !random_.one_in(3)) return;
    const unsigned choice = random_.below(3);
    form_.output_power = std::array{1, 2, -1}[choice];
    trailer_ += std::array{" mul:2", " mul:4", " div:2"}[choice];
  }

  void add_op_sel() {
    std::string list;
    bool selects = false;
    for (unsigned i = 0; i < rule_.sources.size(); ++i) {
      const bool is_high = rule_.sources[i].width == 16 && form_.sources[i].file != 'c' && random_.one_in(2);
      if (is_high) form_.sources[i].slices[0] = kHighHalf;
      list += is_high ? "1," : "0,";
      selects |= is_high;
    }
    const bool is_high = rule_.result.width == 16 && !rule_.has(kHalfPairResult) && random_.one_in(2);
    if (is_high) keep_all_but(kHighHalf);
    if (selects || is_high) trailer_ += fmt::format(" op_sel:[{}{:d}]", list, is_high);
  }

  // Adds a list of random bits, one for each source, and has `apply` take each to heart.
  void add_list(const char* name,
                const std::function<bool(SourceForm&, unsigned index, bool wanted)>& apply) {
    trailer_ += fmt::format(" {}:[", name);
    for (unsigned i = 0; i < written_sources(); ++i) {
      trailer_ += apply(form_.sources[i], i, random_.one_in(2)) ? "1," : "0,";
    }
    trailer_.back() = ']';
  }

  VectorForm packed_form() {
    if (rule_.has(kMixed)) {
      add_neg_and_abs();
      add_list("op_sel", [](SourceForm& source, unsigned, bool high) {
        return source.slices[0] = high ? kHighHalf : kLowHalf, high;
      });
      add_list("op_sel_hi", [](SourceForm& source, unsigned, bool is_half) {
        if (!is_half) source.slices[0] = {};
        return source.is_half = is_half;
      });
    } else if (!rule_.has(kAccumulates)) {
      for (unsigned half = 0; half < 2 && rule_.has(kPacked); ++half) {
        add_list(half == 0 ? "op_sel" : "op_sel_hi", [&](SourceForm& source, unsigned i, bool high) {
          source.slices[half].low = high ? rule_.sources[i].width : 0;
          return high;
        });
      }
      for (unsigned half = 0; half < 2 && rule_.result.is_float(); ++half) {
        add_list(half == 0 ? "neg_lo" : "neg_hi", [&](SourceForm& source, unsigned i, bool neg) {
          return source.neg[half] = neg && has_halves(i);
        });
      }
    }
    add_output_modifiers();
    return finish("_e64");
  }

  std::string pick_slice(Slice& slice) {
    const unsigned choice = random_.below(8);
    if (choice >= 6) return "DWORD";
    slice = choice < 4 ? Slice{8 * choice, 8} : Slice{16 * (choice - 4), 16};
    return fmt::format("{}_{}", choice < 4 ? "BYTE" : "WORD", choice % 4);
  }

  std::string source_text(unsigned i) const {
    const SourceForm& source = form_.sources[i];
    std::string text = source.file == 'c' ? source.constant.text
                                          : register_text(source.file, source.reg, dwords(rule_.sources[i]));
    if (source.sign_extends) text = "sext(" + text + ")";
    if (source.abs) text = "|" + text + "|";
    return source.neg[0] && !has_halves(i) ? "-" + text : text;
  }

  VectorForm finish(const char* suffix) {
    const auto mask = [](unsigned reg) { return reg == kVcc ? "vcc" : register_text('s', reg, 2); };
    std::vector<std::string> operands;
    if (rule_.result.width != 0) operands.push_back(register_text('v', form_.result, dwords(rule_.result)));
    if (rule_.has(kFlagOut)) operands.push_back(mask(form_.flag_out));
    for (unsigned i = 0; i < written_sources(); ++i) operands.push_back(source_text(i));
    if (rule_.has(kFlagIn) && !rule_.has(kImpliedFlag)) operands.push_back(mask(form_.flag_in));
    form_.text = rule_.name + suffix;
    for (const std::string& operand : operands)
      form_.text += (&operand == operands.data() ? " " : ", ") + operand;
    if (rule_.has(kTruthTable)) form_.text += fmt::format(" bitop3:{}", form_.truth_table);
    form_.text += trailer_;
    return form_;
  }

  const VectorRule& rule_;
  Random& random_;
  VectorForm form_;
  std::string trailer_;
};

}  // namespace

VectorForm make_form(const VectorRule& rule, Encoding encoding, Random& random) {
  FormMaker maker(rule, random);
  switch (encoding) {
    case Encoding::Plain: return maker.plain();
    case Encoding::Short: return maker.short_form();
    case Encoding::Long: return maker.long_form();
    case Encoding::Sdwa: return maker.sdwa_form();
    case Encoding::Dpp: break;
  }
  // The quad permutes come last, and would crowd out the rest.
  return maker.dpp_form(dpp_controls()[random.below(dpp_controls().size() - 240)]);
}

VectorForm make_dpp_form(const VectorRule& rule, const DppForm& dpp, Random& random) {
  return FormMaker(rule, random).dpp_form(dpp);
}

}  // namespace lanediff::oracle
