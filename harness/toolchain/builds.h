#pragma once

#include "toolchain/build.h"

// The kinds of Build that a word can resolve to.
namespace lanediff {

// `own_clang` compiles HIP and OpenCL for an llc that was built along with it. Throws InputError.
std::shared_ptr<const Build> make_compiler_build(const std::string& word, const fs::path& program,
                                                 const std::vector<std::string>& flags,
                                                 const std::optional<fs::path>& own_clang = {});

std::shared_ptr<const Build> make_prebuilt_build(const std::string& word, const fs::path& file);

// `name` is a manifest, an installed driver, or empty for the loader's choice. `settings` are NAME=value.
std::shared_ptr<const Build> make_driver_build(const std::string& word, const std::string& name,
                                               const std::vector<std::string>& settings);

}  // namespace lanediff
