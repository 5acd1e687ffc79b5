#pragma once

#include <fmt/core.h>

#include "subtarget/subtarget.h"

namespace lanediff {

// Where each series of manuals treats one subject.
struct Sections {
  std::string_view vega;
  std::string_view cdna;
  // RDNA 1's too, and RDNA 3.5 has those of RDNA 3.
  std::string_view rdna2;
  std::string_view rdna3;
  std::string_view rdna4;
};

// Such as "CDNA2, section 4.4".
inline std::string cite(const Subtarget& subtarget, const Sections& sections) {
  const auto [title, section] = [&]() -> std::pair<std::string_view, std::string_view> {
    switch (subtarget.generation) {
        // GCN 3 has the same rules, and the manual of its successor is the one at hand.
      case Generation::Gcn3:
      case Generation::Vega: return {"Vega", sections.vega};
      case Generation::Vega7nm: return {"Vega 7nm", sections.vega};
      case Generation::Cdna1: return {"CDNA1", sections.cdna};
      case Generation::Cdna2: return {"CDNA2", sections.cdna};
      case Generation::Cdna3: return {"CDNA3", sections.cdna};
      case Generation::Cdna4: return {"CDNA4", sections.cdna};
      case Generation::Rdna1: return {"RDNA1", sections.rdna2};
      case Generation::Rdna2: return {"RDNA2", sections.rdna2};
      case Generation::Rdna3: return {"RDNA3", sections.rdna3};
      case Generation::Rdna35: return {"RDNA3.5", sections.rdna3};
      case Generation::Rdna4: break;
    }
    return {"RDNA4", sections.rdna4};
  }();
  return fmt::format("{}, section {}", title, section);
}

}  // namespace lanediff
