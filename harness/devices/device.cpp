#include "devices/device.h"

namespace lanediff {

std::string_view name_of(DeviceKind kind) {
  return std::array{"emulator", "hip", "vulkan"}.at(static_cast<size_t>(kind));
}

}  // namespace lanediff
