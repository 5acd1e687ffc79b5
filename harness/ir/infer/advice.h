#pragma once

#include "infer/scout.h"

namespace lanediff {

// The hints that may get a search past its first obstacle, or else to the blocks that it has not `reached`.
std::string advice_for(const Profile& profile, const std::optional<Obstacle>& obstacle,
                       const std::set<u32>& reached);

}  // namespace lanediff
