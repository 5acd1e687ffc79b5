// Loading code, and asking about kernels.

#include "devices/hip/runtime/stand_in/api.h"
#include "devices/hip/runtime/stand_in/properties.h"
#include "subtarget/subtarget.h"

namespace lanediff::hip {
namespace {

struct ProgramsModule {
  std::unique_ptr<Module> module;
  std::map<const Kernel*, Function> functions;
};

Handles<ProgramsModule>& modules() {
  static auto& all = *new Handles<ProgramsModule>;
  return all;
}

// A program that goes on with a module that did not load has not handled that.
ProgramsModule& module_at(Device& device, const ProgramsModule* handle) try {
  return modules().at(handle);
} catch (const Refusal&) {
  if (device.refused_module) device.reporter.report(Reason::BadInput, *device.refused_module);
  throw;
}

// hipFuncAttributes
struct KernelAttributes {
  int binary_version;
  int cache_mode;
  size_t constant_bytes;
  size_t scratch_bytes;
  int most_dynamic_lds;
  int most_work_items;
  int vgprs;
  int preferred_lds_share;
  int ptx_version;
  size_t lds_bytes;
};

KernelAttributes attributes_of(Device& device, const Kernel& kernel) {
  constexpr int kGeneration = 90;
  return {.binary_version = kGeneration,
          .scratch_bytes = kernel.descriptor.scratch_bytes,
          .most_dynamic_lds =
              static_cast<int>(subtarget_of(device.target()).lds_bytes - kernel.descriptor.lds_bytes),
          .most_work_items = static_cast<int>(kernel.max_workgroup_size.value_or(kMaxBlockVolume)),
          .vgprs = vgprs_of(device, kernel),
          .ptx_version = kGeneration,
          .lds_bytes = kernel.descriptor.lds_bytes};
}

// The runtime API names a kernel by its host function, and the module API by a handle.
using KernelFinder = std::function<Function(Device&)>;
KernelFinder by_host_function(const void* host_function) {
  return [=](Device& device) { return device.binaries.function(host_function); };
}
KernelFinder by_handle(const Function* function) {
  return [=](Device&) { return out(function); };
}

Status count_resident(int* count, const KernelFinder& find, int workgroup_size, size_t dynamic_lds) {
  return call([&](Device& device) {
    require(workgroup_size > 0);
    out(count) = workgroups_in_a_unit(device, *find(device).kernel, workgroup_size, dynamic_lds);
  });
}

// The largest workgroup that keeps the most work-items resident.
Status suggest_shape(int* grid, int* block, const KernelFinder& find, size_t dynamic_lds, int limit) {
  return call([&](Device& device) {
    const Kernel& kernel = *find(device).kernel;
    const int wave = static_cast<int>(kernel.wave_size);
    const int most = std::min(attributes_of(device, kernel).most_work_items, limit > 0 ? limit : INT32_MAX);
    out(grid) = out(block) = 0;
    for (int size = most; size > 0; size = (size - 1) / wave * wave) {
      const int workgroups = workgroups_in_a_unit(device, kernel, size, dynamic_lds) * kComputeUnits;
      if (workgroups * size <= *grid * *block) continue;
      *grid = workgroups;
      *block = size;
    }
  });
}

// Registering is no use of the runtime, and cannot fail.
template <class Body>
auto registering(Body body) {
  Device& device = Device::get();
  const std::scoped_lock lock(device.mutex);
  return body(device);
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-reserved-identifier): clang calls these from a program's constructors and destructors.
FatBinary* __hipRegisterFatBinary(const void* wrapper) {
  return registering([&](Device& device) { return &device.binaries.add(wrapper); });
}
void __hipRegisterFunction(FatBinary* binary, const void* host_function, const char*, const char* symbol) {
  registering([&](Device& device) { device.binaries.add_kernel(*binary, host_function, symbol); });
}
void __hipRegisterVar(FatBinary* binary, const void* host_object, const char* symbol) {
  registering([&](Device&) { binary->variables.push_back({host_object, symbol}); });
}
void __hipRegisterManagedVar(FatBinary* binary, void** pointer, const void* initial, const char* symbol,
                             size_t size) {
  call([&](Device& device) {
    *pointer = std::memcpy(device.memory.allocate(size, Region::Kind::Managed), initial, size);
    // A program names the variable by where it lies.
    binary->variables.push_back({*pointer, symbol, *pointer, size});
  });
}
// To bind or to use one is what fails.
void __hipRegisterTexture() {}
HIP_ALIAS(__hipRegisterSurface, __hipRegisterTexture)
void __hipUnregisterFatBinary(const FatBinary* binary) {
  registering([&](Device& device) {
    if (binary->module) device.unload(*binary->module);
    device.binaries.remove(*binary);
  });
}
// NOLINTEND(bugprone-reserved-identifier)

Status hipModuleLoadData(ProgramsModule** module, const char* image) {
  return call([&](Device& device) {
    out(module) =
        modules().add({device.load({&out(image), kUnknownSize}, std::nullopt, LoadFailure::MayBeHandled)});
  });
}
HIP_ALIAS(hipModuleLoadDataEx, hipModuleLoadData)
HIP_ALIAS(hipModuleLoadFatBinary, hipModuleLoadData)
Status hipModuleLoad(ProgramsModule** module, const char* file) {
  return call([&](Device& device) {
    require(fs::is_regular_file(&out(file)), Status::FileNotFound);
    out(module) = modules().add({device.load(read_file(file), file, LoadFailure::MayBeHandled)});
  });
}
Status hipModuleUnload(const ProgramsModule* module) {
  return call([&](Device& device) {
    device.unload(*modules().at(module).module);
    modules().remove(module);
  });
}
Status hipModuleGetFunction(Function** function, const ProgramsModule* handle, const char* symbol) {
  return call([&](Device& device) {
    auto& [module, functions] = module_at(device, handle);
    const Kernel* kernel = module->code->kernel(&out(symbol));
    require(kernel != nullptr, Status::NotFound);
    out(function) = &(functions[kernel] = {module.get(), kernel});
  });
}
Status hipModuleGetGlobal(void** address, size_t* size, const ProgramsModule* handle, const char* symbol) {
  return call([&](Device& device) {
    Module& module = *module_at(device, handle).module;
    const Symbol* variable = module.variable(&out(symbol));
    require(variable != nullptr, Status::NotFound);
    if (address != nullptr) *address = device.expose(module, *variable);
    if (size != nullptr) *size = variable->size;
  });
}
Status hipGetFuncBySymbol(Function** function, const void* host_function) {
  static auto& handles = *new std::map<const void*, Function>;
  return call([&](Device& device) {
    out(function) = &(handles[host_function] = device.binaries.function(host_function));
  });
}
const char* hipKernelNameRef(const Function* function) {
  return function == nullptr ? nullptr : function->kernel->symbol.c_str();
}
const char* hipKernelNameRefByPtr(const void* host_function) {
  Function* function = nullptr;
  hipGetFuncBySymbol(&function, host_function);
  return hipKernelNameRef(function);
}

Status hipFuncGetAttributes(KernelAttributes* attributes, const void* host_function) {
  return call([&](Device& device) {
    out(attributes) = attributes_of(device, *device.binaries.function(host_function).kernel);
  });
}
Status hipFuncGetAttribute(int* value, unsigned attribute, const Function* function) {
  return call([&](Device& device) {
    const KernelAttributes all = attributes_of(device, *out(function).kernel);
    // In the order of hipFunction_attribute.
    const std::array values{all.most_work_items,
                            static_cast<int>(all.lds_bytes),
                            static_cast<int>(all.constant_bytes),
                            static_cast<int>(all.scratch_bytes),
                            all.vgprs,
                            all.ptx_version,
                            all.binary_version,
                            all.cache_mode,
                            all.most_dynamic_lds,
                            all.preferred_lds_share};
    require(attribute < values.size());
    out(value) = values[attribute];
  });
}

Status hipOccupancyMaxActiveBlocksPerMultiprocessor(int* count, const void* host_function, int block,
                                                    size_t lds) {
  return count_resident(count, by_host_function(host_function), block, lds);
}
HIP_ALIAS(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, hipOccupancyMaxActiveBlocksPerMultiprocessor)
Status hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* count, const Function* function, int block,
                                                          size_t lds) {
  return count_resident(count, by_handle(function), block, lds);
}
HIP_ALIAS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
          hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)
Status hipOccupancyMaxPotentialBlockSize(int* grid, int* block, const void* host_function, size_t lds,
                                         int limit) {
  return suggest_shape(grid, block, by_host_function(host_function), lds, limit);
}
Status hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, const Function* function, size_t lds,
                                               int limit) {
  return suggest_shape(grid, block, by_handle(function), lds, limit);
}
HIP_ALIAS(hipModuleOccupancyMaxPotentialBlockSizeWithFlags, hipModuleOccupancyMaxPotentialBlockSize)

}  // extern "C"
}  // namespace lanediff::hip
