#include "devices/hip/helper/runtime.h"

#include <dlfcn.h>
#include <filesystem>

#include "support/error.h"

namespace lanediff {
namespace {

// Another runtime would not be the one that the user means to test, so one that is there must load.
void* open_first_in(const std::string& folder) {
  for (const int release : {7, 6, 5}) {
    const std::string file = fmt::format("{}libamdhip64.so.{}", folder, release);
    if (void* library = dlopen(file.c_str(), RTLD_NOW)) return library;
    const std::string_view error = dlerror();
    if (!error.starts_with(file + ": cannot open shared object file: No such file"))
      throw InputError("the HIP runtime {} does not load: {}", file, error);
  }
  return nullptr;
}

void* open_runtime() {
  const char* rocm = std::getenv("ROCM_PATH");
  const bool is_chosen = rocm != nullptr && *rocm != '\0';
  const std::string root = is_chosen ? rocm : "/opt/rocm";
  std::vector<std::string> folders{root + "/lib/", root + "/lib64/"};
  // The distribution's are in folders that only the loader knows.
  if (std::error_code ignored; !is_chosen || std::filesystem::equivalent(root, "/usr", ignored))
    folders.insert(folders.begin(), "");
  for (const std::string& folder : folders) {
    if (void* library = open_first_in(folder)) return library;
  }
  throw InputError("found no HIP runtime (libamdhip64.so.5, .6 or .7){}",
                   is_chosen ? " in $ROCM_PATH, which is " + root : "");
}

void* as_pointer(u64 address) { return std::bit_cast<void*>(address); }

}  // namespace

HipRuntime::HipRuntime() : library_(open_runtime()) {
  int status = attempt("hipInit", 0U);
  if (status == 0) status = attempt("hipGetDeviceCount", &gpu_count_);
  if (status != 0 || gpu_count_ == 0)
    throw InputError("the HIP runtime finds no AMD GPU ({})", error_name(status));
}

void* HipRuntime::function(const char* name) const {
  void* address = dlsym(library_, name);
  if (address == nullptr) throw InputError("the HIP runtime lacks {}", name);
  return address;
}

std::string HipRuntime::error_name(int status) const {
  return reinterpret_cast<const char* (*)(int)>(function("hipGetErrorName"))(status);
}

void HipRuntime::check(const char* name, int status) const {
  if (status != 0) throw InputError("{} failed with {}", name, error_name(status));
}

// hipDeviceProp_t is laid out differently in each release. In all, the 256 bytes of the name come first, and
// gcnArchName is the only later field that starts with "gfx".
std::string HipRuntime::target_of(int gpu) const {
  constexpr size_t kNameBytes = 256;
  constexpr const char* kSinceRocm6 = "hipGetDevicePropertiesR0600";
  std::string properties(8192, '\0');
  call(dlsym(library_, kSinceRocm6) != nullptr ? kSinceRocm6 : "hipGetDeviceProperties", properties.data(),
       gpu);
  const size_t start = properties.find("gfx", kNameBytes);
  if (start == std::string::npos) throw InputError("the HIP runtime names no AMD target for GPU {}", gpu);
  return properties.substr(start, properties.find('\0', start) - start);
}

unsigned HipRuntime::compute_units_of(int gpu) const {
  constexpr int kMultiprocessorCount = 63;
  int count = 0;
  call("hipDeviceGetAttribute", &count, kMultiprocessorCount, gpu);
  return std::max(count, 1);
}

void HipRuntime::upload(u64 address, const Bytes& bytes) const {
  constexpr int kHostToDevice = 1;
  if (!bytes.empty()) call("hipMemcpy", as_pointer(address), bytes.data(), bytes.size(), kHostToDevice);
}

Bytes HipRuntime::download(u64 address, u64 size) const {
  constexpr int kDeviceToHost = 2;
  Bytes bytes(size);
  if (size != 0) call("hipMemcpy", bytes.data(), as_pointer(address), bytes.size(), kDeviceToHost);
  return bytes;
}

}  // namespace lanediff
