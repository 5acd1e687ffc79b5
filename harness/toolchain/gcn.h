#pragma once

#include "compiler_passes/catalogue/catalogue.h"
#include "toolchain/build.h"

// The build `gcn`: LLVM 22's llc with the passes of compiler_passes/.
namespace lanediff {

// The variants of a build's word, such as "gcn:xnor=off -O1"; nothing for another kind of build. Throws
// InputError.
std::optional<std::vector<gcn::Choice>> gcn_variants(std::string_view word);

// Throws InputError.
fs::path gcn_program();
// `name` is the start of `word`, and `flags` the rest. Throws InputError.
std::shared_ptr<const Build> make_gcn_build(const std::string& word, const std::string& name,
                                            std::vector<std::string> flags);

// Whether a compiler that is given these flags has the passes, and so takes -gcn-report.
bool selects_gcn_passes(const std::vector<std::string>& flags);

}  // namespace lanediff
