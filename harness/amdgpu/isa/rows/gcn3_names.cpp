// The names that Vega gave another meaning. Vega kept GCN 3's instructions, under other names.

#include "isa/opcode_table.h"

namespace lanediff {

void add_gcn3_names(OpcodeTable& table) {
  if (table.has(Feature::GFX9Insts)) return;
  const auto redefine = [&](const std::string& stem, const std::string& infix, const std::string& type) {
    const std::string name = "v_" + stem + type;
    Opcode& row = table.find(name) != nullptr ? table.at(name) : table.add(name);
    row = table.at("v_" + stem + infix + type);
    row.name = name;
  };
  for (const char* stem : {"add", "sub", "subrev", "addc", "subb", "subbrev"}) redefine(stem, "_co", "_u32");
  for (const char* stem : {"mad", "fma", "div_fixup"}) redefine(stem, "_legacy", "_f16");
  for (const char* type : {"_u16", "_i16"}) redefine("mad", "_legacy", type);
  for (const char* name : {"v_mac_f16", "v_madak_f16", "v_madmk_f16"})
    table.at(name).without(Trait::KeepsOtherHalf);
}

}  // namespace lanediff
