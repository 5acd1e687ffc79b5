#include "generate/platform.h"

#include "case/wave_size.h"

namespace lanediff {

unsigned Platform::major_version() const {
  if (!target) return 0;
  // Such as gfx90a, gfx1030 or gfx11-generic.
  const std::string digits = target->processor.substr(std::string_view("gfx").size());
  return std::stoul(digits.substr(0, digits.starts_with('1') ? 2 : 1));
}

bool Platform::is_rdna() const { return target && has_wave32(*target); }

std::vector<std::string> Platform::flags() const {
  if (!is_rdna()) return {};
  return {wave_size_requirement(wave_size)};
}

std::vector<Platform> platforms_of(const std::optional<Target>& target) {
  const Platform wide{target};
  if (!wide.is_rdna()) return {wide};
  return {{target, 32}, wide};
}

}  // namespace lanediff
