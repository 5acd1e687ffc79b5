#pragma once

#include <fmt/core.h>

#include "isa/processor.h"

namespace lanediff {

// Where each series of manuals treats one subject.
struct Sections {
  std::string_view vega;
  std::string_view cdna;
  std::string_view rdna2;
  std::string_view rdna3;
};

// Such as "CDNA2, section 4.4".
inline std::string cite(Generation generation, const Sections& sections) {
  struct Manual {
    std::string_view title;
    std::string_view Sections::* section;
  };
  static constexpr Manual kByGeneration[]{
      {"Vega", &Sections::vega},   {"CDNA1", &Sections::cdna}, {"CDNA2", &Sections::cdna},
      {"CDNA3", &Sections::cdna},  {"CDNA4", &Sections::cdna}, {"RDNA2", &Sections::rdna2},
      {"RDNA3", &Sections::rdna3},
  };
  const Manual& manual = kByGeneration[static_cast<size_t>(generation)];
  return fmt::format("{}, section {}", manual.title, sections.*manual.section);
}

}  // namespace lanediff
