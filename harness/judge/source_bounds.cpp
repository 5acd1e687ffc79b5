#include "judge/source_bounds.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "case/source_kind.h"

namespace lanediff {
namespace {

// A function may save all 512 of a lane's registers, and at -O0 it spills each value and its temporaries.
constexpr u64 kSavedRegisterBytes = 2048;
constexpr u64 kSpilledBytesPerValue = 16;
constexpr u64 kStackAlignment = 16;

struct Allocas {
  // Of the function, other than a kernel, that has most. Inlining may put them in any frame, even where that
  // call is never made.
  u64 bytes = 0;
  u64 alignment = kStackAlignment;
};

Allocas largest_allocas(const llvm::Module& module) {
  Allocas largest;
  for (const llvm::Function& function : module) {
    u64 bytes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* object = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (object == nullptr) continue;
      largest.alignment = std::max<u64>(largest.alignment, object->getAlign().value());
      if (const auto size = object->getAllocationSize(module.getDataLayout()))
        bytes += std::min<u64>(size->getKnownMinValue(), kMaxStackBytes);
    }
    if (function.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL)
      largest.bytes = std::max(largest.bytes, bytes);
  }
  return largest;
}

// Twice the objects, since a build may hold those of both sides of a branch at once.
u64 most_stack(const ReferenceRun::StackUse& use, const Allocas& allocas) {
  const u64 frame =
      kSavedRegisterBytes + kSpilledBytesPerValue * use.values + allocas.bytes + allocas.alignment;
  return 2 * (use.bytes + use.objects * allocas.alignment) + use.calls * frame;
}

// Every correct build makes the calls that this run made.
bool is_settled(const ReferenceRun& run) { return run.finished() && !run.open_choice && !run.is_contended; }

}  // namespace

SourceBounds source_bounds(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                           const Launch& launch, const std::optional<ReferenceRun>& of_ir) {
  const std::optional<SourceKind> kind = source_kind(compiled_case.subject().source);
  SourceBounds bounds{.stays_in_lds = of_ir && of_ir->finished(),
                      .is_compiled = kind && kind != SourceKind::Assembly && kind != SourceKind::CodeObject,
                      .spans_agents = of_ir && of_ir->spans_agents()};
  const auto has_dynamic_stack = [&](const Compiled& compiled) {
    return !compiled.code.empty() && find_kernel(compiled.code, kernel).kernel->has_dynamic_stack;
  };
  if (!of_ir || !is_settled(*of_ir) || std::ranges::none_of(compiled_case.compiled(), has_dynamic_stack))
    return bounds;
  const std::optional<ReferenceRun> of_before = ask_reference_of_before(compiled_case, kernel, launch);
  if (of_before && !is_settled(*of_before)) return bounds;
  const Allocas allocas = largest_allocas(reference_module(compiled_case)->ir());
  bounds.stack_bytes =
      std::max(most_stack(of_ir->stack, allocas), of_before ? most_stack(of_before->stack, allocas) : 0);
  return bounds;
}

}  // namespace lanediff
