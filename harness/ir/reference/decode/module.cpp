#include <fmt/ranges.h>
#include <atomic>
#include <mutex>

#include "reference/decode/decoder.h"
#include "reference/decode/ir_file.h"
#include "reference/machine/addresses.h"
#include "reference/machine/outcome.h"
#include "support/error.h"

namespace lanediff::reference {
namespace {

// Decodes each function when it is first called. One lock covers all use of LLVM.
class LoadedModule final : public ReferenceModule, public Program {
 public:
  LoadedModule(const fs::path& file, const FloatFreedom& freedom, bool skips_opaque_calls)
      : file_(file, skips_opaque_calls),
        tables_(file_.module(), freedom),
        functions_(tables_.layout.functions.size()) {
    for (size_t i = 0; const llvm::Function* function : tables_.layout.functions) {
      indices_[function] = i;
      functions_[i++].code.first_block = block_count_;
      block_count_ += function->size();
    }
  }

  const llvm::Module& ir() const override { return file_.module(); }

  u32 first_block_of(const llvm::Function& function) const override {
    return functions_[indices_.at(&function)].code.first_block;
  }

  std::optional<std::pair<std::string, u64>> symbol_at(u64 address) const override {
    const ModuleLayout& layout = tables_.layout;
    if (const u64 index = function_at(address); index < layout.functions.size())
      return {{layout.functions[index]->getName().str(), address - function_address(index)}};
    if (const u64 index = variable_at(address); index < layout.global_variables.size())
      return {{layout.global_variables[index].name, address - variable_address(index)}};
    return std::nullopt;
  }

  ReferenceRun run(const std::string& kernel, const Launch& launch,
                   const ReferenceOptions& options) const override {
    const SiteNamer name_site = [this](Site site) { return describe(site); };
    try {
      ReferenceRun run = run_launch(*this, entry_of(kernel), launch, options, name_site);
      if (run.finished() && !file_.left_out().empty()) {
        run.message = fmt::format("the IR interpreter does not know `{}`, and did without",
                                  fmt::join(file_.left_out(), "`, `"));
      }
      return run;
    } catch (const Stop& stop) {
      ReferenceRun run;
      end_with(run, stop, name_site);
      return run;
    }
  }

  const Function* function(u64 index) const override {
    if (index >= functions_.size()) return nullptr;
    Decoded& decoded = functions_[index];
    if (!decoded.is_ready) {
      const std::scoped_lock lock(mutex_);
      if (!decoded.is_ready) decode_function(tables_, *tables_.layout.functions[index], decoded.code);
      decoded.is_ready = true;
    }
    return &decoded.code;
  }

  std::span<const Variable> global_variables() const override { return tables_.layout.global_variables; }
  std::span<const Variable> lds_variables() const override { return tables_.layout.lds_variables; }
  u32 block_count() const override { return block_count_; }

  void initialise(size_t variable,
                  const std::function<void(u64, unsigned, const Scalar&)>& put) const override {
    const std::scoped_lock lock(mutex_);
    tables_.layout.initialise(*tables_.layout.globals[variable]->getInitializer(), 0, put);
  }

 private:
  struct Decoded {
    std::atomic<bool> is_ready;
    Function code;
  };

  std::string describe(Site site) const {
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = descriptions_.try_emplace(site, "the kernel's start");
    if (is_new && site != 0) place->second = file_.describe(*tables_.sites[site]);
    return place->second;
  }

  Entry entry_of(const std::string& symbol) const {
    const llvm::Function* kernel = ir().getFunction(symbol);
    if (kernel == nullptr || kernel->isDeclaration())
      stop_unknown(fmt::format("`{}`, which is not in the IR", symbol));
    if (kernel->getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL &&
        kernel->getCallingConv() != llvm::CallingConv::SPIR_KERNEL)
      stop_unknown(fmt::format("how `{}` gets its arguments, as it is no amdgpu_kernel", symbol));
    Entry entry{.function = function(indices_.at(kernel))};
    const std::scoped_lock lock(mutex_);
    u64 end = 0;
    for (const llvm::Argument& argument : kernel->args()) {
      entry.parameters.push_back(parameter_after(end, argument));
      end = entry.parameters.back().offset + entry.parameters.back().size;
    }
    const llvm::StringRef features = kernel->getFnAttribute("target-features").getValueAsString();
    if (features.contains("+wavefrontsize64")) entry.wave_size = 64;
    // Clang 15 states version 4 only to the device libraries.
    if (const auto* stated = ir().getNamedGlobal("__oclc_ABI_version");
        stated != nullptr && stated->hasInitializer()) {
      if (const auto* version = llvm::dyn_cast<llvm::ConstantInt>(stated->getInitializer()))
        entry.code_object_version = version->getLimitedValue() / 100;
    }
    for (const char* flag : {"amdhsa_code_object_version", "amdgpu_code_object_version"}) {
      if (const auto* version =
              llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(ir().getModuleFlag(flag)))
        entry.code_object_version = version->getLimitedValue() / 100;
    }
    return entry;
  }

  Entry::Parameter parameter_after(u64 end, const llvm::Argument& argument) const {
    ModuleLayout& layout = tables_.layout;
    const bool is_by_reference = argument.hasByRefAttr();
    llvm::Type* type = is_by_reference ? argument.getParamByRefType() : argument.getType();
    if (!is_by_reference && ModuleLayout::is_bit_packed(type))
      stop_unknown("an argument of type " + text_of(type));
    const llvm::Align alignment = layout.data().getValueOrABITypeAlignment(
        is_by_reference ? argument.getParamAlign() : std::nullopt, type);
    return {.offset = llvm::alignTo(end, alignment),
            .size = layout.size_of(type),
            .is_lds_pointer =
                type->isPointerTy() && type->getPointerAddressSpace() == static_cast<unsigned>(Space::Lds),
            .is_by_reference = is_by_reference,
            .fields = is_by_reference ? Fields() : layout.fields(type)};
  }

  IrFile file_;
  mutable std::mutex mutex_;
  mutable ModuleTables tables_;
  mutable std::vector<Decoded> functions_;
  mutable std::map<Site, std::string> descriptions_;
  llvm::DenseMap<const llvm::Function*, size_t> indices_;
  u32 block_count_ = 0;
};

}  // namespace
}  // namespace lanediff::reference

std::shared_ptr<const lanediff::ReferenceModule> lanediff::ReferenceModule::load(
    const fs::path& file, const FloatFreedom& freedom) {
  return std::make_shared<reference::LoadedModule>(file, freedom, false);
}

std::shared_ptr<const lanediff::ReferenceModule> lanediff::ReferenceModule::load_outline(
    const fs::path& file) {
  return std::make_shared<reference::LoadedModule>(file, FloatFreedom{}, true);
}
