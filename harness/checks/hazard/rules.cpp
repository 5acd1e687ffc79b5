#include "checks/hazard/rules.h"

#include <fmt/core.h>

namespace lanediff::hazard {

std::vector<const Row*> all_rows() {
  std::vector<const Row*> rows;
  for (const std::span<const Row> table : {general_rows(), matrix_rows()}) {
    for (const Row& row : table) rows.push_back(&row);
  }
  return rows;
}

std::string citation(Origin origin, std::string_view processor, Generation generation) {
  if (origin == Origin::Llvm) return "LLVM's GCNHazardRecognizer; no manual lists it";
  const auto cite = [&](std::string_view manual, std::string_view matrix_section) {
    return fmt::format("{}, section {}", manual, origin == Origin::MatrixTable ? matrix_section : "4.5");
  };
  switch (generation) {
    case Generation::Vega: return cite(processor == "gfx906" ? "Vega 7nm" : "Vega", "");
    case Generation::Cdna1: return cite("CDNA1", "7.2");
    case Generation::Cdna2: return cite("CDNA2", "7.2");
    case Generation::Cdna3: return cite("CDNA3", "7.5");
    case Generation::Cdna4: return cite("CDNA4", "7.6");
    case Generation::Rdna2: return cite("RDNA2", "");
    case Generation::Rdna3: return "RDNA3, section 5.6";
  }
  return {};
}

}  // namespace lanediff::hazard
