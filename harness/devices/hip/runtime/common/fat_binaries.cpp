#include "devices/hip/runtime/common/fat_binaries.h"

#include <dlfcn.h>

#include <algorithm>

#include "support/error.h"

namespace lanediff::hip {

std::string FatBinary::origin() const {
  Dl_info holder;
  return dladdr(start, &holder) != 0 ? holder.dli_fname : "a fat binary";
}

std::string_view FatBinary::image() const {
  if (is_in_kpack)
    throw Unsupported("{}: keeps its GPU code in a .kpack file, which lanediff cannot read", origin());
  return {start, kUnknownSize};
}

FatBinary& FatBinaries::add(const void* wrapper) {
  // A magic number and a version come before the pointer.
  return binaries_.emplace_back(
      FatBinary{.start = std::bit_cast<const char*>(load<u64>(static_cast<const u8*>(wrapper) + 8)),
                .is_in_kpack = std::memcmp(wrapper, "HIPK", 4) == 0});
}

// Each file that uses a template registers its instance, under one host function. The first one counts.
void FatBinaries::add_kernel(FatBinary& binary, const void* host_function, const char* symbol) {
  kernels_.try_emplace(host_function, Registration{&binary, symbol});
}

void FatBinaries::remove(const FatBinary& binary) {
  std::erase_if(kernels_, [&](const auto& entry) { return entry.second.binary == &binary; });
  binaries_.remove_if([&](const FatBinary& other) { return &other == &binary; });
}

Module& FatBinaries::module_of(FatBinary& binary) {
  if (!binary.module) load_(binary);
  return *binary.module;
}

Function FatBinaries::function(const void* host_function) {
  const auto found = kernels_.find(host_function);
  require(found != kernels_.end(), Status::InvalidDeviceFunction);
  auto& [binary, symbol, kernel] = found->second;
  Module& module = module_of(*binary);
  if (kernel == nullptr) kernel = module.code->kernel(symbol);
  if (kernel == nullptr)
    throw InputError("{}: its device code lacks the kernel {}", binary->origin(), symbol);
  return {&module, kernel};
}

std::pair<Module&, const FatBinary::Variable&> FatBinaries::variable(const void* host_object) {
  for (FatBinary& binary : binaries_) {
    const auto found = std::ranges::find(binary.variables, host_object, &FatBinary::Variable::host_object);
    if (found != binary.variables.end()) return {module_of(binary), *found};
  }
  throw Refusal{Status::InvalidSymbol};
}

}  // namespace lanediff::hip
