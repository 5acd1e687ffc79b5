#include "code_object/elf_target.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>

#include "support/error.h"
#include "support/llvm_processors.h"

namespace lanediff {
namespace {

namespace elf = llvm::ELF;

struct Machine {
  u32 number;
  std::string_view processor;
};

// The values of EF_AMDGPU_MACH. LLVM's own look-up has undefined behaviour on one that it does not know.
constexpr Machine kMachines[] = {
    {0x20, "gfx600"},          {0x21, "gfx601"},        {0x22, "gfx700"},         {0x23, "gfx701"},
    {0x24, "gfx702"},          {0x25, "gfx703"},        {0x26, "gfx704"},         {0x28, "gfx801"},
    {0x29, "gfx802"},          {0x2a, "gfx803"},        {0x2b, "gfx810"},         {0x2c, "gfx900"},
    {0x2d, "gfx902"},          {0x2e, "gfx904"},        {0x2f, "gfx906"},         {0x30, "gfx908"},
    {0x31, "gfx909"},          {0x32, "gfx90c"},        {0x33, "gfx1010"},        {0x34, "gfx1011"},
    {0x35, "gfx1012"},         {0x36, "gfx1030"},       {0x37, "gfx1031"},        {0x38, "gfx1032"},
    {0x39, "gfx1033"},         {0x3a, "gfx602"},        {0x3b, "gfx705"},         {0x3c, "gfx805"},
    {0x3d, "gfx1035"},         {0x3e, "gfx1034"},       {0x3f, "gfx90a"},         {0x40, "gfx940"},
    {0x41, "gfx1100"},         {0x42, "gfx1013"},       {0x43, "gfx1150"},        {0x44, "gfx1103"},
    {0x45, "gfx1036"},         {0x46, "gfx1101"},       {0x47, "gfx1102"},        {0x48, "gfx1200"},
    {0x49, "gfx1250"},         {0x4a, "gfx1151"},       {0x4b, "gfx941"},         {0x4c, "gfx942"},
    {0x4e, "gfx1201"},         {0x4f, "gfx950"},        {0x51, "gfx9-generic"},   {0x52, "gfx10-1-generic"},
    {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"}, {0x55, "gfx1152"},        {0x58, "gfx1153"},
    {0x59, "gfx12-generic"},   {0x5a, "gfx1251"},       {0x5f, "gfx9-4-generic"},
};

std::optional<bool> feature_setting(u32 field, u32 off, u32 on) {
  if (field != off && field != on) return std::nullopt;
  return field == on;
}

}  // namespace

int code_object_version(const ElfFile& file) {
  if (file.abi_version > elf::ELFABIVERSION_AMDGPU_HSA_V6) {
    throw Unsupported("is a code object v{}; lanediff reads v3 to v6", file.abi_version + 2);
  }
  if (file.abi_version != elf::ELFABIVERSION_AMDGPU_HSA_V2) return file.abi_version + 2;
  // LLVM 8 writes v3 under v2's number, but only v3 has descriptor symbols and MessagePack metadata.
  const auto is_descriptor = [](const ElfSymbol& symbol) { return symbol.name.ends_with(".kd"); };
  if (!file.metadata_notes.empty() || std::ranges::any_of(file.symbols, is_descriptor)) return 3;
  throw Unsupported("is a code object v2; lanediff reads v3 to v6");
}

Target code_object_target(u32 elf_flags, int version) {
  const u32 number = elf_flags & elf::EF_AMDGPU_MACH;
  const Machine* machine = std::ranges::find(kMachines, number, &Machine::number);
  if (machine == std::end(kMachines)) {
    throw Unsupported("is for a processor that lanediff does not know (EF_AMDGPU_MACH {:#x})", number);
  }
  Target target{.processor = std::string(machine->processor)};
  if (version == 3) {
    // v3 has one bit a feature, so it cannot say "any" or "not on this processor".
    namespace gpu = llvm::AMDGPU;
    const unsigned features = gpu::getArchAttrAMDGCN(gpu::parseArchAMDGCN(name_in_llvm(target.processor)));
    if ((features & gpu::FEATURE_XNACK) != 0)
      target.xnack = (elf_flags & elf::EF_AMDGPU_FEATURE_XNACK_V3) != 0;
    if ((features & gpu::FEATURE_SRAMECC) != 0) {
      target.sramecc = (elf_flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V3) != 0;
    }
    return target;
  }
  target.xnack = feature_setting(elf_flags & elf::EF_AMDGPU_FEATURE_XNACK_V4,
                                 elf::EF_AMDGPU_FEATURE_XNACK_OFF_V4, elf::EF_AMDGPU_FEATURE_XNACK_ON_V4);
  target.sramecc =
      feature_setting(elf_flags & elf::EF_AMDGPU_FEATURE_SRAMECC_V4, elf::EF_AMDGPU_FEATURE_SRAMECC_OFF_V4,
                      elf::EF_AMDGPU_FEATURE_SRAMECC_ON_V4);
  return target;
}

}  // namespace lanediff
