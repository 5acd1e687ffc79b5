#pragma once

#include <map>
#include <set>

#include "support/files.h"

namespace lanediff {

// A copy of IR in which kernels that leave nothing to compare do.
struct VisibleEffects {
  std::string ir;
  // For each kernel that has changed, the one to judge in its place.
  std::map<std::string, std::string> stand_ins;
};

// An access through an undefined pointer gets a variable of its own, and a kernel that uses LDS is called
// from one that fills the LDS from buffers and copies it back. Throws Unsupported.
VisibleEffects make_effects_visible(const std::string& ir, const std::set<std::string>& kernels);

}  // namespace lanediff
