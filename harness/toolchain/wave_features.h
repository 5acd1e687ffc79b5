#pragma once

#include "toolchain/build.h"
#include "toolchain/flags.h"

// The wave size, as LLVM's lists of features spell it.
namespace lanediff {

bool is_wave_feature(std::string_view feature);
std::string wave_feature(unsigned size);
// The last size that a list such as "+dpp,+wavefrontsize64" turns on.
std::optional<unsigned> wave_size_in(std::string_view features);

// Leaves in `flags` the size to tell the compiler: the flags', else the source's own, and none where the
// processor has only one. Throws Unsupported for a size that it lacks.
void settle_wave_size(Flags& flags, const CompileRequest& request);

// By .amdhsa_wavefront_size32, else by a RUN line. Nothing for IR with attributes that say it, which need no
// flag.
std::optional<unsigned> stated_wave_size(const fs::path& source, const Target& target);

}  // namespace lanediff
