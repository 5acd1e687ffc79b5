#include "devices/own_kernel.h"

#include <llvm/Config/llvm-config.h>
#include "ir/text/attributes.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/build.h"

namespace lanediff {

LoadedKernel build_own_kernel(const std::string& ir, const Target& target) {
  const TemporaryFolder folder;
  const fs::path source = folder.write(
      "own.ll",
      fmt::format("{}\nattributes #0 = {{ {} \"amdgpu-no-implicitarg-ptr\" }}\n!llvm.module.flags = !{{!0}}\n"
                  "!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 400}}\n",
                  ir, ir::kNoHostcall));
  const std::string compiler = fmt::format("llvm@{}", LLVM_VERSION_MAJOR);
  CompileRequest request{.source = source, .target = target};
  // The decoder writes RDNA 4's 16-bit operands as halves of registers.
  if (has_feature(target, Feature::GFX12Insts)) request.flags = {"-mattr=+real-true16"};
  const Module module = Build::resolve(compiler)->compile(request);
  if (module.failure)
    throw InputError("{} cannot build lanediff's own kernel for {}:\n{}", compiler, target.id(),
                     module.failure->message);
  return find_kernel(load_code_objects(module.code, target), std::nullopt);
}

std::string clobbers(char file, unsigned first, unsigned last) {
  std::string list;
  for (unsigned number = first; number <= last; ++number) list += fmt::format(",~{{{}{}}}", file, number);
  return list;
}

}  // namespace lanediff
