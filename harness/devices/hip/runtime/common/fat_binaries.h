#pragma once

#include <list>
#include <unordered_map>

#include "devices/hip/runtime/common/module.h"

namespace lanediff::hip {

// The device code of one source file, which the program registers as it starts. A library has hundreds, so
// each is read only when it is first used.
struct FatBinary {
  struct Variable {
    const void* host_object;
    const char* symbol;
    // For a __managed__ variable, where it lies. Its symbol is then that of a pointer.
    void* managed = nullptr;
    size_t managed_bytes = 0;
  };

  const char* start = nullptr;
  bool is_in_kpack = false;
  std::vector<Variable> variables;
  std::unique_ptr<Module> module;

  // Throws Unsupported.
  std::string_view image() const;
  // The program or library that holds it.
  std::string origin() const;
};

class FatBinaries {
 public:
  // `load` must set the binary's module.
  explicit FatBinaries(std::function<void(FatBinary&)> load) : load_(std::move(load)) {}

  // Takes what __hipRegisterFatBinary is given.
  FatBinary& add(const void* wrapper);
  void add_kernel(FatBinary& binary, const void* host_function, const char* symbol);
  void remove(const FatBinary& binary);
  std::list<FatBinary>& all() { return binaries_; }

  // These load the code. They throw Refusal for what was not registered.
  Function function(const void* host_function);
  std::pair<Module&, const FatBinary::Variable&> variable(const void* host_object);

 private:
  struct Registration {
    FatBinary* binary;
    const char* symbol;
    const Kernel* kernel = nullptr;
  };

  Module& module_of(FatBinary& binary);

  std::function<void(FatBinary&)> load_;
  std::list<FatBinary> binaries_;
  std::unordered_map<const void*, Registration> kernels_;
};

}  // namespace lanediff::hip
