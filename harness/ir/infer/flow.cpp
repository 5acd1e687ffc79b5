#include "infer/flow.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Support/KnownBits.h>

#include "infer/parameters.h"

namespace lanediff {
namespace {

using llvm::Instruction;

// Enough for real code to settle. What is missed only makes the search slower.
constexpr unsigned kMaxRounds = 12;
constexpr std::array kFloatTypes{ScalarType::F16, ScalarType::BF16, ScalarType::F32, ScalarType::F64};

llvm::SmallBitVector only(unsigned index) { return llvm::SmallBitVector(index + 1).set(index); }

Facts of_origin(Origin origin) {
  return {.origins = Facts::flag(origin), .carried_origins = Facts::flag(origin)};
}

u16 float_flag(const llvm::Type& type) {
  if (!type.isFPOrFPVectorTy()) return 0;
  return Facts::flag(Origin::Half) << (std::ranges::find(kFloatTypes, scalar_type_of(type)) -
                                       kFloatTypes.begin());
}

bool holds_pointers(const llvm::Type* type) {
  return type->isPointerTy() || std::ranges::any_of(type->subtypes(), holds_pointers);
}

}  // namespace

bool Facts::include(const Facts& other) {
  bool is_new = (other.origins & ~origins) != 0 || (other.carried_origins & ~carried_origins) != 0;
  origins |= other.origins;
  carried_origins |= other.carried_origins;
  for (const auto set :
       {&Facts::inputs, &Facts::carried_inputs, &Facts::scales, &Facts::memories, &Facts::cells}) {
    if (!(other.*set).test(this->*set)) continue;
    this->*set |= other.*set;
    is_new = true;
  }
  return is_new;
}

std::optional<ScalarType> Facts::carried_float() const {
  for (size_t i = 0; i < kFloatTypes.size(); ++i) {
    if ((carried_origins & flag(Origin::Half) << i) != 0) return kFloatTypes[i];
  }
  return {};
}

Flow::Flow(const llvm::Function& kernel, Profile& profile) : kernel_(kernel), profile_(profile) {
  for (const llvm::Argument& argument : kernel.args()) {
    const bool is_local = profile.parameters[argument.getArgNo()].kind == Argument::Kind::Local;
    const Facts content = of_argument_bytes(argument, {}, 0);
    learn(argument, is_local || argument.hasByRefAttr() ? new_cell() : content);
    if (argument.hasByRefAttr()) store(argument, content);
  }
  add_function(kernel);
  for (unsigned round = 0; round < kMaxRounds && (std::exchange(has_grown_, false) || round == 0); ++round) {
    // By index, because calls add to the list.
    for (size_t i = 0; i != functions_.size(); ++i) {
      for (const Instruction& instruction : llvm::instructions(functions_[i]))
        learn(instruction, evaluate(instruction));
    }
  }
}

void Flow::add_function(const llvm::Function& function) {
  if (!function.isDeclaration() && functions_.insert(&function)) find_counters(function);
}

void Flow::find_counters(const llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> earlier;
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const auto is_earlier = [&](const llvm::BasicBlock* source) { return earlier.contains(source); };
    if (!llvm::all_of(llvm::predecessors(block), is_earlier)) {
      for (const llvm::PHINode& phi : block->phis()) learn(phi, {.origins = Facts::flag(Origin::Counter)});
    }
    earlier.insert(block);
  }
}

void Flow::learn(const llvm::Value& value, const Facts& facts) {
  if (!value.getType()->isVoidTy()) has_grown_ |= known_[&value].include(facts);
}

Facts Flow::of(const llvm::Value& value) {
  if (const auto found = known_.find(&value); found != known_.end()) return found->second;
  if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
    const Facts facts = of_global(*global);
    return known_[global] = facts;
  }
  return llvm::isa<llvm::ConstantExpr>(value) ? of_operands(llvm::cast<llvm::User>(value)) : Facts{};
}

Facts Flow::new_cell() {
  cell_contents_.emplace_back();
  return {.cells = only(cell_contents_.size() - 1)};
}

Facts Flow::of_global(const llvm::GlobalVariable& global) {
  llvm::Type* type = global.getValueType();
  const u64 size = type->isSized() ? kernel_.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
  if (global.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS) {
    (size == 0 ? profile_.has_dynamic_lds : profile_.has_static_lds) = true;
    if (type->isArrayTy() && size != 0) {
      const llvm::Type* row = type->getArrayElementType();
      profile_.width_hints.push_back(type->getArrayNumElements());
      profile_.lds_shapes.push_back({static_cast<u32>(row->isArrayTy() ? row->getArrayNumElements() : 1),
                                     static_cast<u32>(type->getArrayNumElements())});
    }
    return new_cell();
  }
  // Only a variable that the host can see must be what the IR says when the kernel starts and ends.
  if (global.hasLocalLinkage() || !global.hasInitializer() || size == 0 ||
      (global.isConstant() && !global.isExternallyInitialized())) {
    return new_cell();
  }
  const InputId memory = profile_.add({.kind = Input::Kind::Memory, .name = global.getName().str()});
  const llvm::Constant* initialiser = global.getInitializer();
  const bool is_blank = initialiser->isNullValue() || llvm::isa<llvm::UndefValue>(initialiser);
  profile_.variables.push_back({memory, size, !is_blank || holds_pointers(type)});
  return {.memories = only(memory)};
}

Facts Flow::of_input(InputId input, bool is_pointer) {
  if (is_pointer) return {.memories = only(profile_.pointee_of(input))};
  return {.inputs = only(input), .carried_inputs = only(input)};
}

Facts Flow::of_argument_bytes(const llvm::Argument& argument, std::optional<u64> offset, u64 size) {
  Facts facts;
  for (const InputId id : profile_.parameters[argument.getArgNo()].inputs) {
    const Input& input = profile_.inputs[id];
    if (!offset || input.offset - *offset < size)
      facts.include(of_input(id, input.kind == Input::Kind::Pointer));
  }
  return facts;
}

Facts Flow::loaded(const llvm::Value& pointer, llvm::Type* type) {
  const llvm::DataLayout& layout = kernel_.getDataLayout();
  llvm::APInt offset(layout.getIndexTypeSizeInBits(pointer.getType()), 0);
  // A shader's wrapper leaves sums of constants.
  const auto fold = [&](llvm::Value& index, llvm::APInt& value) {
    const llvm::KnownBits known = llvm::computeKnownBits(&index, layout);
    if (known.isConstant()) value = known.getConstant();
    return known.isConstant();
  };
  const auto* argument = llvm::dyn_cast<llvm::Argument>(
      pointer.stripAndAccumulateConstantOffsets(layout, offset, true, false, fold));
  if (argument != nullptr && argument->getParent() == &kernel_ && argument->hasByRefAttr() && type->isSized())
    return of_argument_bytes(*argument, offset.getLimitedValue(), layout.getTypeStoreSize(type));
  return loaded(of(pointer), type);
}

Facts Flow::address_of(const BufferCall& call) {
  Facts address{.memories = of(*call.resource).memories};
  for (const llvm::Value* offset : call.offsets) address.include(of(*offset).computed());
  return address;
}

Facts Flow::loaded(const Facts& address, const llvm::Type* type) {
  Facts facts;
  for (const unsigned memory : address.memories.set_bits()) {
    if (holds_pointers(type)) facts.include(of_input(memory, true));
    if (!type->isPtrOrPtrVectorTy()) facts.include(of_input(memory, false));
  }
  for (const unsigned cell : address.cells.set_bits()) facts.include(cell_contents_[cell]);
  return facts;
}

void Flow::store(const llvm::Value& pointer, const Facts& value) {
  const Facts address = of(pointer);
  for (const unsigned cell : address.cells.set_bits()) has_grown_ |= cell_contents_[cell].include(value);
}

Facts Flow::of_operands(const llvm::User& user) {
  Facts facts;
  for (const llvm::Value* operand : user.operands()) {
    if (!llvm::isa<llvm::Function>(operand)) facts.include(of(*operand));
  }
  return facts;
}

Facts Flow::of_product(const Instruction& product) {
  Facts facts = of_operands(product).computed();
  for (const unsigned side : {0, 1}) {
    const Facts factor = of(*product.getOperand(side));
    const u16 position = of(*product.getOperand(1 - side)).origins & Facts::kPositions;
    if (llvm::isa<llvm::Constant>(product.getOperand(1 - side))) return factor;
    if (position == 0 || (factor.origins & Facts::kPositions) != 0) continue;
    facts.scales |= factor.carried_inputs;
    for (const unsigned input : factor.carried_inputs.set_bits())
      profile_.inputs[input].scales_only_groups &= (position & ~Facts::kGroups) == 0;
  }
  return facts;
}

Facts Flow::of_integer_as_pointer(const llvm::Value& integer) {
  Facts facts = of(integer);
  if (facts.memories.any() || facts.cells.any() || !integer.getType()->isIntOrIntVectorTy(64)) return facts;
  for (const unsigned id : facts.carried_inputs.set_bits()) {
    Input& input = profile_.inputs[id];
    if (input.kind == Input::Kind::Scalar && input.bits != 64) continue;
    input.hides_pointers = true;
    facts.memories = of_input(id, true).memories;
    break;
  }
  return facts;
}

Facts Flow::of_intrinsic(const llvm::CallBase& call) {
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::amdgcn_workitem_id_x:
    case llvm::Intrinsic::amdgcn_mbcnt_lo:
    case llvm::Intrinsic::amdgcn_mbcnt_hi: return of_origin(Origin::LaneX);
    case llvm::Intrinsic::amdgcn_workitem_id_y: return of_origin(Origin::LaneY);
    case llvm::Intrinsic::amdgcn_workitem_id_z: return of_origin(Origin::LaneZ);
    case llvm::Intrinsic::amdgcn_workgroup_id_x: return of_origin(Origin::GroupX);
    case llvm::Intrinsic::amdgcn_workgroup_id_y: return of_origin(Origin::GroupY);
    case llvm::Intrinsic::amdgcn_workgroup_id_z: return of_origin(Origin::GroupZ);
    // The first operand only picks the lane.
    case llvm::Intrinsic::amdgcn_ds_bpermute:
    case llvm::Intrinsic::amdgcn_ds_permute: return of(*call.getArgOperand(1));
    default: break;
  }
  if (const std::optional<BufferCall> access = as_buffer_call(call))
    return loaded(address_of(*access), call.getType());
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call))
    store(*copy->getRawDest(), loaded(*copy->getRawSource(), copy->getType()));
  return call.getType()->isFPOrFPVectorTy() ? of_operands(call).computed() : of_operands(call);
}

Facts Flow::of_call(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || callee->isDeclaration()) return of_intrinsic(call);
  add_function(*callee);
  for (const llvm::Argument& parameter : callee->args())
    learn(parameter, of(*call.getArgOperand(parameter.getArgNo())));
  return of(callee->getEntryBlock());
}

Facts Flow::evaluate(const Instruction& instruction) {
  const auto operand = [&](unsigned index) -> const llvm::Value& { return *instruction.getOperand(index); };
  Facts facts;
  switch (instruction.getOpcode()) {
    case Instruction::Alloca: return known_.contains(&instruction) ? Facts{} : new_cell();
    case Instruction::Store: store(operand(1), of(operand(0))); return {};
    case Instruction::Load:
    case Instruction::AtomicRMW:
    case Instruction::AtomicCmpXchg: facts = loaded(operand(0), instruction.getType()); break;
    case Instruction::Call: facts = of_call(llvm::cast<llvm::CallBase>(instruction)); break;
    case Instruction::Ret:
      learn(instruction.getFunction()->getEntryBlock(), of_operands(instruction));
      return {};
    case Instruction::Mul: return of_product(instruction);
    case Instruction::IntToPtr: return of_integer_as_pointer(operand(0));
    case Instruction::GetElementPtr:
    case Instruction::ExtractElement:
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
    case Instruction::SDiv:
    case Instruction::UDiv:
    case Instruction::SRem:
    case Instruction::URem:
      facts = of_operands(instruction).computed();
      facts.include(of(operand(0)));
      break;
    case Instruction::Select:
      // A choice by lane does not make a stride a position.
      facts = {.inputs = of(operand(0)).inputs};
      facts.include(of(operand(1)));
      facts.include(of(operand(2)));
      break;
    case Instruction::FAdd:
    case Instruction::FSub:
    case Instruction::FMul:
    case Instruction::FDiv:
    case Instruction::FRem:
    case Instruction::FPExt:
    case Instruction::FPTrunc:
    case Instruction::FPToSI:
    case Instruction::FPToUI:
    case Instruction::SIToFP:
    case Instruction::UIToFP:
    case Instruction::FCmp:
    case Instruction::ICmp: facts = of_operands(instruction).computed(); break;
    default: facts = of_operands(instruction);
  }
  facts.carried_origins |= float_flag(*instruction.getType());
  return facts;
}

}  // namespace lanediff
