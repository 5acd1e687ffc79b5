#pragma once

#include <span>

#include "case/target.h"

namespace lanediff {

// From gfx10 on, code is built for waves of 32 or of 64 lanes, and for 32 unless told otherwise.
bool has_wave32(const Target& target);
inline unsigned default_wave_size(const Target& target) { return has_wave32(target) ? 32 : 64; }

// A case's `wave_size` travels among its flags as this word, which no compiler sees.
std::string wave_size_requirement(unsigned size);
// Nothing for any other flag.
std::optional<unsigned> wave_size_required_by(std::string_view flag);
std::optional<unsigned> required_wave_size(std::span<const std::string> flags);

}  // namespace lanediff
