// Which blocks constants rule out is left to LLVM: a copy of the kernel gets a marker in each block, its
// calls are inlined and its constants folded, and the markers that survive are the code that a launch could
// reach.

#include "infer/own_code.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "case/text.h"
#include "infer/unreachable_blocks.h"

namespace lanediff {
namespace {

constexpr const char* kMarker = "lanediff.block";
constexpr const char* kFolding =
    "always-inline,function(sroa,early-cse,sccp,simplifycfg,sroa,instsimplify,sccp,simplifycfg)";

// For each function that is reached, whether it is reached without entering a library.
using Functions = std::map<const llvm::Function*, bool>;

void add_functions(const llvm::Value& value, bool is_own, Functions& functions,
                   std::set<const llvm::Value*>& constants) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    is_own = is_own && !is_library_symbol(function->getName());
    const auto [place, is_new] = functions.try_emplace(function, is_own);
    if (!is_new && (place->second || !is_own)) return;
    place->second = is_own;
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      for (const llvm::Value* operand : instruction.operand_values())
        add_functions(*operand, is_own, functions, constants);
    }
  } else if (const auto* constant = llvm::dyn_cast<llvm::Constant>(&value);
             constant != nullptr && constant->getNumOperands() != 0 && constants.insert(constant).second) {
    for (const llvm::Value* operand : constant->operand_values())
      add_functions(*operand, is_own, functions, constants);
  }
}

Functions functions_of(const llvm::Function& kernel, std::set<const llvm::Value*>& constants) {
  Functions functions;
  add_functions(kernel, true, functions, constants);
  return functions;
}

struct MarkedBlock {
  size_t instructions = 0;
  bool is_own = false;
  size_t wide_divisions = 0;
};

bool is_wide_division(const llvm::Instruction& instruction) {
  return instruction.isIntDivRem() && instruction.getType()->isIntegerTy(64) &&
         !llvm::isa<llvm::Constant>(instruction.getOperand(1));
}

void mark_blocks(llvm::Function& function, u32 first_block, bool is_own, std::map<u32, MarkedBlock>& marked) {
  llvm::LLVMContext& context = function.getContext();
  llvm::FunctionCallee marker = function.getParent()->getOrInsertFunction(
      kMarker, llvm::Type::getVoidTy(context), llvm::Type::getInt32Ty(context));
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.removeFnAttr(llvm::Attribute::NoInline);
  function.removeFnAttr(llvm::Attribute::Memory);
  function.addFnAttr(llvm::Attribute::AlwaysInline);
  for (u32 number = first_block; llvm::BasicBlock& block : function) {
    // No launch that is judged ends in a trap.
    if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) {
      marked[number] = {block.size(), is_own, static_cast<size_t>(llvm::count_if(block, is_wide_division))};
      llvm::IRBuilder<> builder(block.getTerminator());
      llvm::CallInst* call = builder.CreateCall(marker, builder.getInt32(number));
      call->setOnlyAccessesInaccessibleMemory();
      call->setCannotMerge();
    }
    ++number;
  }
}

// Each with its copies.
std::map<u32, std::vector<llvm::BasicBlock*>> surviving_blocks(llvm::Function& kernel) {
  std::set<const llvm::Value*> constants;
  const Functions functions = functions_of(kernel, constants);
  std::map<u32, std::vector<llvm::BasicBlock*>> blocks;
  llvm::Function* marker = kernel.getParent()->getFunction(kMarker);
  if (marker == nullptr) return blocks;
  for (llvm::User* user : marker->users()) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(0));
    if (number != nullptr && functions.contains(call->getFunction()))
      blocks[number->getZExtValue()].push_back(call->getParent());
  }
  return blocks;
}

void fold_constants(llvm::Module& module) {
  const std::unique_ptr<LLVMOpaquePassBuilderOptions, decltype(&LLVMDisposePassBuilderOptions)> options(
      LLVMCreatePassBuilderOptions(), LLVMDisposePassBuilderOptions);
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), kFolding, nullptr, options.get())));
}

}  // namespace

bool is_library_symbol(std::string_view symbol) {
  return text::starts_with_any(
      symbol, {"__ocml", "__ockl", "__oclc", "__llvm", "__assert", "__printf", "__hip_", "__unnamed_"});
}

OwnCode::Reach OwnCode::reach(const std::string& kernel, const std::set<u32>& blocks) const {
  const std::scoped_lock lock(mutex_);
  const llvm::Function* original = module_->ir().getFunction(kernel);
  if (original == nullptr) return {};
  std::set<const llvm::Value*> constants;
  const Functions functions = functions_of(*original, constants);
  llvm::ValueToValueMapTy copies;
  const std::unique_ptr<llvm::Module> copy =
      llvm::CloneModule(module_->ir(), copies, [&](const llvm::GlobalValue* value) {
        return constants.contains(value) || functions.contains(llvm::dyn_cast<llvm::Function>(value));
      });
  std::map<u32, MarkedBlock> marked;
  for (const auto& [function, is_own] : functions) {
    if (!function->isDeclaration())
      mark_blocks(*llvm::cast<llvm::Function>(copies[function]), module_->first_block_of(*function), is_own,
                  marked);
  }
  llvm::Function& entry = *llvm::cast<llvm::Function>(copies[original]);
  entry.setLinkage(llvm::GlobalValue::ExternalLinkage);
  fold_constants(*copy);

  Reach reach;
  size_t total = 0;
  size_t ran = 0;
  size_t ruled_out = 0;
  UnreachableBlocks unreachable;
  for (const auto& [number, places] : surviving_blocks(entry)) {
    const auto [instructions, is_own, wide_divisions] = marked[number];
    if (is_own && !blocks.contains(number) &&
        std::ranges::all_of(places, [&](llvm::BasicBlock* place) { return unreachable.has(*place); })) {
      ruled_out += instructions;
      continue;
    }
    if (blocks.contains(number)) reach.wide_divisions += wide_divisions * places.size();
    total += is_own ? instructions : 0;
    ran += is_own && blocks.contains(number) ? instructions : 0;
    reach.misses_library_code |= !is_own && !blocks.contains(number);
  }
  reach.share = total == 0 ? 0 : static_cast<double>(ran) / static_cast<double>(total);
  reach.unreachable =
      total == 0 ? 0 : static_cast<double>(ruled_out) / static_cast<double>(total + ruled_out);
  return reach;
}

}  // namespace lanediff
