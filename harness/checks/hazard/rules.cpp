#include "checks/hazard/rules.h"

#include "checks/citation.h"

namespace lanediff::hazard {

std::vector<const Row*> all_rows() {
  std::vector<const Row*> rows;
  for (const std::span<const Row> table : {general_rows(), matrix_rows()}) {
    for (const Row& row : table) rows.push_back(&row);
  }
  return rows;
}

std::string citation(Origin origin, std::string_view processor, Generation generation) {
  if (origin == Origin::Llvm) return std::string(kOnlyInLlvm);
  if (processor == "gfx906") return "Vega 7nm, section 4.5";
  if (origin == Origin::WaitStateTable) return cite(generation, {.vega = "4.5", .cdna = "4.5"});
  return cite(generation, {.cdna = generation == Generation::Cdna4   ? "7.6"
                                   : generation == Generation::Cdna3 ? "7.5"
                                                                     : "7.2"});
}

}  // namespace lanediff::hazard
