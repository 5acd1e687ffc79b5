#include "ir/text/older_spelling.h"

#include <gtest/gtest.h>

namespace lanediff::ir {
namespace {

TEST(OlderSpelling, GivesEachFloatItsBits) {
  const std::pair<const char*, const char*> cases[] = {
      {"float f0x3F22F983", "float 0x3FE45F3060000000"},
      {"fadd float %x, 1.000000e-01", "fadd float %x, 0x3FB99999A0000000"},
      {"phi half [ -inf, %a ], [ f0x3C01, %b ]", "phi half [ 0xHFC00, %a ], [ 0xH3C01, %b ]"},
      {"<float +inf, float +qnan>", "<float 0x7FF0000000000000, float 0x7FF8000000000000>"},
      {"float -nan(0x1), float +snan(0x1)", "float 0xFFF8000020000000, float 0x7FF0000020000000"},
      {"bfloat 1.000000e-01", "bfloat 0xR3DCD"},
      {"double 0x1.8p+1", "double 0x4008000000000000"},
  };
  for (const auto& [newer, older] : cases) EXPECT_EQ(in_older_spelling(newer), older);
}

TEST(OlderSpelling, KeepsDenormalModesAndDropsHints) {
  EXPECT_EQ(in_older_spelling("{ nooutline denormal_fpenv(dynamic, float: preservesign|ieee) }"),
            R"({  "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="preserve-sign,ieee" })");
  EXPECT_EQ(in_older_spelling("%f = sitofp contract i32 %i to float"), "%f = sitofp  i32 %i to float");
  EXPECT_EQ(in_older_spelling("<2 x ptr> splat (ptr null)"), "<2 x ptr> zeroinitializer");
}

TEST(OlderSpelling, LeavesOlderIrAlone) {
  const char* ir =
      "; 0.1 +inf\n1.5:\n  %flatten = fmul float 2.500000e-01, 0x3FB99999A0000000\n"
      "  call void @nooutline(double 1.000000e-01) memory(none)\n!0 = !{!\"float 0.1\"}\n";
  EXPECT_EQ(in_older_spelling(ir), ir);
}

}  // namespace
}  // namespace lanediff::ir
