// Float instructions on SGPRs: the scalar unit's (RDNA3.5, section 6.8), and the VALU's transcendentals for
// one lane (RDNA4, section 7.10). Each computes what its vector namesake does.

#include <fmt/format.h>

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

Opcode& add_scalar_form(OpcodeTable& table, const std::string& prefix, const std::string& name) {
  return table.like(prefix + name, "v_" + name).without(Trait::KeepsOtherHalf).with(Trait::ScalarFloat);
}

}  // namespace

void add_scalar_float(OpcodeTable& table) {
  if (!table.has(Feature::SALUFloatInsts)) return;
  for (const char* type : {"f16", "f32"}) {
    for (const char* stem : {"add", "sub", "mul", "fmac", "fmaak", "fmamk", "min", "max", "min_num",
                             "max_num", "minimum", "maximum", "ceil", "floor", "trunc", "rndne"})
      add_scalar_form(table, "s_", fmt::format("{}_{}", stem, type));
    for (const char* relation :
         {"lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"})
      add_scalar_form(table, "s_", fmt::format("cmp_{}_{}", relation, type));
    for (const char* stem : {"exp", "log", "rcp", "rsq", "sqrt"})
      add_scalar_form(table, "v_s_", fmt::format("{}_{}", stem, type)).with(Trait::ScalarResult);
  }
  for (const char* name : {"cvt_f32_i32", "cvt_f32_u32", "cvt_i32_f32", "cvt_u32_f32", "cvt_f16_f32",
                           "cvt_f32_f16", "cvt_pk_rtz_f16_f32"})
    add_scalar_form(table, "s_", name);
  table.like("s_cvt_hi_f32_f16", "s_cvt_f32_f16").with(Trait::ReadsHighHalf);
}

}  // namespace lanediff
