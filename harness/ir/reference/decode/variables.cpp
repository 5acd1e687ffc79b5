// Unoptimised IR keeps every variable in an alloca. Most of them need no memory.

#include <llvm/IR/IntrinsicInst.h>

#include "reference/decode/decoder.h"
#include "reference/machine/operations/control.h"

namespace lanediff::reference {
namespace {

// Gathers the pointers to the alloca, unless one is used for more than a whole load or store.
bool gather_pointers(const llvm::Value* pointer, const llvm::Type* type,
                     std::vector<const llvm::Value*>& pointers) {
  pointers.push_back(pointer);
  return std::ranges::all_of(pointer->users(), [&](const llvm::User* user) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) return load->getType() == type;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
      return store->getValueOperand()->getType() == type && store->getValueOperand() != pointer;
    if (llvm::isa<llvm::AddrSpaceCastInst>(user))
      return user->getType()->getPointerAddressSpace() == 0 && gather_pointers(user, type, pointers);
    return llvm::isa<llvm::LifetimeIntrinsic>(user);
  });
}

const Parts* variable_of(const Decoder& decoder, const llvm::Instruction& instruction) {
  const llvm::Value* pointer = llvm::isa<llvm::LifetimeIntrinsic>(instruction)
                                   ? instruction.getOperand(0)
                                   : llvm::getLoadStorePointerOperand(&instruction);
  const auto found = decoder.variables.find(pointer != nullptr ? pointer : &instruction);
  return found != decoder.variables.end() ? &found->second : nullptr;
}

// Whether the variable keeps the loaded value for as long as the block needs it.
bool stays(const Decoder& decoder, const llvm::LoadInst& load, const Parts& variable) {
  constexpr unsigned kFarthest = 24;
  const llvm::User* only_user = load.hasOneUse() ? *load.user_begin() : nullptr;
  // These make a new value. Another instruction's may be the very same registers.
  const bool ends_with_user =
      only_user != nullptr &&
      llvm::isa<llvm::BinaryOperator, llvm::CmpInst, llvm::LoadInst, llvm::StoreInst>(only_user);
  const llvm::Instruction* next = load.getNextNode();
  for (unsigned i = 0; i < kFarthest && next != nullptr; ++i, next = next->getNextNode()) {
    if (ends_with_user && next == only_user) return true;
    const Parts* touched = llvm::isa<llvm::LoadInst>(next) ? nullptr : variable_of(decoder, *next);
    if (touched != nullptr && (*touched)[0].slot == variable[0].slot) return false;
  }
  return next == nullptr;
}

// Follows a value through the variables that unoptimised IR puts it in. False if anything else uses it.
bool is_only_handed_on(const llvm::Value& value, bool& is_returned, std::set<const llvm::Value*>& seen) {
  if (!seen.insert(&value).second) return true;
  return std::ranges::all_of(value.users(), [&](const llvm::User* user) {
    if (llvm::isa<llvm::ReturnInst>(user)) return is_returned = true;
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store == nullptr || store->getValueOperand() != &value) return false;
    const llvm::Value* variable = store->getPointerOperand()->stripPointerCasts();
    std::vector<const llvm::Value*> pointers;
    if (!llvm::isa<llvm::AllocaInst>(variable) || !gather_pointers(variable, value.getType(), pointers))
      return false;
    return std::ranges::all_of(pointers, [&](const llvm::Value* pointer) {
      return std::ranges::all_of(pointer->users(), [&](const llvm::User* load) {
        return !llvm::isa<llvm::LoadInst>(load) || is_only_handed_on(*load, is_returned, seen);
      });
    });
  });
}

}  // namespace

u32 fate_of(const llvm::Value& result) {
  bool is_returned = false;
  std::set<const llvm::Value*> seen;
  if (!result.getType()->isIntegerTy() || !is_only_handed_on(result, is_returned, seen)) return 0;
  return is_returned ? kResultIsReturned : kResultIsDropped;
}

void find_variables(Decoder& decoder) {
  for (const llvm::Instruction& instruction : decoder.ir.getEntryBlock()) {
    const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (alloca == nullptr || alloca->isArrayAllocation()) continue;
    llvm::Type* type = alloca->getAllocatedType();
    const bool is_simple = type->isIntOrPtrTy() || format_of(type) != Format::None;
    std::vector<const llvm::Value*> pointers;
    if (!is_simple || !gather_pointers(alloca, type, pointers)) continue;
    const Parts slots = decoder.new_kept(decoder.layout.fields(type).size());
    for (const llvm::Value* pointer : pointers) decoder.variables[pointer] = slots;
  }
}

std::optional<Parts> decode_variable_use(Decoder& decoder, const llvm::Instruction& instruction) {
  const Parts* variable = variable_of(decoder, instruction);
  if (variable == nullptr) return std::nullopt;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    Parts parts = *variable;
    if (!stays(decoder, *load, *variable)) {
      for (Operand& part : parts) part = decoder.emit({.run = run_copy, .inputs = {part}});
    }
    return apply_metadata(decoder, parts, *load);
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    decoder.keep(*variable, decoder.parts(store->getValueOperand()));
  } else if (!llvm::isa<llvm::AddrSpaceCastInst>(instruction)) {
    decoder.keep(*variable, Parts(variable->size(), decoder.constant(Scalar::undef())));
  }
  return Parts{};
}

}  // namespace lanediff::reference
