#include "devices/vulkan_device.h"

#include <gtest/gtest.h>

namespace lanediff {
namespace {

TEST(VulkanDriver, NoticesAcoInPlaceOfLlvm) {
  const VulkanDriver asked{.environment = {"RADV_DEBUG=nocache,llvm"}};
  EXPECT_TRUE(has_ignored_llvm(asked, "AMD Radeon RX 7900 XTX (RADV NAVI31), Mesa 26.2.6"));
  EXPECT_TRUE(has_ignored_llvm(asked, "AMD Radeon RX 7900 XTX (RADV NAVI31), Mesa 26.2.6 (LLVM 9.0.1)"));
  EXPECT_FALSE(has_ignored_llvm(asked, "AMD Radeon RX 7900 XTX (RADV NAVI31), Mesa 25.0.7 (LLVM 15.0.6)"));
  EXPECT_FALSE(has_ignored_llvm(asked, "llvmpipe, Mesa 22.3.6"));
  const VulkanDriver plain{.environment = {"RADV_DEBUG=nocache"}};
  EXPECT_FALSE(has_ignored_llvm(plain, "AMD Radeon RX 7900 XTX (RADV NAVI31), Mesa 26.2.6"));
}

}  // namespace
}  // namespace lanediff
