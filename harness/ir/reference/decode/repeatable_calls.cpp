// Unoptimised IR calls a chain of functions each time that it names threadIdx.x or a lane's id.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "reference/decode/decoder.h"

namespace lanediff::reference {
namespace {

bool is_own_variable(const llvm::Value* pointer) {
  return llvm::isa<llvm::AllocaInst>(pointer->stripPointerCasts());
}

bool is_fixed_for_a_work_item(llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  constexpr std::array<ID, 14> kFixed{
      amdgcn_workitem_id_x,  amdgcn_workitem_id_y,  amdgcn_workitem_id_z, amdgcn_workgroup_id_x,
      amdgcn_workgroup_id_y, amdgcn_workgroup_id_z, amdgcn_dispatch_ptr,  amdgcn_implicitarg_ptr,
      amdgcn_mbcnt_lo,       amdgcn_mbcnt_hi,       amdgcn_wavefrontsize, umin,
      lifetime_start,        lifetime_end};
  return std::ranges::count(kFixed, id) != 0;
}

// By the function's instructions alone: its attributes come from the compiler under test.
bool is_pure(ModuleTables& tables, const llvm::Function& function) {
  if (function.isDeclaration()) return is_fixed_for_a_work_item(function.getIntrinsicID());
  // One that calls itself finds false.
  const auto [known, is_new] = tables.pure_functions.try_emplace(&function, false);
  if (!is_new) return known->second;
  return known->second =
             llvm::all_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
               if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
                 return call->getCalledFunction() != nullptr && is_pure(tables, *call->getCalledFunction());
               if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
                 return is_own_variable(store->getPointerOperand());
               if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
                 const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand());
                 const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
                 return is_own_variable(load->getPointerOperand()) ||
                        llvm::isa<llvm::IntrinsicInst>(object) ||
                        (variable != nullptr && variable->isConstant());
               }
               return !llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::FenceInst,
                                 llvm::PtrToIntInst>(instruction);
             });
}

}  // namespace

bool is_repeatable(ModuleTables& tables, const llvm::CallInst& call) {
  return call.getType()->isIntegerTy() && !is_wide(call.getType()) && call.getCalledFunction() != nullptr &&
         llvm::all_of(call.args(), llvm::IsaPred<llvm::Constant>) &&
         is_pure(tables, *call.getCalledFunction());
}

}  // namespace lanediff::reference
