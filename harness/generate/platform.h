#pragma once

#include <vector>

#include "case/target.h"

namespace lanediff {

// What a kernel is generated for. With no target, it uses only what every GPU has.
struct Platform {
  std::optional<Target> target;
  unsigned wave_size = 64;

  // As in its name: 9 for Vega and CDNA, and from 10 on RDNA. With no target, 0.
  unsigned major_version() const;
  bool is_rdna() const;
  // Those that choose the wave size, where there is a choice.
  std::vector<std::string> flags() const;
};

// One for each wave size that the target has.
std::vector<Platform> platforms_of(const std::optional<Target>& target);

}  // namespace lanediff
