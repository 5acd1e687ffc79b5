#include "code_object/kernel_reader.h"

#include <algorithm>
#include <map>
#include <set>

#include "code_object/metadata.h"
#include "code_object/source_name.h"
#include "support/error.h"

namespace lanediff {
namespace {

constexpr u64 kDescriptorBytes = 64;
constexpr unsigned kWave32Bit = 10;
constexpr unsigned kUsesDynamicStackBit = 11;
// Far more than any runtime passes.
constexpr u64 kMaxKernargBytes = 1 << 20;

KernelDescriptor read_descriptor(const ElfFile& file, const ElfSymbol& symbol) {
  const ElfSection& section = file.sections[symbol.section];
  if (section.content.empty() || !section.holds(symbol.address, kDescriptorBytes)) {
    throw InputError("is damaged: the descriptor {} is cut short", symbol.name);
  }
  const char* at = &section.content[symbol.address - section.address];
  return {.lds_bytes = load<u32>(at),
          .scratch_bytes = load<u32>(at + 4),
          .kernarg_bytes = load<u32>(at + 8),
          .entry_offset = load<i64>(at + 16),
          .rsrc1 = load<u32>(at + 48),
          .rsrc2 = load<u32>(at + 52),
          .rsrc3 = load<u32>(at + 44),
          .code_properties = load<u16>(at + 56),
          .kernarg_preload = load<u16>(at + 58)};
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
  kernel.has_dynamic_stack |= bit(kernel.descriptor.code_properties, kUsesDynamicStackBit);
  kernel.wave_size = bit(kernel.descriptor.code_properties, kWave32Bit) ? 32 : 64;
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
