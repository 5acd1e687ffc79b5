#include "checks/hazard/testing.h"

namespace lanediff::hazard {
namespace {

// A matrix instruction, and the registers that it takes for A or B and for C or D.
struct Mfma {
  std::string name;
  unsigned factor;
  unsigned sum;
  char file = 'v';
  std::string suffix;

  static std::string range(char file, unsigned first, unsigned count) {
    return fmt::format("{}[{}:{}]", file, first, first + count - 1);
  }
  std::string operator()(unsigned d, unsigned c, unsigned a = 80, char a_file = 'v') const {
    return fmt::format("v_mfma_{} {}, {}, {}, {}{}", name, range(file, d, sum), range(a_file, a, factor),
                       range('v', 96, factor), range(file, c, sum), suffix);
  }
  // The earlier instruction of a pair writes from register 0 on, and reads C from 32 on.
  std::string first() const { return (*this)(0, 32); }
};

// The columns of the manuals' tables.
struct Counts {
  unsigned chained, xdl_c, dgemm_c, factor, valu, memory, overwrite_c;
};

const std::string kWriteV32 = "v_mov_b32 v32, 0";

// `xdl` takes four registers for C, and `dgemm` two.
Pairs after(const Mfma& mfma, const Mfma& xdl, const Mfma& dgemm, Counts counts) {
  const std::string first = mfma.first();
  const unsigned inside = mfma.sum > 2 ? 2 : 0;
  return {{"mfma-accumulator", first, mfma(0, 0), counts.chained},
          {"mfma-accumulator", first, xdl(64, inside), counts.xdl_c},
          {"mfma-accumulator", first, dgemm(64, inside), counts.dgemm_c},
          {"mfma-factor", first, xdl(64, 64, 0), counts.factor},
          {"mfma-valu-read", first, kReadV0, counts.valu},
          {"mfma-memory-read", first, kStoreV0, counts.memory},
          {"mfma-memory-read", first, "ds_write_b32 v70, v0", counts.memory},
          {"mfma-accumulator-overwrite", first, kWriteV32, counts.overwrite_c}};
}

Pairs before(const Mfma& mfma) {
  return {{"vgpr-mfma", kWriteV0, mfma(64, 64, 0), 2}, {"exec-mfma", kCompareToExec, mfma.first(), 4}};
}

const std::string kDotToV0 = "v_dot4_i32_i8 v0, v1, v2, v3";
const Pairs kDots{
    {"dot-result", kDotToV0, kReadV0, 3},
    {"dot-result", kDotToV0, kWriteV0, 3},
    {"dot-result", kDotToV0, kStoreV0, 3},
    {"dot-result", kDotToV0, "v_dot4_i32_i8 v4, v0, v2, v3", 3},
    {"dot-result", kDotToV0, "v_dot4_u32_u8 v4, v1, v2, v0", 3},
    {"", kDotToV0, "v_dot4_i32_i8 v0, v1, v2, v0"},
};

Pairs cdna1() {
  const std::string write_a0 = "v_accvgpr_write_b32 a0, 0";
  const std::string read_a0 = "v_accvgpr_read_b32 v60, a0";
  const Mfma two{"f32_4x4x1f32", 1, 4, 'a'};
  const Mfma eight{"f32_16x16x16f16", 2, 4, 'a'};
  const Mfma sixteen{"i32_32x32x8i8", 1, 16, 'a'};
  Pairs pairs{
      {"vgpr-mfma", kDotToV0, two(64, 64, 0), 2},
      {"vgpr-agpr-write", kWriteV0, "v_accvgpr_write_b32 a0, v0", 2},
      {"exec-agpr-write", kCompareToExec, write_a0, 4},
      {"agpr-write-read", write_a0, read_a0, 3},
      {"agpr-write-read", write_a0, two(64, 64, 0, 'a'), 3},
      {"agpr-write-read", write_a0, two(0, 0), 1},
      {"agpr-read-memory", "v_accvgpr_read_b32 v0, a0", kStoreV0, 2},
      {"vgpr-agpr-move-memory", kWriteV0 + '\n' + write_a0, kStoreV0, 1},
      {"", kWriteV0 + "\nv_mov_b32 v1, 0", kStoreV0},
      {"", "v_accvgpr_read_b32 v0, a0", kReadV0},
      {"", kDotToV0, kReadV0},
      {"mfma-accumulator", two.first(), eight(0, 0), 0, 2},
  };
  const auto add = [&](const Mfma& mfma, unsigned read, unsigned overwrite, unsigned overwrite_c) {
    pairs = pairs +
            Pairs{{"", mfma.first(), mfma(0, 0)},
                  {"mfma-accumulator", mfma.first(), two(64, 2), 2},
                  {"mfma-factor", mfma.first(), two(64, 64, 0, 'a'), 4},
                  {"mfma-valu-read", mfma.first(), read_a0, read},
                  {"mfma-result-overwrite", mfma.first(), write_a0, overwrite},
                  {"mfma-accumulator-overwrite", mfma.first(), "v_accvgpr_write_b32 a32, 0", overwrite_c}};
  };
  add(two, 4, 1, 0);
  add(eight, 10, 7, 5);
  add(sixteen, 18, 15, 13);
  return pairs + before(two);
}

Pairs from_cdna2(const Mfma& xdl, const Mfma& dgemm) {
  return kDots + before(xdl) +
         Pairs{{"vgpr-mfma", kDotToV0, xdl(64, 64, 0), 0, 3},
               {"vgpr-mfma", kWriteV0 + '\n' + xdl(32, 32), xdl(64, 64, 0), 0, 1},
               {"vgpr-mfma", kWriteV0 + "\nv_mov_b32 v9, 0", xdl(64, 64, 0), 1},
               {"vgpr-mfma", "v_accvgpr_write_b32 a0, 0", xdl(64, 64, 0, 'a'), 2},
               {"dgemm-fma64", dgemm.first(), "v_fma_f64 v[60:61], 1.0, 1.0, 1.0", 2},
               {"", dgemm.first(), "v_add_f64 v[60:61], 1.0, 1.0"},
               {"mfma-result-overwrite", dgemm.first(), kWriteV0, 6},
               {"mfma-result-overwrite", dgemm.first(), kLoadV0, 6}};
}

Pairs cdna2() {
  const Mfma xdl{"f32_4x4x1f32", 1, 4};
  const Mfma sixteen{"f32_32x32x8bf16_1k", 2, 16};
  const Mfma dgemm{"f64_4x4x4f64", 2, 2};
  return from_cdna2(xdl, dgemm) + after(xdl, xdl, dgemm, {0, 2, 3, 5, 5, 5, 1}) +
         after({"f32_16x16x16f16", 2, 4}, xdl, dgemm, {0, 8, 9, 11, 11, 11, 7}) +
         after(sixteen, xdl, dgemm, {0, 16, 17, 19, 19, 19, 15}) +
         after(dgemm, xdl, dgemm, {4, 0, 4, 6, 6, 9, 0}) +
         after({"f64_16x16x4f64", 2, 8}, xdl, dgemm, {0, 0, 9, 11, 11, 18, 0}) +
         Pairs{{"mfma-result-overwrite", sixteen.first(), kWriteV0, 19},
               {"mfma-valu-read", sixteen.first() + '\n' + xdl(0, 64), kReadV0, 5},
               {"vgpr-dgemm-memory", kWriteV0 + '\n' + dgemm(64, 64), kStoreV0, 1},
               {"", kWriteV0 + '\n' + xdl(64, 64), kStoreV0}};
}

const Mfma kXdl2{"f32_4x4x4_16b_f16", 2, 4};
const Mfma kXdl4{"f32_16x16x16_bf16", 2, 4};
const Mfma kXdl8{"f32_32x32x16_fp8_bf8", 2, 16};
const Mfma kXdl16{"i32_32x32x4_2b_i8", 1, 32};
const Mfma kSgemm2{"f32_4x4x1_16b_f32", 1, 4};
const Mfma kSgemm16{"f32_32x32x2_f32", 1, 16};
const Mfma kDgemm4x4{"f64_4x4x4_4b_f64", 2, 2};
const Mfma kDgemm16x16{"f64_16x16x4_f64", 2, 8};
const std::string kSparse = "v_smfmac_f32_16x16x32_f16 v[0:3], v[80:81], v[96:99], v90";

Pairs after(const Mfma& mfma, Counts counts) { return after(mfma, kXdl4, kDgemm4x4, counts); }

Pairs from_cdna3() {
  return from_cdna2(kXdl4, kDgemm4x4) + after(kDgemm4x4, {4, 0, 4, 6, 6, 9, 0}) +
         Pairs{{"", kSparse, kSparse},
               {"mfma-factor", kXdl2(88, 32), kSparse, 5},
               {"mfma-accumulator", kSgemm2.first(), kSgemm2(0, 0), 2},
               {"mfma-accumulator", kSgemm2.first(), kXdl2(0, 0), 0, 2},
               {"mfma-accumulator", kSgemm16.first(), kSgemm2(64, 4), 16},
               {"mfma-valu-read", kSgemm2.first(), kReadV0, 4},
               {"mfma-valu-read", kSgemm16.first(), kReadV0, 18},
               {"", kSgemm16.first(), kWriteV32},
               {"", kWriteV0 + '\n' + kDgemm4x4(64, 64), kStoreV0}};
}

Pairs cdna3() {
  return from_cdna3() + after(kXdl2, {2, 3, 3, 5, 5, 5, 1}) + after(kXdl4, {0, 5, 5, 7, 7, 7, 3}) +
         after(kXdl8, {0, 9, 9, 11, 11, 11, 7}) + after(kXdl16, {0, 17, 17, 19, 19, 19, 15}) +
         after({"f32_16x16x8_xf32", 2, 4}, {0, 5, 5, 7, 7, 7, 3}) +
         after(kDgemm16x16, {0, 0, 9, 11, 11, 18, 0}) +
         Pairs{{"", kXdl4.first(), kSparse},
               {"mfma-accumulator", kSgemm16.first(), kXdl4(64, 4), 0, 16},
               {"mfma-valu-read", kSparse, kReadV0, 7}};
}

Pairs cdna4() {
  const std::string mixed = "v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[80:83], ";
  const std::string scaled = "v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[80:87], v[96:103], 0, v90, v91";
  return from_cdna3() + after(kXdl2, {2, 4, 3, 5, 5, 5, 1}) + after(kXdl4, {0, 6, 6, 8, 8, 8, 3}) +
         after(kXdl8, {0, 10, 10, 12, 12, 12, 7}) + after(kXdl16, {0, 18, 18, 20, 20, 20, 15}) +
         after(kDgemm16x16, {0, 0, 17, 19, 19, 18, 0}) +
         Pairs{{"", kSgemm16.first(), kXdl4(64, 4)},
               {"mfma-chain-opcode", kXdl4.first(), kSparse, 0, 6},
               {"mfma-chain-opcode", "v_mfma_f32_16x16x32_f16 v[0:3], v[80:83], v[96:99], 0", kXdl4(0, 0), 0,
                6},
               {"mfma-result-overwrite", kDgemm16x16.first(), kWriteV0, 11, 19},
               {"mfma-valu-read", mixed + "v[96:99], 0 cbsz:4 blgp:4", kReadV0, 8},
               {"mfma-valu-read", mixed + "v[96:103], 0 cbsz:4 blgp:1", kReadV0, 12},
               {"mfma-valu-read", scaled, kReadV0, 20},
               {"vgpr-mfma", "v_mov_b32 v91, 0", scaled, 2}};
}

TEST(MatrixHazards, EachPairNeedsExactlyItsWaitStates) {
  expect_table(matrix_rows(), {{"gfx906", {{"", kDotToV0, kReadV0}}},
                               {"gfx908", cdna1()},
                               {"gfx90a", cdna2()},
                               {"gfx942", cdna3()},
                               {"gfx950", cdna4()}});
}

}  // namespace
}  // namespace lanediff::hazard
