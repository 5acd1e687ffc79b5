// Whatever is done to a code object, judging it ends with a verdict. scripts/sanitize runs this under ASan
// and UBSan.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>

#include "judge/judge.h"

namespace lanediff {
namespace {

// Between them: LDS, barriers, scratch, calls, atomics, f64, matrix instructions and debug info.
constexpr std::string_view kSource = R"(
__attribute__((noinline)) int pick(private int* values, int i) { return values[i & 7] / (i | 1); }
kernel void k(global int* out, global const float* in) {
  local float tile[128];
  int id = __builtin_amdgcn_workitem_id_x(), values[8];
  for (int i = 0; i < 8; ++i) values[i] = id * i;
  tile[id] = (double)in[id] / 3;
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  float x = tile[127 - id];
#ifdef __gfx950__
  x += __builtin_amdgcn_mfma_f32_16x16x4f32(x, x, (float4)0, 0, 0, 0)[1];
#endif
  __atomic_fetch_add(out + id % 5, pick(values, id) + (int)x + __builtin_amdgcn_mov_dpp(id, 0x1b, 15, 15, 1), 0);
})";

constexpr std::string_view kCase = R"(source = "damaged.hsaco"
grid = [2]
block = [128]
arg = [{type = "i32", count = 5}, {type = "f32", count = 128, fill = 6}]
)";

class Damage : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const Module module = build_->compile(
        {.source = folder_.write("k.cl", kSource),
         .target = Target::parse(GetParam()),
         .flags = {"-gline-tables-only", "-fdebug-prefix-map=" + folder_.path().string() + "=."}});
    ASSERT_FALSE(module.failure) << module.failure->message;
    whole_ = read_file(module.code);
    const auto code = load_code_objects(module.code, std::nullopt).at(0);
    const Symbol& first = code->functions().front();
    const Bytes image = code->image(0);
    text_start_ = whole_.find(std::string(&image[first.address], &image[first.address + first.size]));
    text_size_ = code->functions().back().address + code->functions().back().size - first.address;
    ASSERT_EQ(verdict_of(whole_), Verdict::Pass);
  }

  Verdict verdict_of(const std::string& bytes) {
    folder_.write("damaged.hsaco", bytes);
    const JudgeSettings settings{
        .builds = {build_}, .run = {.limits = {50'000, 50'000}}, .uses_expected = false};
    const Verdict verdict =
        judge_case(folder_.write("case.toml", kCase), std::nullopt, settings).at(0).verdict;
    ++seen_[verdict];
    return verdict;
  }

  Verdict verdict_with_flips(size_t start, size_t size) {
    std::string damaged = whole_;
    for (int flips = *any_below(4); flips >= 0; --flips)
      damaged[start + *any_below(size)] ^= static_cast<char>(1 << *any_below(8));
    return verdict_of(damaged);
  }

  static rc::Gen<int> any_below(size_t end) {
    return rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, static_cast<int>(end)));
  }

  TemporaryFolder folder_;
  std::shared_ptr<const Build> build_ = Build::resolve("clang-22");
  std::string whole_;
  size_t text_start_ = 0;
  size_t text_size_ = 0;
  std::map<Verdict, int> seen_;
};

TEST_P(Damage, TruncatedFileIsAnError) {
  EXPECT_TRUE(rc::check(
      [&] { RC_ASSERT(verdict_of(whole_.substr(0, *any_below(whole_.size()))) == Verdict::Error); }));
}

TEST_P(Damage, FlippedBitsAnywhereGiveAVerdict) {
  EXPECT_TRUE(rc::check([&] { verdict_with_flips(0, whole_.size()); }));
  EXPECT_GT(seen_[Verdict::Error], 0);
}

TEST_P(Damage, FlippedBitsInTheCodeAreNoInputError) {
  EXPECT_TRUE(rc::check([&] { RC_ASSERT(verdict_with_flips(text_start_, text_size_) != Verdict::Error); }));
  EXPECT_GT(seen_[Verdict::Wrong], 0);
}

INSTANTIATE_TEST_SUITE_P(, Damage, testing::Values("gfx900:xnack+", "gfx950", "gfx1100"));

}  // namespace
}  // namespace lanediff
