#pragma once

#include <string>
#include <string_view>
#include <vector>

// The transformations and their variants, as plain data.
namespace lanediff::gcn {

struct Variant {
  std::string_view name;
  // Of a fault: "observed" in LLVM, "feared" by its reviewers, or "injected" to test the harness.
  std::string_view label;
  // Those that share a place in LLVM's pipeline run in this order.
  std::vector<std::string_view> passes;
  // The one of them that holds the fault.
  std::string_view culprit;
  std::string_view summary;
};

struct Transformation {
  std::string_view name;
  std::vector<Variant> variants;
};

const std::vector<Transformation>& catalogue();

struct Choice {
  const Transformation* transformation;
  const Variant* variant;
};

// Reads a list such as "xnor=off,sink-exec=faulty", and gives one choice for each transformation: `on` for
// those that it does not name. Throws std::invalid_argument, which lists what is valid.
std::vector<Choice> parse_selection(std::string_view list);

// A line for each variant: its name, label, faulty pass and summary.
std::string catalogue_table();

}  // namespace lanediff::gcn
