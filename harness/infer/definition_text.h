#pragma once

#include <string>
#include <vector>

namespace lanediff {

// The head of a function's definition, in the spelling of its own file, which may be an older release's.
struct DefinitionText {
  struct Parameter {
    std::string type;
    // As written, such as "inreg noundef".
    std::string attributes;
  };

  // With its @, and its quotes if it has any.
  std::string name;
  // Empty for the default. `convention_at` is its place in the file.
  std::string convention;
  size_t convention_at = 0;
  Parameter result;
  std::vector<Parameter> parameters;
  bool is_variadic = false;
};

// Those that it cannot make sense of are left out.
std::vector<DefinitionText> read_definitions(std::string_view ir);

}  // namespace lanediff
