#pragma once

#include <functional>
#include <map>

#include "code_object/code_object.h"
#include "devices/hip/runtime/common/abi.h"

namespace lanediff::hip {

// A code object that a program has loaded.
struct Module {
  // Only where its bytes are at hand can its launches be captured.
  Bytes elf;
  std::string digest;
  std::shared_ptr<const CodeObject> code;
  // Where it lies on the device, if that is known, and its content before anything ran.
  u64 base = 0;
  std::shared_ptr<const Bytes> image;
  // The device addresses of the variables that a kernel or the host may have changed.
  std::map<const Symbol*, u64> live_variables;
  bool is_captured = true;

  // Null if there is none of that symbol.
  const Symbol* variable(std::string_view symbol) const;
};

// A kernel, as the program holds it.
struct Function {
  Module* module = nullptr;
  const Kernel* kernel = nullptr;
};

// The device's target, given those that some code is built for.
using TargetChooser = std::function<Target(const std::vector<Target>& offered)>;

// `image` is a code object or an offload bundle, of which HIP's callers give only the start.
constexpr size_t kUnknownSize = size_t{1} << 40;
std::vector<Target> targets_in(std::string_view image);
// `origin` is the file that it came from, if any. Throws InputError and Unsupported.
std::unique_ptr<Module> load_module(std::string_view image, const std::optional<std::string>& origin,
                                    const TargetChooser& choose, bool keeps_elf);

// One launch, with a copy of its arguments.
struct KernelCall {
  Function function;
  Dim3 grid{};
  Dim3 block{};
  u32 dynamic_lds = 0;
  // For a kernel with a dynamic stack, where the limit is known.
  std::optional<u32> stack_bytes;
  std::vector<Bytes> arguments;

  // From a pointer to each argument, or else from HIP's `extra` list. Throws Refusal and Unsupported.
  void take_arguments(void** each, void** extra);
  void take_arguments(std::span<const u8> packed);
  // For the calls that count the grid in work-items. Throws Unsupported if the last workgroup is partial.
  void divide_grid_by_block();
};

}  // namespace lanediff::hip
