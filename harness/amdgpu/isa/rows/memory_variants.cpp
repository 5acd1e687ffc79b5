// Memory instructions that do more than move or update bytes at one address (Vega 7nm, sections 12.6
// and 12.13 to 12.15; CDNA4, section 11.4).

#include <fmt/core.h>

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

using Kind = MemoryOperation::Kind;
using HalfOf = MemoryOperation::Half;
using Variant = MemoryOperation::Variant;

void add_formatted(OpcodeTable& table, const std::string& stem, Kind kind) {
  for (const u8 width : {32, 16}) {
    for (unsigned count = 1; count <= 4; ++count) {
      Opcode& row =
          table.memory(fmt::format("{}_format_{}{:.{}}", stem, width == 16 ? "d16_" : "", "xyzw", count),
                       {.kind = kind,
                        .bytes = static_cast<u8>(count * width / 8),
                        .half = count * width % 32 == 0 ? HalfOf::Whole : HalfOf::Low,
                        .variant = Variant::Formatted,
                        .element_bits = width});
      if (width == 16 && table.has(Feature::UnpackedD16VMem)) {
        row.memory.is_unpacked = true;
        row.memory.half = HalfOf::Whole;
      }
      // These round, and the manuals do not say how.
      if (kind == Kind::Store || width == 16) row.with(Trait::Approximate);
    }
  }
  if (stem.starts_with("buffer"))
    table.like(stem + "_format_d16_hi_x", stem + "_format_d16_x").memory.half = HalfOf::High;
}

void add_src2(OpcodeTable& table) {
  const auto add = [&](std::string_view stem, char kind, unsigned width) {
    table
        .like(fmt::format("ds_{}_src2_{}{}", stem, kind, width), fmt::format("ds_{}_{}{}", stem, kind, width))
        .memory.variant = Variant::DataFromLds;
  };
  for (const unsigned width : {32, 64}) {
    for (const char* stem : {"add", "sub", "rsub", "inc", "dec"}) add(stem, 'u', width);
    for (const char* stem : {"and", "or", "xor", "write"}) add(stem, 'b', width);
    for (const char kind : {'i', 'u', 'f'}) {
      add("min", kind, width);
      add("max", kind, width);
    }
  }
  add("add", 'f', 32);
}

// The top bit of each dword says whether the rest of it is stored.
u64 exchange_marked_dwords(u64 old, u64 data, u64 /*second_data*/, u32 /*mode*/) {
  constexpr u64 kMarks = 0x80000000'80000000;
  const u64 replaced = ((data & kMarks) >> 31) * 0xffffffff;
  return (old & ~replaced) | (data & replaced & ~kMarks);
}

}  // namespace

void add_memory_variants(OpcodeTable& table) {
  for (const std::string family : {"buffer", "tbuffer"}) {
    add_formatted(table, family + "_load", Kind::Load);
    add_formatted(table, family + "_store", Kind::Store);
  }
  table.like("buffer_store_lds_dword", "buffer_store_dword")
      .with(Trait::ReadsM0)
      .in(OpClass::AddTid)
      .memory.variant = Variant::DataFromLds;

  add_src2(table);
  MemoryOperation& exchange = table.like("ds_condxchg32_rtn_b64", "ds_wrxchg_rtn_b64").memory;
  exchange.update = exchange_marked_dwords;
  exchange.variant = Variant::AlignsAddress;
  for (const u8 width : {4, 6, 8, 16}) {
    const u8 bytes = width == 6 ? 12 : 8;
    table.memory(fmt::format("ds_read_b{}_tr_b{}", bytes * 8, width),
                 {.kind = Kind::Load, .bytes = bytes, .variant = Variant::Transposed, .element_bits = width});
  }

  // RDNA4, sections 11.5 and 11.6.
  for (const std::string family : {"global", "scratch"}) {
    table.memory(family + "_load_block", {.kind = Kind::Load, .bytes = 128, .variant = Variant::Block})
        .with(Trait::ReadsM0);
    table.memory(family + "_store_block", {.kind = Kind::Store, .bytes = 128, .variant = Variant::Block})
        .with(Trait::ReadsM0);
  }
  for (const u8 width : {8, 16}) {
    table.memory(fmt::format("global_load_tr_b{}", width * 8),
                 {.kind = Kind::Load, .bytes = width, .variant = Variant::Transposed, .element_bits = width});
  }
  for (const char* access : {"load_dword", "store_dword"}) {
    for (const char* size : {"", "x2", "x4"}) {
      table.like(fmt::format("s_scratch_{}{}", access, size), fmt::format("s_{}{}", access, size))
          .memory.variant = Variant::ScalarScratch;
    }
  }
  // With no cache, the stores that these may drop have already happened.
  for (const char* name : {"s_dcache_discard", "s_dcache_discard_x2"})
    table.no_effect(name).sources = {kQword};
}

}  // namespace lanediff
