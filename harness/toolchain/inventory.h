#pragma once

#include <string>
#include <vector>

namespace lanediff {

struct ToolStatus {
  std::string name;
  bool found = false;
  // Its path and version, or how to get it.
  std::string detail;
};

// The compilers, the linker, the conda client, the cached releases, the HIP headers, the device libraries,
// glslang and the cache. It runs each compiler once.
std::vector<ToolStatus> survey_tools();

}  // namespace lanediff
