#pragma once

#include <set>
#include <string>

namespace lanediff {

// Ends the symbol of the kernel that calls a function.
constexpr std::string_view kCallerSuffix = ".caller";

inline std::string without_caller_suffixes(std::string symbol) {
  while (symbol.ends_with(kCallerSuffix)) symbol.resize(symbol.size() - kCallerSuffix.size());
  return symbol;
}

// The symbol of a function, from its name in IR.
std::string symbol_of(std::string_view name);
// The name in IR of something that is added for a function.
std::string name_with_suffix(std::string name, std::string_view suffix);

struct CallingKernels {
  // With a kernel for each function, which gives every lane arguments of its own and stores its result.
  // Beside a kernel, only a function that nothing calls gets one.
  std::string ir;
  // The symbols of the file's own kernels, of those that are added, and of those of them that call a shader.
  std::set<std::string> own;
  std::set<std::string> added;
  std::set<std::string> of_shaders;
};

CallingKernels add_calling_kernels(std::string ir);

}  // namespace lanediff
