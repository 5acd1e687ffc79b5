#include "devices/hip/runtime/common/module.h"

#include <elf.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "code_object/naming_errors.h"
#include "code_object/offload_bundle.h"
#include "support/error.h"
#include "toolchain/digest.h"

namespace lanediff::hip {
namespace {

// Linkers put the table of sections last, but tools that add a section need not.
std::string_view whole_elf(std::string_view image) {
  if (image.size() != kUnknownSize) return image;
  if (!image.starts_with(ELFMAG)) throw InputError("is neither a code object nor an offload bundle");
  const auto header = load<Elf64_Ehdr>(image.data());
  u64 end = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  if (end > kMaxImageBytes) throw InputError("is a damaged code object");
  for (u64 i = 0; i < header.e_shnum; ++i) {
    const auto section = load<Elf64_Shdr>(&image[header.e_shoff + i * sizeof(Elf64_Shdr)]);
    if (section.sh_type != SHT_NOBITS) end = std::max(end, section.sh_offset + section.sh_size);
  }
  if (end > kMaxImageBytes) throw InputError("is a damaged code object");
  return image.substr(0, end);
}

std::vector<Target> targets_of(const std::vector<BundleEntry>& entries) {
  std::vector<Target> targets(entries.size());
  std::ranges::transform(entries, targets.begin(), &BundleEntry::target);
  return targets;
}

[[noreturn]] void refuse_target(const Target& device, const std::vector<Target>& offered) {
  std::vector<std::string> ids(offered.size());
  std::ranges::transform(offered, ids.begin(), &Target::id);
  throw InputError("has no code for {}, only for {}; --target picks one", device.id(), fmt::join(ids, ", "));
}

Bytes code_in(std::string_view image, const TargetChooser& choose) {
  Bytes elf;
  const auto take = [&](std::string_view code) { elf.assign(code.begin(), code.end()); };
  if (!is_offload_bundle(image)) {
    take(whole_elf(image));
    return elf;
  }
  read_first_bundle(image, [&](const std::vector<BundleEntry>& entries) {
    const Target device = choose(targets_of(entries));
    const BundleEntry* entry = best_entry(entries, device);
    if (entry == nullptr) refuse_target(device, targets_of(entries));
    take(entry->code);
  });
  return elf;
}

std::vector<KernelParameter> explicit_parameters(const Kernel& kernel) {
  std::vector<KernelParameter> parameters = *kernel.parameters;
  std::erase_if(parameters, std::mem_fn(&KernelParameter::is_hidden));
  return parameters;
}

}  // namespace

const Symbol* Module::variable(std::string_view symbol) const {
  const auto found = std::ranges::find(code->variables(), symbol, &Symbol::name);
  return found == code->variables().end() ? nullptr : &*found;
}

std::vector<Target> targets_in(std::string_view image) {
  std::vector<Target> targets;
  if (is_offload_bundle(image))
    read_first_bundle(image, [&](const std::vector<BundleEntry>& entries) { targets = targets_of(entries); });
  return targets;
}

std::unique_ptr<Module> load_module(std::string_view image, const std::optional<std::string>& origin,
                                    const TargetChooser& choose, bool keeps_elf) {
  auto module = std::make_unique<Module>();
  Bytes elf = naming_errors(origin.value_or("a module"), [&] { return code_in(image, choose); });
  const std::string name =
      origin ? *origin
             : "module-" + digest({reinterpret_cast<const char*>(elf.data()), elf.size()}).substr(0, 8);
  if (keeps_elf) {
    module->elf = elf;
    module->digest = digest({reinterpret_cast<const char*>(elf.data()), elf.size()});
  }
  module->code = CodeObject::parse(std::move(elf), name);
  const Target& built_for = module->code->target();
  const Target device = choose({built_for});
  if (!built_for.runs_on(device)) naming_errors(name, [&] { refuse_target(device, {built_for}); });
  return module;
}

void KernelCall::take_arguments(void** each, void** extra) {
  const Kernel& kernel = *function.kernel;
  if (extra != nullptr) {
    // Pairs of a key and a value, up to the key 3.
    constexpr u64 kBufferKey = 1;
    constexpr u64 kSizeKey = 2;
    const u8* buffer = nullptr;
    const size_t* size = nullptr;
    for (; address_of(extra[0]) == kBufferKey || address_of(extra[0]) == kSizeKey; extra += 2) {
      if (address_of(extra[0]) == kBufferKey) buffer = static_cast<const u8*>(extra[1]);
      if (address_of(extra[0]) == kSizeKey) size = static_cast<const size_t*>(extra[1]);
    }
    require(each == nullptr && size != nullptr && (buffer != nullptr || *size == 0));
    return take_arguments({buffer, *size});
  }
  if (!kernel.parameters)
    throw Unsupported("`{}` has no metadata to say what its arguments are", kernel.name);
  for (const KernelParameter& parameter : explicit_parameters(kernel)) {
    require(each != nullptr);
    const auto* value = static_cast<const u8*>(*each++);
    arguments.emplace_back(value, value + parameter.size);
  }
}

void KernelCall::take_arguments(std::span<const u8> packed) {
  if (!function.kernel->parameters) {
    if (!packed.empty()) arguments.emplace_back(packed.begin(), packed.end());
    return;
  }
  for (const KernelParameter& parameter : explicit_parameters(*function.kernel)) {
    const std::span<const u8> rest = packed.subspan(std::min<size_t>(parameter.offset, packed.size()));
    std::copy_n(rest.begin(), std::min<size_t>(parameter.size, rest.size()),
                arguments.emplace_back(parameter.size).begin());
  }
}

void KernelCall::divide_grid_by_block() {
  for (size_t axis = 0; axis < grid.size(); ++axis) {
    require(block[axis] != 0 && grid[axis] != 0, Status::InvalidConfiguration);
    block[axis] = std::min(block[axis], grid[axis]);
    if (grid[axis] % block[axis] != 0)
      throw Unsupported("`{}` is launched with a partial workgroup, which lanediff lacks",
                        function.kernel->name);
    grid[axis] /= block[axis];
  }
}

}  // namespace lanediff::hip
