#include "case/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "support/error.h"
#include "support/llvm_processors.h"

namespace lanediff {

namespace {

// The generic processor whose code runs on this one (AMDGPUUsage, "AMDGPU Generic Processors").
std::string_view generic_of(const std::string& processor) {
  return llvm::StringSwitch<std::string_view>(processor)
      .Cases({"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"}, "gfx9-generic")
      .Cases({"gfx942", "gfx950"}, "gfx9-4-generic")
      .StartsWith("gfx101", "gfx10-1-generic")
      .StartsWith("gfx103", "gfx10-3-generic")
      .StartsWith("gfx110", "gfx11-generic")
      .StartsWith("gfx115", "gfx11-generic")
      .StartsWith("gfx120", "gfx12-generic")
      .Default("");
}

}  // namespace

Target Target::parse(std::string_view id) {
  const std::string lowered = llvm::StringRef(id).trim().lower();
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(lowered).split(parts, ':');
  const llvm::AMDGPU::GPUKind kind = llvm::AMDGPU::parseArchAMDGCN(name_in_llvm(parts[0]));
  if (kind == llvm::AMDGPU::GK_NONE) {
    throw InputError("unknown target '{}': write a processor such as gfx900 or gfx90a:xnack+", id);
  }
  Target target{.processor =
                    (parts[0].starts_with("gfx") ? parts[0] : llvm::AMDGPU::getArchNameAMDGCN(kind)).str()};
  for (llvm::StringRef feature : llvm::drop_begin(parts)) {
    const bool is_xnack = feature.drop_back(feature.empty() ? 0 : 1) == "xnack";
    const bool on = feature.consume_back("+");
    if (!(on || feature.consume_back("-")) || !(is_xnack || feature == "sramecc")) {
      throw InputError("unknown target '{}': its features are xnack+, xnack-, sramecc+ and sramecc-", id);
    }
    const unsigned needed = is_xnack ? llvm::AMDGPU::FEATURE_XNACK : llvm::AMDGPU::FEATURE_SRAMECC;
    if ((llvm::AMDGPU::getArchAttrAMDGCN(kind) & needed) == 0) {
      throw InputError("unknown target '{}': {} has no {}", id, target.processor, feature.str());
    }
    (is_xnack ? target.xnack : target.sramecc) = on;
  }
  return target;
}

std::string Target::id() const {
  std::string text = processor;
  if (sramecc) text += *sramecc ? ":sramecc+" : ":sramecc-";
  if (xnack) text += *xnack ? ":xnack+" : ":xnack-";
  return text;
}

bool Target::runs_on(const Target& device) const {
  const auto agree = [](std::optional<bool> a, std::optional<bool> b) { return !a || !b || *a == *b; };
  return (processor == device.processor || processor == generic_of(device.processor)) &&
         agree(sramecc, device.sramecc) && agree(xnack, device.xnack);
}

}  // namespace lanediff
