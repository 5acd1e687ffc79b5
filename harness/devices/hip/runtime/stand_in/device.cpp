#include "devices/hip/runtime/stand_in/device.h"

#include <algorithm>
#include <utility>

#include "reports/terminal.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/host_program.h"

namespace lanediff::hip {
namespace {

Target preferred_among(const std::vector<Target>& offered) {
  std::multimap<unsigned, std::string_view> ranked;
  for (const Subtarget& subtarget : emulated_subtargets())
    ranked.emplace(rank_as_default(subtarget.name), subtarget.name);
  for (const auto& [rank, processor] : ranked) {
    for (const bool takes_xnack : {false, true}) {
      for (const Target& target : offered) {
        const Target device{std::string(processor), target.sramecc, target.xnack};
        if (target.runs_on(device) && (takes_xnack || target.xnack != true)) return device;
      }
    }
  }
  return offered.empty() ? Target{} : offered.front();
}

std::optional<std::string> misfit(const KernelCall& call, const Subtarget& subtarget) {
  const Kernel& kernel = *call.function.kernel;
  const u64 most_items = std::min<u64>(kernel.max_workgroup_size.value_or(kMaxBlockVolume), kMaxBlockVolume);
  if (std::ranges::max(call.block) > most_items || volume(call.block) > most_items)
    return fmt::format("its workgroups may have at most {} work-items", most_items);
  if (u64{kernel.descriptor.lds_bytes} + call.dynamic_lds > subtarget.lds_bytes)
    return fmt::format("{} has only {} bytes of LDS", subtarget.name, subtarget.lds_bytes);
  for (size_t axis = 0; axis < call.grid.size(); ++axis) {
    if (u64{call.grid[axis]} * call.block[axis] > UINT32_MAX)
      return "its grid is 2^32 work-items wide, or more";
  }
  return std::nullopt;
}

}  // namespace

Device& Device::get() {
  static Device& device = *new Device;
  return device;
}

const Target& Device::target(const std::vector<Target>& offered) {
  // The program's own code is registered after its libraries', which usually have more targets.
  if (!target_)
    target_ = preferred_among(
        offered.empty() && !binaries.all().empty() ? targets_in(binaries.all().back().image()) : offered);
  return *target_;
}

std::unique_ptr<Module> Device::load(std::string_view image, const std::optional<std::string>& origin,
                                     LoadFailure weight) {
  try {
    std::unique_ptr<Module> module = load_module(
        image, origin, [&](const std::vector<Target>& offered) { return target(offered); },
        settings.capture.has_value());
    module->is_captured = !settings.own_code;
    memory.place(*module);
    return module;
  } catch (const InputError& error) {
    if (weight == LoadFailure::Counts) {
      reporter.report(Reason::BadInput, error.what());
    } else if (!std::exchange(refused_module, error.what())) {
      fmt::print(stderr, "lanediff: a module is refused, as on a GPU: {}\n", printable(error.what()));
    }
    throw Refusal{std::strstr(error.what(), "has no code for") != nullptr ? Status::NoBinaryForGpu
                                                                          : Status::InvalidImage};
  }
}

void Device::load(FatBinary& binary) {
  target();
  if (settings.own_code && binary.image().starts_with(kNoDeviceCode)) {
    binary.module = load(read_file(*settings.own_code), binary.origin(), LoadFailure::Counts);
    binary.module->is_captured = true;
  } else {
    binary.module = load(binary.image(), binary.origin(), LoadFailure::Counts);
  }
  for (const FatBinary::Variable& variable : binary.variables) {
    const Symbol* pointer = variable.managed != nullptr ? binary.module->variable(variable.symbol) : nullptr;
    if (pointer != nullptr && pointer->size == sizeof(void*))
      store(expose(*binary.module, *pointer), address_of(variable.managed));
  }
}

void Device::unload(const Module& module) {
  launcher_.forget(module);
  memory.remove(module);
}

void* Device::expose(Module& module, const Symbol& variable) {
  return pointer_to(module.live_variables[&variable] = module.base + variable.address);
}

Work Device::prepare(KernelCall call) {
  require(std::ranges::min(call.grid) != 0 && std::ranges::min(call.block) != 0,
          Status::InvalidConfiguration);
  if (const std::optional<std::string> cause = misfit(call, subtarget_of(target()))) {
    // Few programs look at what a launch returns.
    fmt::print(stderr, "lanediff: a launch of `{}` is refused, as on a GPU: {}\n",
               short_name(*call.function.kernel), *cause);
    throw Refusal{Status::InvalidConfiguration};
  }
  if (call.function.kernel->has_dynamic_stack) call.stack_bytes = limits[kStackLimit];
  return [this, call = std::move(call)] {
    if (failure == Status::Success) failure = launcher_.launch(call, target(), streams.count() > 1);
  };
}

}  // namespace lanediff::hip
