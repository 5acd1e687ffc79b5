// The functions that the recorder puts in front of a real runtime's, by LD_PRELOAD.

#include "devices/hip/runtime/recorder/recorder.h"
#include "support/error.h"

namespace lanediff::hip {
namespace {

Status note_success(Status status, const std::function<void(Recorder&)>& body) {
  if (status == Status::Success) Recorder::note(body);
  return status;
}

Status note_memory(Status status, void* const* start, size_t size) {
  return note_success(status, [&](Recorder& recorder) {
    if (size != 0) recorder.memory.add({address_of(*start), size});
  });
}

// It is forgotten first, since once it is free another thread may be given the same address.
template <class... Arguments>
Status release(const char* name, void* start, Arguments... more) {
  Recorder::note([&](Recorder& recorder) { recorder.memory.remove(address_of(start)); });
  return call_real(name, start, more...);
}

template <class... Arguments>
Status launch_registered(const char* name, const void* host_function, Dim3 grid, Dim3 block, void** arguments,
                         u32 lds, StreamHandle stream, Arguments... more) {
  const auto describe = [&](Recorder& recorder) {
    KernelCall call{recorder.binaries.function(host_function), grid, block, lds};
    call.take_arguments(arguments, nullptr);
    return call;
  };
  return Recorder::record(stream, describe, [&] {
    return call_real(name, host_function, grid, block, arguments, size_t{lds}, stream, more...);
  });
}

template <class... Arguments>
Status launch_loaded(const char* name, bool counts_work_items, const void* handle, Dim3 grid, Dim3 block,
                     u32 lds, StreamHandle stream, void** arguments, void** extra, Arguments... more) {
  const auto describe = [&](Recorder& recorder) {
    require(recorder.functions.contains(handle));
    KernelCall call{recorder.functions[handle], grid, block, lds};
    if (counts_work_items) call.divide_grid_by_block();
    call.take_arguments(arguments, extra);
    return call;
  };
  return Recorder::record(stream, describe, [&] {
    return call_real(name, handle, grid[0], grid[1], grid[2], block[0], block[1], block[2], size_t{lds},
                     stream, arguments, extra, more...);
  });
}

}  // namespace

// Each passes on as many integers as its function takes. Where HIP's takes fewer, the rest are ignored.
#define HOOK_ALLOCATION(name)                                                      \
  Status name(void** start, size_t size, u64 third, u64 fourth) {                  \
    return note_memory(call_real(#name, start, size, third, fourth), start, size); \
  }
#define HOOK_RELEASE(name) \
  Status name(void* start, u64 second) { return release(#name, start, second); }
#define HOOK_PITCHED_ALLOCATION(name)                                                   \
  Status name(void** start, size_t* pitch, size_t width, size_t height, u64 fifth) {    \
    const Status status = call_real(#name, start, pitch, width, height, fifth);         \
    return note_memory(status, start, status == Status::Success ? *pitch * height : 0); \
  }
#define HOOK_LAUNCH(name)                                                                                    \
  Status name(const void* function, Dim3 grid, Dim3 block, void** arguments, u32 lds, StreamHandle stream) { \
    return launch_registered(#name, function, grid, block, arguments, lds, stream);                          \
  }
#define HOOK_LAUNCH_BY_WORK_ITEMS(name)                                                                     \
  Status name(const void* function, u32 items_x, u32 items_y, u32 items_z, u32 x, u32 y, u32 z, size_t lds, \
              StreamHandle stream, void** arguments, void** extra, void* start, void* stop, u32 flags) {    \
    return launch_loaded(#name, true, function, {items_x, items_y, items_z}, {x, y, z}, lds, stream,        \
                         arguments, extra, start, stop, flags);                                             \
  }

extern "C" {

HOOK_ALLOCATION(hipMalloc)
HOOK_ALLOCATION(hipExtMallocWithFlags)
HOOK_ALLOCATION(hipMallocAsync)
HOOK_ALLOCATION(hipMallocFromPoolAsync)
HOOK_ALLOCATION(hipMallocManaged)
HOOK_ALLOCATION(hipHostMalloc)
HOOK_ALLOCATION(hipHostAlloc)
HOOK_ALLOCATION(hipMallocHost)
HOOK_ALLOCATION(hipMemAllocHost)
HOOK_PITCHED_ALLOCATION(hipMallocPitch)
HOOK_PITCHED_ALLOCATION(hipMemAllocPitch)
HOOK_RELEASE(hipFree)
HOOK_RELEASE(hipFreeAsync)
HOOK_RELEASE(hipHostFree)
HOOK_RELEASE(hipFreeHost)
HOOK_LAUNCH(hipLaunchKernel)
HOOK_LAUNCH(hipLaunchKernel_spt)
HOOK_LAUNCH(hipLaunchCooperativeKernel)
HOOK_LAUNCH_BY_WORK_ITEMS(hipExtModuleLaunchKernel)

Status hipMalloc3D(PitchedPointer* rows, Extent extent) {
  const Status status = call_real(__func__, rows, extent);
  return note_success(status, [&](Recorder& recorder) {
    if (rows->start != nullptr)
      recorder.memory.add({address_of(rows->start), rows->pitch * extent.height * extent.depth});
  });
}
// A GPU may see the memory at another address than the host.
Status hipHostRegister(void* start, size_t size, unsigned flags) {
  const Status status = call_real(__func__, start, size, flags);
  if (status == Status::Success)
    note_memory(call_real("hipHostGetDevicePointer", &start, start, 0U), &start, size);
  return status;
}
Status hipHostUnregister(void* start) {
  void* on_device = nullptr;
  note_success(call_real("hipHostGetDevicePointer", &on_device, start, 0U),
               [&](Recorder& recorder) { recorder.memory.remove(address_of(on_device)); });
  return call_real(__func__, start);
}

Status hipExtLaunchKernel(const void* function, Dim3 grid, Dim3 block, void** arguments, size_t lds,
                          StreamHandle stream, void* start, void* stop, int flags) {
  return launch_registered(__func__, function, grid, block, arguments, lds, stream, start, stop, flags);
}
Status hipModuleLaunchKernel(const void* function, u32 grid_x, u32 grid_y, u32 grid_z, u32 x, u32 y, u32 z,
                             u32 lds, StreamHandle stream, void** arguments, void** extra) {
  return launch_loaded(__func__, false, function, {grid_x, grid_y, grid_z}, {x, y, z}, lds, stream, arguments,
                       extra);
}

Status hipModuleLoadData(void** module, const char* image) {
  return note_success(call_real(__func__, module, image), [&](Recorder& recorder) {
    recorder.add_module(*module, {image, kUnknownSize}, std::nullopt);
  });
}
Status hipModuleLoadDataEx(void** module, const char* image, unsigned count, void* options, void* values) {
  return note_success(call_real(__func__, module, image, count, options, values), [&](Recorder& recorder) {
    recorder.add_module(*module, {image, kUnknownSize}, std::nullopt);
  });
}
Status hipModuleLoad(void** module, const char* file) {
  return note_success(call_real(__func__, module, file),
                      [&](Recorder& recorder) { recorder.add_module(*module, read_file(file), file); });
}
Status hipModuleUnload(void* module) {
  Recorder::note([&](Recorder& recorder) { recorder.remove_module(module); });
  return call_real(__func__, module);
}
Status hipModuleGetFunction(void** function, void* handle, const char* symbol) {
  return note_success(call_real(__func__, function, handle, symbol), [&](Recorder& recorder) {
    Module* module = recorder.modules.contains(handle) ? recorder.modules[handle].get() : nullptr;
    if (module != nullptr && module->code->kernel(symbol) != nullptr)
      recorder.functions[*function] = {module, module->code->kernel(symbol)};
  });
}

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
HOOK_LAUNCH_BY_WORK_ITEMS(
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)

void* __hipRegisterFatBinary(const void* wrapper) {
  void* handle = reinterpret_cast<void* (*)(const void*)>(real_function(__func__))(wrapper);
  Recorder::note(
      [&](Recorder& recorder) { recorder.binary_handles[handle] = &recorder.binaries.add(wrapper); });
  return handle;
}
void __hipRegisterFunction(void* handle, const void* host_function, const char* name, const char* symbol,
                           unsigned limit, void* item, void* group, void* block, void* grid, void* wave) {
  call_real(__func__, handle, host_function, name, symbol, limit, item, group, block, grid, wave);
  Recorder::note([&](Recorder& recorder) {
    recorder.binaries.add_kernel(*recorder.binary_handles.at(handle), host_function, symbol);
  });
}
void __hipRegisterVar(void* handle, const void* host_object, const char* symbol, const char* name,
                      int is_extern, size_t size, int is_constant, int is_global) {
  call_real(__func__, handle, host_object, symbol, name, is_extern, size, is_constant, is_global);
  Recorder::note([&](Recorder& recorder) {
    recorder.binary_handles.at(handle)->variables.push_back({host_object, symbol});
  });
}
void __hipRegisterManagedVar(void* handle, void** pointer, void* initial, const char* symbol, size_t size,
                             unsigned alignment) {
  call_real(__func__, handle, pointer, initial, symbol, size, alignment);
  Recorder::note([&](Recorder& recorder) {
    recorder.binary_handles.at(handle)->variables.push_back(
        {static_cast<const void*>(pointer), symbol, nullptr, size});
  });
}
void __hipUnregisterFatBinary(void* handle) {
  Recorder::note([&](Recorder& recorder) {
    const auto binary = recorder.binary_handles.extract(handle);
    if (!binary) return;
    if (binary.mapped()->module) recorder.memory.remove_variables_of(*binary.mapped()->module);
    recorder.binaries.remove(*binary.mapped());
  });
  call_real(__func__, handle);
}
// NOLINTEND(bugprone-reserved-identifier)

}  // extern "C"
}  // namespace lanediff::hip
