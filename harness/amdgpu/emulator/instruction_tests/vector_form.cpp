#include "emulator/instruction_tests/vector_form.h"

#include <fmt/core.h>

namespace lanediff::oracle {
namespace {

using Rest = VectorForm::Rest;

constexpr Slice kLowHalf{0, 16};
constexpr Slice kHighHalf{16, 16};

// RDNA3, sections 7.2.1 and 7.5.1: where no op_sel picks from it, and for bf16.
bool repeats_inline_halves(const VectorRule& rule, const Platform& platform) {
  return platform.has(Feature::GFX11Insts) && ((rule.has(kAccumulates) && rule.has(kPacked)) ||
                                               rule.has_half_result() || rule.name.ends_with("bf16"));
}

class FormMaker {
 public:
  FormMaker(const VectorRule& rule, const Platform& platform, Random& random)
      : rule_(rule), platform_(platform), random_(random) {
    for (unsigned i = 0; i < rule.sources.size(); ++i) {
      SourceForm& source = form_.sources.emplace_back(SourceForm{.reg = 4 + 4 * i});
      const unsigned width = rule.sources[i].width;
      if (has_halves(i)) source.slices[0] = {0, width}, source.slices[1] = {width, width};
    }
    if (rule.has(kAccumulates)) form_.sources.back().reg = form_.result;
    if (rule.has(kLiteralSecond | kLiteralThird)) set_constant(rule.has(kLiteralSecond) ? 1 : 2, true);
    if (rule.has(kKeepsOtherHalf) || (platform.is_rdna() && rule.has_half_result()))
      keep_all_but(rule.has(kWritesHighHalf) ? kHighHalf : kLowHalf);
    if (rule.has(kTruthTable)) form_.truth_table = 1 + random.below(255);
    if (rule.has(kSignedByNeg)) form_.signed_sources = random.below(4);
    form_.drops_flag = writes_only_exec();
  }

  VectorForm plain() { return finish(""); }

  VectorForm short_form() {
    vary_source(0, true);
    overlap_result();
    if (names_halves()) pick_halves(false);
    return finish(rule_.has(kLiteralSecond | kLiteralThird) ? "" : "_e32");
  }

  VectorForm long_form() {
    for (unsigned i = 0; i < written_sources(); ++i) {
      if (random_.one_in(3)) vary_source(i, platform_.is_rdna());
    }
    add_long_modifiers();
    return finish("_e64");
  }

  VectorForm long_dpp_form(DppForm dpp) {
    if (written_sources() == 3 && random_.one_in(3)) vary_source(2, false);
    // From RDNA 3.5 on, the second source may be a scalar too.
    if (platform_.has(Feature::SALUFloatInsts) && written_sources() > 1 &&
        !permutes_second_source(rule_, platform_) && random_.one_in(2))
      vary_source(1, false);
    add_long_modifiers();
    add_dpp(std::move(dpp));
    return finish("_e64_dpp");
  }

  VectorForm sdwa_form() {
    if (has_vega_forms() && random_.one_in(4)) vary_source(random_.below(written_sources()), false);
    if (has_vega_forms() && !rule_.result.width && random_.one_in(2)) form_.flag_out = 20;
    form_.result_slice = {};
    add_neg_and_abs();
    add_output_modifiers(has_vega_forms());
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
    if (!rule_.has(kPacked | kHalfPairs) && !is_dpp8(dpp)) add_neg_and_abs();
    if (names_halves()) pick_halves(false);
    add_dpp(std::move(dpp));
    return finish("_dpp");
  }

 private:
  static bool is_dpp8(const DppForm& dpp) { return dpp.control.starts_with("dpp8"); }
  // GCN 3 has no op_sel, and its SDWA has no scalar operands or output modifier.
  bool has_vega_forms() const { return platform_.has(Feature::GFX9Insts); }
  bool names_halves() const { return platform_.has(Feature::GFX11Insts); }
  bool writes_only_exec() const { return platform_.is_rdna() && rule_.has(kWritesExec); }
  // The dot products with a 16-bit result have pairs, but not the fields for them.
  bool is_vop3p() const { return rule_.has(kPacked | kMixed | kHalfPairs) && !is_narrow_dot(); }
  bool is_narrow_dot() const { return rule_.has(kHalfPairs) && rule_.has_half_result(); }
  bool is_half(unsigned i) const { return rule_.sources[i].width == 16 && !has_halves(i); }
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

  void add_long_modifiers() {
    overlap_result();
    if (is_vop3p()) return add_packed_modifiers();
    // A mask of 32 lanes may be in any register.
    const unsigned odd = platform_.lanes == 32 ? random_.below(2) : 0;
    if (random_.one_in(2)) form_.flag_out = 20 + odd;
    if (random_.one_in(2) && !rule_.has(kImpliedFlag)) form_.flag_in = 22 + odd;
    form_.drops_flag |= platform_.is_rdna() && random_.one_in(5);
    add_neg_and_abs();
    if (has_vega_forms() && random_.one_in(2)) add_op_sel();
    add_output_modifiers();
  }

  void add_dpp(DppForm dpp) {
    trailer_ += ' ' + dpp.control;
    dpp.reads_zero = is_dpp8(dpp) || random_.one_in(2);
    if (!is_dpp8(dpp)) {
      if (random_.one_in(2)) dpp.row_mask = random_.below(16), dpp.bank_mask = random_.below(16);
      trailer_ += fmt::format(" row_mask:{} bank_mask:{}{}", dpp.row_mask, dpp.bank_mask,
                              dpp.reads_zero ? " bound_ctrl:1" : "");
    }
    dpp.fetches_inactive = platform_.is_rdna() && random_.one_in(2);
    if (dpp.fetches_inactive) trailer_ += " fi:1";
    form_.dpp = std::move(dpp);
  }

  void set_constant(unsigned i, bool is_literal) {
    const std::vector<Constant> constants = constants_of(rule_.sources[i]);
    SourceForm& source = form_.sources[i];
    source.file = 'c';
    source.constant = is_literal ? constants.back() : constants[random_.below(constants.size() - 1)];
    if (!platform_.is_rdna() || !has_halves(i)) return;
    if (is_literal) source.constant = constants_of(Kind::named("u32")).back();
    if (is_literal || !repeats_inline_halves(rule_, platform_)) return;
    source.constant.value = (source.constant.value & 0xffff) * 0x10001;
    // For v_pk_fmac_f16 the assembler wants the whole value, and then finds the inline constant itself.
    if (rule_.has(kPacked)) source.constant.text = fmt::format("{:#x}", source.constant.value);
  }

  void vary_source(unsigned i, bool may_be_literal) {
    if (rule_.has(kRepeatsSource)) return;
    // examples_test.cpp has the constants of mixed precision.
    if (rule_.has(kMixed) || random_.one_in(3)) {
      form_.sources[i].file = 's';
      if (platform_.is_rdna() && dwords(rule_.sources[i]) == 1 && random_.one_in(3))
        form_.sources[i].reg = kM0;
    } else if (platform_.is_rdna() && random_.one_in(8)) {
      form_.sources[i].file = 'c';
      form_.sources[i].constant = {"null", 0};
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
      form_.sources[i].neg[0] = form_.sources[i].neg[1] = random_.one_in(3);
      form_.sources[i].abs = random_.one_in(3);
    }
  }

  void add_output_modifiers(bool has_omod = true) {
    if (is_narrow_dot()) return;
    const bool is_float = rule_.result.is_float();
    form_.clamp = (is_float || rule_.has(kSaturates)) && random_.one_in(3);
    if (form_.clamp) trailer_ += " clamp";
    if (!has_omod || !is_float || rule_.has(kPacked | kMixed | kHalfPairs | kHalfPairResult) ||
        !random_.one_in(3))
      return;
    const unsigned choice = random_.below(3);
    form_.output_power = std::array{1, 2, -1}[choice];
    trailer_ += std::array{" mul:2", " mul:4", " div:2"}[choice];
  }

  // Only op_sel reaches the high half of an SGPR.
  void pick_halves(bool has_op_sel) {
    for (unsigned i = 0; i < written_sources(); ++i) {
      const char file = form_.sources[i].file;
      if (is_half(i) && (file == 'v' || (file == 's' && has_op_sel)) && random_.one_in(2))
        form_.sources[i].slices[0] = kHighHalf;
    }
    if (!rule_.has_half_result() || random_.one_in(2)) return;
    keep_all_but(kHighHalf);
    if (rule_.has(kAccumulates)) form_.sources.back().slices[0] = kHighHalf;
  }

  void add_op_sel() {
    pick_halves(true);
    std::string list;
    for (const SourceForm& source : form_.sources) list += source.slices[0].low != 0 ? "1," : "0,";
    list += form_.result_slice.low != 0 ? "1" : "0";
    if (list.find('1') != std::string::npos) trailer_ += " op_sel:[" + list + ']';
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

  void add_packed_modifiers() {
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
  }

  std::string pick_slice(Slice& slice) {
    const unsigned choice = random_.below(8);
    if (choice >= 6) return "DWORD";
    slice = choice < 4 ? Slice{8 * choice, 8} : Slice{16 * (choice - 4), 16};
    return fmt::format("{}_{}", choice < 4 ? "BYTE" : "WORD", choice % 4);
  }

  const char* half_suffix(Slice slice) const { return !names_halves() ? "" : slice.low == 0 ? ".l" : ".h"; }

  std::string mask_text(unsigned reg) const {
    if (reg == kVcc) return platform_.lanes == 32 ? "vcc_lo" : "vcc";
    return register_text('s', reg, platform_.lanes / 32);
  }

  std::string source_text(unsigned i) const {
    const SourceForm& source = form_.sources[i];
    std::string text = source.file == 'c'  ? source.constant.text
                       : source.reg == kM0 ? "m0"
                                           : register_text(source.file, source.reg, dwords(rule_.sources[i]));
    if (source.file == 'v' && is_half(i)) text += half_suffix(source.slices[0]);
    if (source.sign_extends) text = "sext(" + text + ")";
    if (source.abs) text = "|" + text + "|";
    return source.neg[0] && (!has_halves(i) || is_narrow_dot()) ? "-" + text : text;
  }

  VectorForm finish(const char* suffix) {
    std::vector<std::string> operands;
    if (rule_.result.width != 0) operands.push_back(register_text('v', form_.result, dwords(rule_.result)));
    if (rule_.has_half_result() && !rule_.has(kMixed)) operands.back() += half_suffix(form_.result_slice);
    if (rule_.has(kFlagOut) && !writes_only_exec())
      operands.push_back(form_.drops_flag ? "null" : mask_text(form_.flag_out));
    for (unsigned i = 0; i < written_sources(); ++i) operands.push_back(source_text(i));
    if (rule_.has(kFlagIn) && !rule_.has(kImpliedFlag)) operands.push_back(mask_text(form_.flag_in));
    form_.text = rule_.name + suffix;
    for (const std::string& operand : operands)
      form_.text += (&operand == operands.data() ? " " : ", ") + operand;
    if (rule_.has(kTruthTable)) form_.text += fmt::format(" bitop3:{}", form_.truth_table);
    if (rule_.has(kSignedByNeg))
      form_.text += fmt::format(" neg_lo:[{},{},0]", form_.signed_sources % 2, form_.signed_sources / 2);
    form_.text += trailer_;
    return form_;
  }

  const VectorRule& rule_;
  const Platform& platform_;
  Random& random_;
  VectorForm form_;
  std::string trailer_;
};

}  // namespace

VectorForm make_form(const VectorRule& rule, Encoding encoding, const Platform& platform, Random& random) {
  FormMaker maker(rule, platform, random);
  switch (encoding) {
    case Encoding::Plain: return maker.plain();
    case Encoding::Short: return maker.short_form();
    case Encoding::Long: return maker.long_form();
    case Encoding::Sdwa: return maker.sdwa_form();
    case Encoding::Dpp: return maker.dpp_form(random_dpp_control(platform, random));
    case Encoding::LongDpp: break;
  }
  return maker.long_dpp_form(random_dpp_control(platform, random));
}

VectorForm make_dpp_form(const VectorRule& rule, const DppForm& dpp, const Platform& platform,
                         Random& random) {
  return FormMaker(rule, platform, random).dpp_form(dpp);
}

}  // namespace lanediff::oracle
