// Loads, stores and atomics through a buffer resource. Out of its range, a load gives 0 and a store does
// nothing.

#include <utility>
#include "reference/decode/decoder.h"
#include "reference/machine/operations/memory.h"

namespace lanediff::reference {
namespace {

const Fields kResourceWords(4, {.width = 32});
const Fields kFatPointerWords(5, {.width = 32});

const std::map<llvm::StringRef, std::string_view> kAtomicNames{{"swap", "xchg"},
                                                               {"cmpswap", "cmpxchg"},
                                                               {"smax", "max"},
                                                               {"smin", "min"},
                                                               {"inc", "uinc_wrap"},
                                                               {"dec", "udec_wrap"},
                                                               {"cond.sub.u32", "usub_cond"},
                                                               {"sub.clamp.u32", "usub_sat"}};

Parts make_resource(Decoder& decoder, const llvm::CallInst& call) {
  const auto argument = [&](unsigned i) { return decoder.scalar(call.getArgOperand(i)); };
  const Operand records = decoder.resize(argument(2), decoder.fields(call.getArgOperand(2))[0].width, 32);
  const Parts pieces{decoder.resize(argument(0), 64, 48), argument(1), records, argument(3)};
  const Fields widths{{.width = 48}, {.width = 16}, {.width = 32}, {.width = 32}};
  if (!is_fat_pointer(call.getType())) return decoder.repack(pieces, widths, decoder.fields(&call));
  Parts words{decoder.number(0)};
  append(words, decoder.repack(pieces, widths, kResourceWords));
  return fat_pointer_of(decoder, words, &call);
}

// The address, and whether it is in range.
Parts locate(Decoder& decoder, const Parts& place, bool has_index, u64 offset, u16 width) {
  return decoder.emit({.run = run_buffer_address,
                       .inputs = place,
                       .flags = has_index ? kExact : 0U,
                       .immediate = offset,
                       .width = 64,
                       .input_width = width},
                      2);
}

Parts load_to_lds(Decoder& decoder, const llvm::CallInst& call, bool has_index) {
  const auto argument = [&](unsigned i) { return decoder.scalar(call.getArgOperand(i)); };
  const llvm::Value* resource = call.getArgOperand(0);
  Parts place = decoder.repack(decoder.parts(resource), decoder.fields(resource), kResourceWords);
  unsigned next = 3;
  for (const bool is_given : {has_index, true, true})
    place.push_back(is_given ? argument(next++) : decoder.number(0));
  const u64 offset = argument(next).constant->values[0];
  const auto width = static_cast<u16>(8 * std::min<u64>(argument(2).constant->values[0], 16));
  const Parts found = locate(decoder, place, has_index, offset, width);
  const Operand lds = decoder.integer(Integer::Add, 32, argument(1), decoder.number(offset));
  return decoder.emit(
      {.run = run_load_to_lds, .inputs = {found[0], lds, found[1]}, .width = width, .space = Space::Global},
      0);
}

}  // namespace

bool is_fat_pointer(const llvm::Type* type) {
  return type->isPointerTy() && type->getPointerAddressSpace() == 7;
}

Parts words_of_fat_pointer(Decoder& decoder, const llvm::Value* pointer) {
  if (is_fat_pointer(pointer->getType()))
    return decoder.repack(decoder.parts(pointer), decoder.fields(pointer), kFatPointerWords);
  if (pointer->getType()->getPointerAddressSpace() != 8) stop_unknown("this cast to a fat pointer");
  Parts words{decoder.number(0)};
  append(words, decoder.repack(decoder.parts(pointer), decoder.fields(pointer), kResourceWords));
  return words;
}

Parts fat_pointer_of(Decoder& decoder, const Parts& words, const llvm::Value* like) {
  return decoder.repack(words, kFatPointerWords, decoder.fields(like));
}

Operand access_buffer(Decoder& decoder, const Parts& place, bool has_index, Op access) {
  const Parts found =
      locate(decoder, place, has_index, std::exchange(access.immediate, 0), align_up(access.width, 8));
  access.inputs.insert(access.inputs.begin(), found[0]);
  access.space = Space::Global;
  decoder.emit({.run = run_guard, .inputs = {found[1]}}, 0);
  return decoder.emit(std::move(access));
}

std::optional<Parts> decode_buffer_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                             std::string_view full_name) {
  llvm::StringRef name = full_name;
  if (name == "amdgcn.make.buffer.rsrc") return make_resource(decoder, call);
  const bool is_scalar = name.consume_front("amdgcn.s.");
  const bool has_index = name.consume_front("amdgcn.struct.");
  if (!is_scalar && !has_index && !name.consume_front("amdgcn.raw.")) return std::nullopt;
  name.consume_front("ptr.");
  if (name == "buffer.load.lds") return load_to_lds(decoder, call, has_index);
  Op access{.flags = name.consume_front("atomic.") ? kAtomic : 0U, .space = Space::Global};
  const bool is_atomic = name.consume_front("buffer.atomic.");
  if (!is_atomic && name != "buffer.load" && name != "buffer.store") return std::nullopt;
  access.run = name == "buffer.load" ? run_load : run_store;
  if (is_atomic)
    access = atomic_op(access, kAtomicNames.contains(name) ? kAtomicNames.at(name) : std::string_view(name));

  // A compare-and-swap has its new value first.
  const unsigned data_count = name == "buffer.load" ? 0 : name == "cmpswap" ? 2 : 1;
  unsigned next = data_count;
  const llvm::Value* resource = call.getArgOperand(next++);
  Parts place = decoder.repack(decoder.parts(resource), decoder.fields(resource), kResourceWords);
  for (const bool is_given : {has_index, true, !is_scalar})
    place.push_back(is_given ? decoder.scalar(call.getArgOperand(next++)) : decoder.number(0));
  // Coherent and volatile accesses are how shaders talk to each other.
  if ((decoder.scalar(call.getArgOperand(next)).constant->values[0] & 0x8000'0001) != 0)
    access.flags |= kVolatile;
  // Its cache policy is the caller's choice, so it promises no scope.
  if (!is_atomic) access.flags |= kOwnPolicy;

  llvm::Type* type = data_count == 0 ? call.getType() : call.getArgOperand(0)->getType();
  if (ModuleLayout::is_bit_packed(type) || type->isStructTy()) return std::nullopt;
  Parts result;
  for (const Field& field : decoder.layout.fields(type)) {
    Op op = access;
    op.immediate = field.offset;
    for (unsigned i = data_count; i-- > 0;)
      op.inputs.push_back(decoder.parts(call.getArgOperand(i))[result.size()]);
    op.width = op.input_width = field.width;
    op.format = op.input_format = field.format;
    // Hardware drops the low bits of a word's address.
    op.log_alignment = std::min(std::countr_zero(field.size()), 2);
    result.push_back(access_buffer(decoder, place, has_index, op));
  }
  return call.getType()->isVoidTy() ? Parts{} : result;
}

}  // namespace lanediff::reference
