#pragma once

#include "toolchain/build.h"
#include "toolchain/flags.h"

namespace lanediff {

// Whether `kernel`, or anything that it can reach, leaves a compiler a choice of float results. For a name
// that the IR does not define, the whole module counts.
bool ir_floats_may_vary(std::string_view ir, const std::string& kernel);

// The same for a source of any kind. `ir` is what a compiler made of it, if one did.
bool source_floats_may_vary(const fs::path& source, const Flags& flags, const std::optional<fs::path>& ir,
                            const std::string& kernel);

}  // namespace lanediff
