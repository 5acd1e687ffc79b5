// Runs kernels on every device that this machine has.

#include <gtest/gtest.h>

#include "devices/hip_device.h"
#include "devices/vulkan_device.h"
#include "judge/judge.h"
#include "reports/terminal.h"
#include "support/error.h"

namespace lanediff {
namespace {

const fs::path kKernels = fs::path(LANEDIFF_SOURCE_DIR) / "kernels";

Case shipped(const fs::path& folder) { return load_case(kKernels / folder / "case.toml"); }

std::vector<std::string> working_vulkan_drivers() {
  std::vector<std::string> words;
  for (const VulkanDriver& driver : VulkanDriver::installed()) {
    try {
      if (!gpus_of(driver).empty()) words.push_back("vulkan:" + driver.manifest.string());
    } catch (const InputError& absence) {
      std::cout << "Leaving out " << driver.short_name() << ": " << absence.what() << '\n';
    }
  }
  return words;
}

class OnDevice : public testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override {
    std::string absence = "no Vulkan driver finds a device";
    try {
      if (GetParam() == DeviceKind::Hip) target_ = hip_target(0);
      words_ =
          GetParam() == DeviceKind::Vulkan ? working_vulkan_drivers() : std::vector<std::string>{"llc-22"};
    } catch (const InputError& error) {
      absence = error.what();
    }
    if (words_.empty()) GTEST_SKIP() << absence;
  }

  // On Vulkan, one result for each driver.
  std::vector<Result> judge(const Case& subject) const {
    std::vector<Result> results;
    results.reserve(words_.size());
    for (const std::string& word : words_) {
      results.push_back(
          judge_case(subject, target_,
                     {.builds = {Build::resolve(word)}, .device = {.kind = GetParam(), .repeats = 2}})
              .at(0));
      EXPECT_EQ(results.back().device, name_of(GetParam()));
    }
    return results;
  }

  void expect_to_pass(const Case& subject) const {
    for (const Result& result : judge(subject))
      EXPECT_EQ(result.verdict, Verdict::Pass) << terminal_report(result, false);
  }

 private:
  std::optional<Target> target_;
  std::vector<std::string> words_;
};

// Vulkan takes shaders alone.
class KernelsOnDevice : public OnDevice {};

constexpr const char* kShader = R"(#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint squares[]; };
void main() { squares[gl_GlobalInvocationID.x] = gl_GlobalInvocationID.x * gl_GlobalInvocationID.x; }
)";

TEST_P(OnDevice, AWrongElementIsNamed) {
  const TemporaryFolder folder;
  folder.write("squares.comp", kShader);
  Case subject = load_case(folder.write(
      "case.toml", "source = 'squares.comp'\n[[arg]]\nname = 'out'\ntype = 'u32'\ncount = 64\n"));
  Bytes& expected = subject.launch->buffers[0].expected.emplace(64 * sizeof(u32));
  for (u32 i = 0; i < 64; ++i) store(&expected[i * sizeof i], i * i);
  expect_to_pass(subject);

  store<u32>(&expected[9 * sizeof(u32)], 80);
  for (const Result& result : judge(subject)) {
    ASSERT_EQ(result.verdict, Verdict::Wrong) << terminal_report(result, false);
    EXPECT_TRUE(result.findings.at(0).details.at(0).text.starts_with("out[9]"));
  }
}

TEST_P(KernelsOnDevice, LocalArguments) { expect_to_pass(shipped("opencl/dot-product")); }

TEST_P(KernelsOnDevice, MendedMiscompiles) {
  for (const char* name : {"temporal-xor-sunk", "postra-sink-subregister", "udiv64-float-shrink"})
    expect_to_pass(shipped(fs::path("miscompiles") / name));
}

std::string name_of_test(const testing::TestParamInfo<DeviceKind>& test) {
  return std::string(name_of(test.param));
}

INSTANTIATE_TEST_SUITE_P(Gpu, OnDevice,
                         testing::Values(DeviceKind::Emulator, DeviceKind::Hip, DeviceKind::Vulkan),
                         name_of_test);
INSTANTIATE_TEST_SUITE_P(Gpu, KernelsOnDevice, testing::Values(DeviceKind::Emulator, DeviceKind::Hip),
                         name_of_test);

}  // namespace
}  // namespace lanediff
