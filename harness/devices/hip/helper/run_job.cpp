#include "devices/hip/helper/run_job.h"

#include <unistd.h>

#include "case/pointers.h"
#include "support/error.h"

namespace lanediff {
namespace {

// A multiple of 256, so that a buffer keeps the alignment that the emulator gives it.
constexpr u64 kGuardBytes = 4096;

// What fills guards, registers and LDS. Each repeat has another, so that a result which depends on it varies.
u32 junk_of(unsigned repeat) {
  constexpr std::array<u32, 3> kFirst{0xdeadbeef, 0xffffffff, 0};
  return repeat < kFirst.size() ? kFirst[repeat] : repeat * 0x9e3779b9;
}

class LoadedModule {
 public:
  LoadedModule(const HipRuntime& hip, const HipKernel& kernel) : hip_(hip), kernel_(kernel) {
    hip.call("hipModuleLoadData", &module_, kernel.code_object.data());
    hip.call("hipModuleGetFunction", &function_, module_, kernel.symbol.c_str());
  }

  // Not in a destructor: after a fault the runtime may never answer again.
  void unload() const { hip_.call("hipModuleUnload", module_); }

  u64 address_of(const std::string& variable) const {
    u64 address = 0;
    size_t size = 0;
    if (const int status = hip_.attempt("hipModuleGetGlobal", &address, &size, module_, variable.c_str()))
      throw Unsupported("the HIP runtime does not show the variable `{}` ({})", variable,
                        hip_.error_name(status));
    return address;
  }

  void launch(Bytes arguments, unsigned grid_copies = 1) const {
    // HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END.
    const auto key = [](uintptr_t number) { return std::bit_cast<void*>(number); };
    size_t size = arguments.size();
    std::array<void*, 5> extra{key(1), arguments.data(), key(2), &size, key(3)};
    const auto& [x, y, z] = kernel_.grid;
    hip_.call("hipModuleLaunchKernel", function_, x * grid_copies, y, z, kernel_.block[0], kernel_.block[1],
              kernel_.block[2], kernel_.dynamic_lds, /*stream=*/nullptr, /*kernelParams=*/nullptr,
              size == 0 ? nullptr : extra.data());
  }

 private:
  const HipRuntime& hip_;
  const HipKernel& kernel_;
  void* module_ = nullptr;
  void* function_ = nullptr;
};

class Runner {
 public:
  Runner(const HipRuntime& hip, const HipJob& job, const fs::path& folder)
      : hip_(hip), job_(job), folder_(folder), dirtier_(hip, job.dirtier), sink_(allocate(sizeof(u32))) {
    for (const Buffer& buffer : job.buffers)
      addresses_.push_back(
          buffer.is_variable ? 0 : allocate(buffer.initial.size() + 2 * kGuardBytes) + kGuardBytes);
  }

  DeviceRun run() && {
    for (unsigned repeat = 0; repeat < job_.settings.repeats && run_.end == DeviceRun::End::Finished;
         ++repeat)
      run_once(junk_of(repeat));
    return std::move(run_);
  }

 private:
  u64 allocate(size_t size) const {
    u64 address = 0;
    hip_.call("hipMalloc", &address, size);
    return address;
  }

  Bytes to_device(Bytes bytes, std::span<const u64> offsets) const {
    relocate(bytes, find_relocations(bytes, offsets, job_.buffers, own_addresses(job_.buffers)), addresses_);
    return bytes;
  }

  Bytes from_device(Bytes bytes, std::span<const u64> offsets) const {
    relocate(bytes, find_relocations_in_output(bytes, offsets, job_.buffers, addresses_),
             own_addresses(job_.buffers));
    return bytes;
  }

  void run_once(u32 junk) {
    // Loading it anew gives device variables their first values.
    const LoadedModule module(hip_, job_.kernel);
    for (size_t i = 0; i < job_.buffers.size(); ++i) {
      if (job_.buffers[i].is_variable) addresses_[i] = module.address_of(job_.buffers[i].name);
    }

    // A stray store of zeros or ones must show too.
    Bytes guard(kGuardBytes);
    for (u64 at = 0; at < kGuardBytes; at += sizeof junk) store<u32>(&guard[at], junk ^ 0x5a3c96e1);
    for (size_t i = 0; i < job_.buffers.size(); ++i) {
      const Buffer& buffer = job_.buffers[i];
      if (buffer.has_initial) hip_.upload(addresses_[i], to_device(buffer.initial, buffer.pointer_offsets));
      if (buffer.is_variable) continue;
      hip_.upload(addresses_[i] - kGuardBytes, guard);
      hip_.upload(addresses_[i] + buffer.initial.size(), guard);
    }
    dirty(junk);
    const Argument& arguments = job_.kernel.arguments;
    if (!launch_and_wait(module, to_device(arguments.bytes, arguments.pointer_offsets))) return;

    std::vector<Bytes> outputs;
    for (size_t i = 0; i < job_.buffers.size(); ++i) {
      const Buffer& buffer = job_.buffers[i];
      if (!buffer.is_variable && !has_whole_guards(i, guard)) return;
      outputs.push_back(
          from_device(hip_.download(addresses_[i], buffer.initial.size()), buffer.pointer_offsets));
    }
    run_.outputs.push_back(std::move(outputs));
    module.unload();
  }

  void dirty(u32 junk) const {
    Bytes arguments(sizeof sink_ + sizeof junk);
    store(arguments.data(), sink_);
    store(&arguments[sizeof sink_], junk);
    dirtier_.launch(arguments, hip_.compute_units_of(static_cast<int>(job_.settings.gpu)));
    hip_.call("hipDeviceSynchronize");
  }

  bool launch_and_wait(const LoadedModule& module, Bytes arguments) {
    write_file(running_mark(folder_), "");
    const auto start = std::chrono::steady_clock::now();
    alarm(job_.settings.time_limit.count());
    module.launch(std::move(arguments));
    const int status = hip_.attempt("hipDeviceSynchronize");
    alarm(0);
    run_.seconds = std::max(run_.seconds,
                            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    fs::remove(running_mark(folder_));
    switch (status) {
      case 0: return true;
      case HipRuntime::kIllegalAddress: run_.end = DeviceRun::End::Faulted; break;
      case HipRuntime::kLaunchTimeOut: run_.end = DeviceRun::End::Hung; break;
      case HipRuntime::kAssert:
      case HipRuntime::kLaunchFailure: run_.end = DeviceRun::End::Trapped; break;
      default: throw Unsupported("the launch ended with {}", hip_.error_name(status));
    }
    run_.message = "the launch ended with " + hip_.error_name(status);
    return false;
  }

  bool has_whole_guards(size_t index, const Bytes& guard) {
    const Buffer& buffer = job_.buffers[index];
    for (const i64 start : {static_cast<i64>(buffer.initial.size()), -static_cast<i64>(kGuardBytes)}) {
      const Bytes found = hip_.download(addresses_[index] + start, kGuardBytes);
      const auto changed = std::ranges::mismatch(found, guard).in1;
      if (changed == found.end()) continue;
      run_.end = DeviceRun::End::Faulted;
      run_.buffer = buffer.name;
      run_.message = fmt::format("a store at byte {} of `{}`, which has {} bytes, changed a guard word",
                                 start + (changed - found.begin()), buffer.name, buffer.initial.size());
      return false;
    }
    return true;
  }

  const HipRuntime& hip_;
  const HipJob& job_;
  const fs::path& folder_;
  LoadedModule dirtier_;
  u64 sink_;
  std::vector<u64> addresses_;
  DeviceRun run_;
};

}  // namespace

DeviceRun run_job(const HipRuntime& hip, const HipJob& job, const fs::path& folder) {
  hip.call("hipSetDevice", static_cast<int>(job.settings.gpu));
  if (const size_t stack = job.kernel.stack_bytes; stack != 0) {
    if (const int status = hip.attempt("hipDeviceSetLimit", HipRuntime::kLimitStackSize, stack)) {
      throw Unsupported(
          "the HIP runtime refuses a stack of {} bytes for each lane ({}); a case's `stack` can ask for less",
          stack, hip.error_name(status));
    }
  }
  return Runner(hip, job, folder).run();
}

}  // namespace lanediff
