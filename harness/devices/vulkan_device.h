#pragma once

#include "devices/device.h"
#include "devices/vulkan/driver.h"
#include "toolchain/shader/shader.h"

namespace lanediff {

// `launch` has the arguments of shader/kernel_abi.h. A shader with subgroup operations gets `subgroup_size`
// if the GPU offers a choice. Throws InputError for a driver that does not start, and Unsupported where it
// lacks what the shader needs or the validation layers object.
DeviceRun run_on_vulkan(const VulkanDriver& driver, const Shader& shader, const Launch& launch,
                        u32 subgroup_size, const DeviceSettings& settings);

// Throws InputError for a driver that does not start.
std::vector<std::string> gpus_of(const VulkanDriver& driver);

// Whether the driver was asked for LLVM, and this description of its GPU shows that RADV used ACO.
bool has_ignored_llvm(const VulkanDriver& driver, std::string_view gpu);

}  // namespace lanediff
