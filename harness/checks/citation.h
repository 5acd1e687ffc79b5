#pragma once

#include <fmt/core.h>

#include "isa/processor.h"

namespace lanediff {

// Such as "CDNA2, section 4.4". Some chapters of the CDNA manuals are numbered otherwise than Vega's.
inline std::string cite(const Processor& processor, std::string_view in_vega, std::string_view in_cdna) {
  const auto generation = static_cast<unsigned>(processor.generation);
  if (processor.generation == Generation::Vega) return fmt::format("Vega, section {}", in_vega);
  return fmt::format("CDNA{}, section {}", generation, in_cdna);
}

}  // namespace lanediff
