// Addresses, loads, stores, atomics and the stack.

#include "reference/machine/operations/memory.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MemoryModelRelaxationAnnotations.h>

#include "case/text.h"
#include "reference/decode/decoder.h"

namespace lanediff::reference {
namespace {

// Where an access goes, as a pointer that operations can take.
Op access_through(Decoder& decoder, const llvm::Value* pointer, llvm::MaybeAlign alignment,
                  bool is_volatile) {
  Op op{.inputs = {decoder.scalar(pointer)},
        .flags = is_volatile ? kVolatile : 0U,
        .space = space_of(pointer->getType()),
        .log_alignment = static_cast<u8>(std::min(llvm::Log2(alignment.valueOrOne()), 12U))};
  if (op.space == Space::Constant32) op.inputs = cast_pointers(decoder, pointer, Space::Constant);
  return op;
}

// The same for a load, a store or an atomic, which may also go through a fat pointer.
Op plain_access(Decoder& decoder, const llvm::Value* pointer, llvm::Align alignment, bool is_volatile) {
  if (!is_fat_pointer(pointer->getType())) return access_through(decoder, pointer, alignment, is_volatile);
  return {.inputs = words_of_fat_pointer(decoder, pointer),
          .flags = is_volatile ? kVolatile : 0U,
          .space = Space::Fat,
          .log_alignment = static_cast<u8>(std::min(llvm::Log2(alignment), 12U))};
}

Operand emit_access(Decoder& decoder, Op op) {
  if (op.space != Space::Fat) return decoder.emit(std::move(op));
  const Parts& in = op.inputs;
  const Parts place{in[1], in[2], in[3], in[4], decoder.number(0), in[0], decoder.number(0)};
  op.inputs.erase(in.begin(), in.begin() + 5);
  return access_buffer(decoder, place, false, std::move(op));
}

Op for_field(Op op, const Field& field) {
  op.immediate = field.offset;
  op.width = op.input_width = field.width;
  op.format = op.input_format = field.format;
  if (field.is_pointer) op.flags |= kPointer;
  if (field.offset != 0) op.log_alignment = 0;
  return op;
}

// A vector of odd elements lies in memory as one integer.
Fields fields_in_memory(ModuleLayout& layout, llvm::Type* type) {
  if (!ModuleLayout::is_bit_packed(type)) return layout.fields(type);
  if (!type->isVectorTy()) stop_unknown("the place in memory of " + text_of(type));
  Fields fields;
  for (u64 at = 0, width = type->getPrimitiveSizeInBits(); at < width; at += 64)
    fields.push_back({at / 8, static_cast<u16>(std::min<u64>(64, width - at))});
  return fields;
}

llvm::StringRef scope_of(const llvm::Instruction& atomic) {
  return atomic.getContext().getSyncScopeName(*llvm::getAtomicSyncScopeID(&atomic)).value_or("");
}

u32 scope_flags(const llvm::Instruction& atomic) {
  const llvm::StringRef scope = scope_of(atomic);
  if (scope.starts_with("singlethread") || scope.starts_with("wavefront"))
    return kWithinWave | kWithinWorkgroup;
  if (scope.empty() || scope == "one-as") return kSystemScope;
  return scope.starts_with("workgroup") ? kWithinWorkgroup : 0U;
}

// An annotation may list the address spaces that a fence orders, and a one-as atomic orders only its own.
bool spares_global(const llvm::Instruction& atomic) {
  const llvm::MMRAMetadata tags(atomic);
  for (const char* prefix : {"amdgpu-as", "amdgpu-synchronize-as"}) {
    if (tags.hasTagWithPrefix(prefix) && !tags.hasTag(prefix, "global")) return true;
  }
  return scope_of(atomic).ends_with("one-as") && !llvm::isa<llvm::FenceInst>(atomic) &&
         space_of(atomic.getOperand(llvm::isa<llvm::StoreInst>(atomic) ? 1 : 0)->getType()) == Space::Lds;
}

u32 sequential_flag(llvm::AtomicOrdering ordering) {
  return ordering == llvm::AtomicOrdering::SequentiallyConsistent ? kSequential : 0U;
}

void fence(Decoder& decoder, const llvm::Instruction& instruction, llvm::AtomicOrdering ordering,
           u32 wanted) {
  const u32 flags = ((llvm::isAcquireOrStronger(ordering) ? kAcquires : 0U) |
                     (llvm::isReleaseOrStronger(ordering) ? kReleases : 0U) | sequential_flag(ordering)) &
                    wanted;
  if (flags == 0 || scope_of(instruction).starts_with("singlethread")) return;
  const bool is_narrowed =
      scope_of(instruction).ends_with("one-as") || instruction.hasMetadata(llvm::LLVMContext::MD_mmra);
  decoder.emit({.run = run_fence,
                .flags = flags | scope_flags(instruction) | (is_narrowed ? kSparesLds : 0U) |
                         (spares_global(instruction) ? kSparesGlobal : 0U)},
               0);
}

Parts load_value(Decoder& decoder, Op access, llvm::Type* type) {
  access.run = run_load;
  const Fields fields = fields_in_memory(decoder.layout, type);
  Parts parts;
  for (const Field& field : fields) parts.push_back(emit_access(decoder, for_field(access, field)));
  return decoder.repack(parts, fields, decoder.layout.fields(type));
}

void store_value(Decoder& decoder, Op access, const llvm::Value* value) {
  access.run = run_store;
  const Fields fields = fields_in_memory(decoder.layout, value->getType());
  const Parts parts = decoder.repack(decoder.parts(value), decoder.fields(value), fields);
  const auto store = [&](const Field& field, Operand part) {
    Op op = for_field(access, field);
    op.inputs.push_back(part);
    emit_access(decoder, op);
  };
  u64 end = 0;
  const auto pad_to = [&](u64 offset) {
    for (; end < offset; ++end) store({end, 8}, decoder.constant(Scalar::undef()));
  };
  for (size_t i = 0; i < fields.size(); ++i) {
    pad_to(fields[i].offset);
    store(fields[i], parts[i]);
    end += fields[i].size();
  }
  pad_to(decoder.layout.data().getTypeStoreSize(value->getType()));
}

bool is_only_written(const llvm::Value& pointer) {
  return llvm::all_of(pointer.uses(), [](const llvm::Use& use) {
    const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) return is_only_written(*user);
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 1;
    return user->isLifetimeStartOrEnd() || (llvm::isa<llvm::MemIntrinsic>(user) && use.getOperandNo() == 0);
  });
}

// Such as one that is declared only to name its type.
bool is_unread_variable(const llvm::Value& pointer) {
  const llvm::Value* object = pointer.stripPointerCasts();
  return llvm::isa<llvm::AllocaInst>(object) && is_only_written(*object);
}

bool is_idle(const llvm::LoadInst& load) {
  const auto* store = load.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(load.user_back()) : nullptr;
  return store != nullptr && load.isSimple() && is_unread_variable(*store->getPointerOperand());
}

Parts decode_load(Decoder& decoder, const llvm::LoadInst& load) {
  Op access = plain_access(decoder, load.getPointerOperand(), load.getAlign(), load.isVolatile());
  if (load.isAtomic()) access.flags |= kAtomic | scope_flags(load) | sequential_flag(load.getOrdering());
  if (is_idle(load)) access.flags |= kIdle;
  const Parts parts = load_value(decoder, access, load.getType());
  fence(decoder, load, load.getOrdering(), kAcquires);
  return apply_metadata(decoder, parts, load);
}

void decode_store(Decoder& decoder, const llvm::StoreInst& store) {
  Op access = plain_access(decoder, store.getPointerOperand(), store.getAlign(), store.isVolatile());
  if (store.isAtomic()) access.flags |= kAtomic | scope_flags(store) | sequential_flag(store.getOrdering());
  fence(decoder, store, store.getOrdering(), kReleases);
  store_value(decoder, access, store.getValueOperand());
}

template <class Atomic>
Parts decode_atomic(Decoder& decoder, const Atomic& atomic, std::string_view name,
                    llvm::AtomicOrdering ordering) {
  const llvm::Value* value = atomic.getOperand(1);
  if (is_wide(value->getType())) stop_unknown("an atomic of type " + text_of(value->getType()));
  Op access = plain_access(decoder, atomic.getPointerOperand(), atomic.getAlign(), false);
  access.flags |= scope_flags(atomic) | sequential_flag(ordering);
  if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value);
      number != nullptr && !name.ends_with("xchg")) {
    const bool is_bound = number->isMinusOne() || number->isMinValue(true) || number->isMaxValue(true);
    if (number->isZero() || (is_bound && name != "add" && name != "sub")) access.flags |= kMayBecomeLoad;
  }
  if (ordering == llvm::AtomicOrdering::Monotonic &&
      text::is_any(name, {"add", "sub", "and", "or", "xor", "min", "max", "umin", "umax"}))
    access.flags |= kCommutes | fate_of(atomic);
  fence(decoder, atomic, ordering, kReleases);
  Parts result;
  for (const Field& field : decoder.fields(value)) {
    Op op = atomic_op(for_field(access, field), name);
    for (unsigned i = 1; i < atomic.getNumOperands(); ++i)
      op.inputs.push_back(decoder.parts(atomic.getOperand(i))[result.size()]);
    result.push_back(emit_access(decoder, op));
  }
  fence(decoder, atomic, ordering, kAcquires);
  return result;
}

Operand allocate(Decoder& decoder, const llvm::Value& named, llvm::Type* type, Operand count) {
  if (space_of(named.getType()) != Space::Private) stop_unknown("a stack object outside address space 5");
  return decoder.emit({.run = run_allocate,
                       .inputs = {count},
                       .immediate = decoder.layout.size_of(type),
                       .text = decoder.text(named.getName().str())});
}

// The type of the stack object that a copy fills.
llvm::Type* type_behind(const llvm::Value* pointer) {
  while (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(pointer)) pointer = cast->getOperand(0);
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(pointer)) return alloca->getAllocatedType();
  const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(pointer);
  return address != nullptr ? address->getResultElementType() : nullptr;
}

void touch_source(Decoder& decoder, const llvm::MemTransferInst& copy, Op source) {
  constexpr u64 kLongest = 256;
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (length == nullptr || length->getValue().ugt(kLongest)) return;
  source.run = run_touch;
  for (const llvm::Value* pointer : {copy.getRawDest(), copy.getRawSource()}) {
    llvm::Type* type = type_behind(pointer);
    if (type == nullptr || !length->equalsInt(decoder.layout.size_of(type)) ||
        ModuleLayout::is_bit_packed(type))
      continue;
    for (const Field& field : decoder.layout.fields(type)) decoder.emit(for_field(source, field), 0);
    return;
  }
}

void decode_block_operation(Decoder& decoder, const llvm::MemIntrinsic& call) {
  Op op = access_through(decoder, call.getRawDest(), call.getDestAlign(), call.isVolatile());
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    const Op source = access_through(decoder, copy->getRawSource(), copy->getSourceAlign(), false);
    touch_source(decoder, *copy, source);
    op.run = run_copy_memory;
    op.inputs.push_back(source.inputs[0]);
    op.immediate = static_cast<u64>(source.space);
    op.input_width = source.log_alignment;
    if (llvm::isa<llvm::MemCpyInst>(call)) op.flags |= kExact;
    if (!call.isVolatile() && is_unread_variable(*call.getRawDest())) op.flags |= kIdle;
  } else {
    op.run = run_fill_memory;
    op.inputs.push_back(decoder.scalar(call.getArgOperand(1)));
  }
  op.inputs.push_back(decoder.scalar(call.getLength()));
  decoder.emit(op, 0);
}

// A masked load or store, with one pointer or with one for each element.
Parts decode_masked(Decoder& decoder, const llvm::CallInst& call) {
  const bool stores = call.getType()->isVoidTy();
  const unsigned at = stores ? 1 : 0;
  const llvm::Value* pointer = call.getArgOperand(at);
  const llvm::Value* values = call.getArgOperand(stores ? 0 : 2);
  if (is_wide(values->getType()) || ModuleLayout::is_bit_packed(values->getType()) ||
      space_of(pointer->getType()) == Space::Constant32)
    stop_unknown("a masked access of type " + text_of(values->getType()));
  const Parts pointers = decoder.parts(pointer);
  const Parts mask = decoder.parts(call.getArgOperand(at + 1));
  Parts parts = decoder.parts(values);
  for (size_t i = 0; Field field : decoder.fields(values)) {
    if (pointer->getType()->isVectorTy()) field.offset = 0;
    Op op = for_field(
        {.run = stores ? run_store : run_load,
         .inputs = {pointers[i % pointers.size()]},
         .space = space_of(pointer->getType()),
         .log_alignment = static_cast<u8>(std::min(llvm::Log2(call.getParamAlign(at).valueOrOne()), 12U))},
        field);
    if (stores) op.inputs.push_back(parts[i]);
    decoder.emit({.run = run_guard, .inputs = {mask[i]}}, 0);
    const Operand loaded = decoder.emit(op);
    if (!stores) parts[i] = decoder.select(mask[i], loaded, parts[i], field);
    ++i;
  }
  return stores ? Parts{} : parts;
}

// A pointer that leaves its object is mostly caught when it is used, and library code makes many that never
// are.
bool is_compared(const llvm::Value& pointer) {
  return std::ranges::any_of(pointer.users(),
                             [](const llvm::User* user) { return llvm::isa<llvm::ICmpInst>(user); });
}

// Whether it is sure to be used, with an index that may lead out of something that each build places itself.
bool may_jump(const llvm::GetElementPtrInst& address) {
  const llvm::Value* base = address.getPointerOperand();
  const auto accesses = [&](const llvm::User* user) {
    return llvm::getLoadStorePointerOperand(user) == &address &&
           llvm::cast<llvm::Instruction>(user)->getParent() == address.getParent();
  };
  return !address.hasAllConstantIndices() && std::ranges::any_of(address.users(), accesses) &&
         (is_segment(space_of(address.getType())) ||
          llvm::isa<llvm::GlobalVariable, llvm::AllocaInst>(llvm::getUnderlyingObject(base)));
}

}  // namespace

Op atomic_op(Op access, std::string_view name) {
  access.run = run_atomic;
  access.rule = atomic_rule(name);
  if (access.rule == nullptr) stop_unknown(fmt::format("the atomic `{}`", name));
  // Hardware adds floats in any order, and in its own denormal mode.
  access.flags |= kAtomic | kUpdates | kReassociates | kFlushesInputs | kFlushesResult;
  return access;
}

Operand copy_to_stack(Decoder& decoder, const llvm::Argument& argument, Operand pointer) {
  llvm::Type* type = argument.getParamByValType();
  const Operand copy = allocate(decoder, argument, type, decoder.number(1));
  decoder.emit({.run = run_copy_memory,
                .inputs = {copy, pointer, decoder.number(decoder.layout.size_of(type))},
                .immediate = static_cast<u64>(Space::Private),
                .space = Space::Private},
               0);
  return copy;
}

Parts decode_address(Decoder& decoder, const llvm::GetElementPtrInst& address) {
  // Only a fat pointer's offset moves.
  const bool is_fat = is_fat_pointer(address.getType());
  const Space space = is_fat ? Space::Fat : space_of(address.getType());
  Parts starts = is_fat ? words_of_fat_pointer(decoder, address.getPointerOperand())
                        : decoder.parts(address.getPointerOperand());
  const u32 flags = (address.hasNoUnsignedSignedWrap() ? kNoSignedWrap : 0U) |
                    (address.hasNoUnsignedWrap() ? kNoUnsignedWrap : 0U);
  Parts result;
  for (const Field& field : is_fat ? Fields{{.width = 32}} : decoder.fields(&address)) {
    const Operand start = starts[result.size() % starts.size()];
    Operand pointer = start;
    const auto add = [&](Operand index, u16 width, u64 stride) {
      if (index.constant == decoder.number(0).constant) return;
      Op op{.inputs = {decoder.resize(index, width, std::min(width, field.width)), pointer},
            .flags = flags,
            .immediate = stride,
            .width = field.width,
            .input_width = std::min(width, field.width)};
      choose_integer_operation(op, Integer::Offset);
      pointer = decoder.emit(op);
    };
    for (auto step = llvm::gep_type_begin(address); step != llvm::gep_type_end(address); ++step) {
      const Parts indices = decoder.parts(step.getOperand());
      const size_t per_element = indices.size() / element_count(step.getOperand()->getType());
      const Operand index = indices[result.size() * per_element % indices.size()];
      if (llvm::StructType* structure = step.getStructTypeOrNull()) {
        const llvm::StructLayout* members = decoder.layout.data().getStructLayout(structure);
        add(decoder.number(members->getElementOffset(index.constant->values[0]).getKnownMinValue()),
            field.width, 1);
      } else {
        add(index, decoder.fields(step.getOperand())[0].width,
            step.getSequentialElementStride(decoder.layout.data()).getKnownMinValue());
      }
    }
    if (is_fat) {
      starts[0] = pointer;
      return fat_pointer_of(decoder, starts, &address);
    }
    if (address.isInBounds() && is_compared(address))
      pointer = decoder.emit({.run = run_stay_in_bounds, .inputs = {start, pointer}, .space = space});
    if (may_jump(address))
      decoder.emit({.run = run_forbid_jump, .inputs = {start, pointer}, .space = space}, 0);
    result.push_back(pointer);
  }
  return result;
}

Parts decode_memory(Decoder& decoder, const llvm::Instruction& instruction) {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return decode_load(decoder, *load);
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return {allocate(decoder, *alloca, alloca->getAllocatedType(), decoder.scalar(alloca->getArraySize()))};
  if (const auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return decode_atomic(decoder, *atomic, llvm::AtomicRMWInst::getOperationName(atomic->getOperation()),
                         atomic->getOrdering());
  if (const auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
    const llvm::Value* wanted = exchange->getCompareOperand();
    const Operand old = decode_atomic(decoder, *exchange, "cmpxchg", exchange->getMergedOrdering())[0];
    return {old,
            decoder.integer(Integer::Equal, decoder.fields(wanted)[0].width, old, decoder.scalar(wanted))};
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    decode_store(decoder, *store);
  } else if (const auto* barrier = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    fence(decoder, instruction, barrier->getOrdering(), kAcquires | kReleases | kSequential);
  } else {
    stop_unknown(fmt::format("`{}`", instruction.getOpcodeName()));
  }
  return {};
}

std::optional<Parts> decode_memory_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                             std::string_view name) {
  const auto argument = [&](unsigned i) { return decoder.scalar(call.getArgOperand(i)); };
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    decode_block_operation(decoder, *block);
    return Parts{};
  }
  if (call.isLifetimeStartOrEnd()) return decoder.emit({.run = run_forget, .inputs = {argument(0)}}, 0);
  if (name == "masked.load" || name == "masked.store" || name == "masked.gather" || name == "masked.scatter")
    return decode_masked(decoder, call);
  if (name == "stacksave") return decoder.emit({.run = run_save_stack}, 1);
  if (name == "stackrestore") return decoder.emit({.run = run_restore_stack, .inputs = {argument(0)}}, 0);
  if (name == "amdgcn.addrspacecast.nonnull")
    return cast_pointers(decoder, call.getArgOperand(0), space_of(call.getType()));
  if (name == "amdgcn.is.shared" || name == "amdgcn.is.private") {
    return Parts{
        decoder.apply(is_in_space_rule, {.inputs = {argument(0)},
                                         .width = 1,
                                         .space = name.ends_with("shared") ? Space::Lds : Space::Private})};
  }
  if (name == "amdgcn.global.load.lds" || name == "amdgcn.load.to.lds") {
    Op op = access_through(decoder, call.getArgOperand(0), {}, false);
    op.run = run_load_to_lds;
    op.inputs.push_back(argument(1));
    op.width = 8 * std::min<u64>(argument(2).constant->values[0], 16);
    op.immediate = sign_extend(argument(3).constant->values[0], 32);
    return decoder.emit(op, 0);
  }
  return std::nullopt;
}

}  // namespace lanediff::reference
