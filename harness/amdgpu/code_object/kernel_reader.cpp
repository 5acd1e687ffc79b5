#include "code_object/kernel_reader.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <algorithm>
#include <map>
#include <set>

#include "code_object/metadata.h"
#include "code_object/source_name.h"
#include "support/error.h"

namespace lanediff {
namespace {

KernelDescriptor read_descriptor(const ElfFile& file, const ElfSymbol& symbol) {
  using namespace llvm::amdhsa;
  const ElfSection& section = file.sections[symbol.section];
  if (section.content.empty() || !section.holds(symbol.address, sizeof(kernel_descriptor_t))) {
    throw InputError("is damaged: the descriptor {} is cut short", symbol.name);
  }
  const auto raw = load<kernel_descriptor_t>(&section.content[symbol.address - section.address]);
  const auto field = [](u32 word, u32 mask) { return (word & mask) >> std::countr_zero(mask); };
  const auto rsrc1 = [&](u32 mask) { return field(raw.compute_pgm_rsrc1, mask); };
  const auto rsrc2 = [&](u32 mask) { return field(raw.compute_pgm_rsrc2, mask); };
  const auto rsrc3 = [&](u32 mask) { return field(raw.compute_pgm_rsrc3, mask); };
  const auto has = [&](u32 mask) { return (raw.kernel_code_properties & mask) != 0; };
  return {
      .lds_bytes = raw.group_segment_fixed_size,
      .scratch_bytes = raw.private_segment_fixed_size,
      .kernarg_bytes = raw.kernarg_size,
      .entry_offset = raw.kernel_code_entry_byte_offset,
      .vgpr_granules = rsrc1(COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1,
      .sgpr_granules = rsrc1(COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT) + 1,
      .accum_offset = (rsrc3(COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) + 1) * 4,
      .float_mode = rsrc1(COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32 | COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_16_64 |
                          COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_32 | COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_16_64),
      .dx10_clamp = rsrc1(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP) != 0,
      .ieee_mode = rsrc1(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE) != 0,
      .fp16_overflow = rsrc1(COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL) != 0,
      .workgroup_processor_mode = rsrc1(COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0,
      .tg_split = rsrc3(COMPUTE_PGM_RSRC3_GFX90A_TG_SPLIT) != 0,
      .user_sgprs = {.count = rsrc2(COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT),
                     .private_segment_buffer = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER),
                     .dispatch_ptr = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR),
                     .queue_ptr = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR),
                     .kernarg_segment_ptr = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR),
                     .dispatch_id = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID),
                     .flat_scratch_init = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT),
                     .private_segment_size = has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE),
                     .kernarg_preload_length = field(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH),
                     .kernarg_preload_offset = field(raw.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET)},
      .workgroup_id = {rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y) != 0,
                       rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z) != 0},
      .workgroup_info = rsrc2(COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO) != 0,
      .enable_private_segment = rsrc2(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT) != 0,
      .workitem_id_axes = std::min(rsrc2(COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1, 3U),
      .wavefront_size32 = has(KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32),
      .uses_dynamic_stack = has(KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK)};
}

u32 kernarg_bytes(const Kernel& kernel) {
  u64 bytes = std::max(kernel.kernarg_bytes, kernel.descriptor.kernarg_bytes);
  if (kernel.parameters) {
    for (const KernelParameter& parameter : *kernel.parameters) {
      bytes = std::max(bytes, u64{parameter.offset} + parameter.size);
    }
  }
  if (bytes > kMaxKernargBytes)
    throw InputError("is damaged: {} asks for {} bytes of arguments", kernel.symbol, bytes);
  return bytes;
}

Kernel complete(Kernel kernel, const ElfFile& file, const ElfSymbol& symbol) {
  kernel.symbol = symbol.name.substr(0, symbol.name.size() - kDescriptorSuffix.size());
  kernel.name = source_name(kernel.symbol);
  kernel.descriptor = read_descriptor(file, symbol);
  kernel.entry = symbol.address + static_cast<u64>(kernel.descriptor.entry_offset);
  kernel.kernarg_bytes = kernarg_bytes(kernel);
  kernel.has_dynamic_stack |= kernel.descriptor.uses_dynamic_stack;
  kernel.wave_size = kernel.descriptor.wavefront_size32 ? 32 : 64;
  const ElfSection* code = file.section_at(kernel.entry, 4);
  if (code == nullptr || !code->executable || kernel.entry % 4 != 0) {
    throw InputError("is damaged: the entry of {} is not at an instruction", kernel.symbol);
  }
  return kernel;
}

}  // namespace

std::vector<Kernel> read_kernels(const ElfFile& file) {
  std::map<std::string, Kernel, std::less<>> described;
  for (const std::string_view note : file.metadata_notes) {
    for (Kernel& kernel : read_metadata(note)) std::swap(described[kernel.symbol], kernel);
  }
  std::vector<Kernel> kernels;
  std::set<std::string_view> seen;
  for (const ElfSymbol& symbol : file.symbols) {
    if (!symbol.name.ends_with(kDescriptorSuffix) || !seen.insert(symbol.name).second) continue;
    const auto metadata = described.find(symbol.name);
    kernels.push_back(
        complete(metadata == described.end() ? Kernel{} : std::move(metadata->second), file, symbol));
  }
  std::ranges::sort(kernels, {}, [](const Kernel& kernel) { return std::tie(kernel.entry, kernel.symbol); });
  return kernels;
}

}  // namespace lanediff
