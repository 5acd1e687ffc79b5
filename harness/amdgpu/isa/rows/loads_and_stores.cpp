// What each load and store moves (Vega 7nm, sections 12.6, 12.13, 12.14 and 12.18). The emulator finds the
// addresses.

#include "isa/opcode_table.h"

namespace lanediff {
namespace {

using Kind = MemoryOperation::Kind;
using HalfOf = MemoryOperation::Half;

// One size of access, with its names in LDS and in all other instructions.
struct Size {
  u8 bytes;
  bool is_signed;
  const char* load;
  const char* store;
  const char* lds_load;
  const char* lds_store;
};

constexpr std::array kSizes{
    Size{1, false, "ubyte", "byte", "u8", "b8"},
    Size{1, true, "sbyte", nullptr, "i8", nullptr},
    Size{2, false, "ushort", "short", "u16", "b16"},
    Size{2, true, "sshort", nullptr, "i16", nullptr},
    Size{4, false, "dword", "dword", "b32", "b32"},
    Size{8, false, "dwordx2", "dwordx2", "b64", "b64"},
    Size{12, false, "dwordx3", "dwordx3", "b96", "b96"},
    Size{16, false, "dwordx4", "dwordx4", "b128", "b128"},
};

void add_load(OpcodeTable& table, const std::string& name, const std::string& half_name, const Size& size) {
  table.memory(name, {.kind = Kind::Load, .bytes = size.bytes, .is_signed = size.is_signed});
  if (size.bytes > 2 || (size.bytes == 2 && size.is_signed)) return;
  table.like(half_name + "_d16", name).memory.half = HalfOf::Low;
  table.like(half_name + "_d16_hi", name).memory.half = HalfOf::High;
}

void add_store(OpcodeTable& table, const std::string& name, const Size& size) {
  table.memory(name, {.kind = Kind::Store, .bytes = size.bytes});
  if (size.bytes <= 2) table.like(name + "_d16_hi", name).memory.half = HalfOf::High;
}

void add_vector_memory(OpcodeTable& table, const std::string& family) {
  for (const Size& size : kSizes) {
    const std::string load = family + "_load_" + size.load;
    add_load(table, load, size.bytes == 2 ? family + "_load_short" : load, size);
    if (size.store != nullptr) add_store(table, family + "_store_" + size.store, size);
    if (family == "global" || family == "scratch")
      table.like(family + "_load_lds_" + size.load, load).memory.to_lds = true;
  }
}

void add_lds(OpcodeTable& table) {
  for (const Size& size : kSizes) {
    const std::string load = std::string("ds_read_") + size.lds_load;
    add_load(table, load, load, size);
    if (size.lds_store != nullptr) add_store(table, std::string("ds_write_") + size.lds_store, size);
  }
  for (const std::string verb : {"ds_read", "ds_write"}) {
    for (const unsigned bytes : {4, 8}) {
      const std::string type = "_b" + std::to_string(bytes * 8);
      table.like(verb + '2' += type, verb + type).memory.pair_stride = bytes;
      table.like(verb + "2st64" += type, verb + type).memory.pair_stride = bytes * 64;
    }
    table.like(verb + "_addtid_b32", verb + "_b32")
        .with(Trait::ReadsM0)
        .in(OpClass::AddTid)
        .memory.lds_address = MemoryOperation::LdsAddress::LaneId;
  }
  table.no_effect("ds_nop");
}

void add_scalar_memory(OpcodeTable& table) {
  for (const bool through_resource : {false, true}) {
    const std::string family = through_resource ? "s_buffer" : "s";
    for (const u8 dwords : {1, 2, 3, 4, 8, 16}) {
      const std::string size = dwords == 1 ? "dword" : "dwordx" + std::to_string(dwords);
      MemoryOperation operation{
          .kind = Kind::Load, .bytes = static_cast<u8>(dwords * 4), .through_resource = through_resource};
      table.memory(family + "_load_" += size, operation);
      operation.kind = Kind::Store;
      if (dwords <= 4) table.memory(family + "_store_" += size, operation);
    }
    for (const Size& size : std::span(kSizes).first(4)) {
      table.memory(family + "_load_" + size.load, {.kind = Kind::Load,
                                                   .bytes = size.bytes,
                                                   .is_signed = size.is_signed,
                                                   .through_resource = through_resource});
    }
  }
}

// An undisturbed run has no caches, so these change nothing in it.
void add_cache_operations(OpcodeTable& table) {
  const auto add_invalidations = [&](std::initializer_list<const char*> names, u8 caches) {
    for (const char* name : names) table.no_effect(name).cache = {.invalidates = true, .caches = caches};
  };
  add_invalidations({"buffer_wbinvl1", "buffer_wbinvl1_vol", "buffer_gl0_inv"}, kNearCache);
  add_invalidations({"buffer_invl2", "buffer_gl1_inv", "s_gl1_inv"}, kFarCache);
  add_invalidations({"s_dcache_inv", "s_dcache_inv_vol"}, kScalarCache);
  add_invalidations({"buffer_inv"}, 0);
  Opcode& write_back = table.no_effect("buffer_wbl2");
  write_back.cache = {.writes_back = true};
  write_back.wait_event = WaitEvent::VmemWrite;
  // RDNA4, section 5.7.1.2.
  table.like("global_inv", "buffer_inv").wait_event = WaitEvent::VmemRead;
  table.like("global_wb", "buffer_wbl2");
  table.like("global_wbinv", "buffer_wbl2").cache.invalidates = true;
  for (const char* name :
       {"s_dcache_wb", "s_dcache_wb_vol", "s_atc_probe", "s_atc_probe_buffer", "s_prefetch_inst",
        "s_prefetch_inst_pc_rel", "s_prefetch_data", "s_prefetch_data_pc_rel", "s_buffer_prefetch_data"})
    table.no_effect(name);
}

}  // namespace

void add_loads_and_stores(OpcodeTable& table) {
  for (const char* family : {"flat", "global", "scratch", "buffer"}) add_vector_memory(table, family);
  for (const std::string name : {"global_load_dword", "global_store_dword"})
    table.like(name + "_addtid", name).memory.lds_address = MemoryOperation::LdsAddress::LaneId;
  add_lds(table);
  add_scalar_memory(table);
  add_cache_operations(table);
}

}  // namespace lanediff
