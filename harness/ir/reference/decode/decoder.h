#pragma once

// Turns one function's IR into operations. A decoding function returns the parts of the instruction's value.
// For what it does not know it throws Stop, which takes effect only if a run gets there.

#include <llvm/IR/Instructions.h>

#include <set>

#include "reference/decode/layout.h"
#include "reference/machine/operations/integers.h"

namespace lanediff::reference {

// What all of a module's functions share.
struct ModuleTables {
  ModuleTables(const llvm::Module& module, const FloatFreedom& float_freedom);

  ModuleLayout layout;
  FloatFreedom freedom;
  // The formats whose denormals some kernel flushes, and so may any function that it calls.
  std::set<Format> flushed_by_kernels;
  // Those of the kernels in which a half becomes a float. It may pass through memory and calls on its way to
  // a product.
  std::set<const llvm::Function*> may_form_dots;
  std::vector<const llvm::Instruction*> sites{nullptr};
  std::map<std::tuple<u64, u64, Doubts>, Register> constants;
  std::set<std::string> texts;
  std::map<const llvm::Function*, bool> pure_functions;
};

class Decoder {
 public:
  Decoder(ModuleTables& module_tables, const llvm::Function& source, Function& target)
      : tables(module_tables), layout(tables.layout), ir(source), function(target) {}

  Parts parts(const llvm::Value* value);
  // Of a value that has only one.
  Operand scalar(const llvm::Value* value);
  const Fields& fields(const llvm::Value* value) { return layout.fields(value->getType()); }
  Operand constant(const Scalar& scalar);
  Operand number(u64 bits) { return constant({bits}); }
  const char* text(std::string words) { return tables.texts.insert(std::move(words)).first->c_str(); }

  Parts emit(Op op, size_t results);
  Operand emit(Op op) { return emit(std::move(op), 1)[0]; }
  Operand apply(Rule rule, Op op);
  void emit_stop(ReferenceRun::End end, std::string message);
  // A comparison gives one bit, and the others `width`.
  Operand integer(Integer operation, u16 width, Operand a, Operand b, u32 flags = 0);
  Operand resize(Operand value, u16 from, u16 to, bool is_signed = false, u32 flags = 0);
  Operand select(Operand condition, Operand yes, Operand no, const Field& field, u32 flags = 0);
  // The same bits, cut into other fields.
  Parts repack(const Parts& parts, const Fields& from, const Fields& to);
  // An operation that gives `result` from `input`, with all that the instruction and the modes allow its
  // floats.
  Op op_for(const llvm::Instruction& instruction, const Field& result, const Field& input) const;

  // Registers that outlive their block.
  Parts new_kept(size_t count);
  void keep(const Parts& to, const Parts& from);

  ModuleTables& tables;
  ModuleLayout& layout;
  const llvm::Function& ir;
  Function& function;
  Site site = 0;
  Slot next_local = 0;
  std::unordered_map<const llvm::Value*, Parts> locals;
  std::unordered_map<const llvm::Value*, Parts> kept;
  // Allocas that are only loaded and stored whole live in registers. This has each pointer to one.
  std::unordered_map<const llvm::Value*, Parts> variables;
};

// The `index`th of `count` equal shares.
template <class T>
std::vector<T> share_of(const std::vector<T>& all, size_t index, size_t count) {
  const auto size = static_cast<i64>(all.size() / count);
  return {all.begin() + static_cast<i64>(index) * size, all.begin() + static_cast<i64>(index + 1) * size};
}

inline void append(Parts& to, const Parts& more) { to.insert(to.end(), more.begin(), more.end()); }

void decode_function(ModuleTables& tables, const llvm::Function& ir, Function& function);

void find_variables(Decoder& decoder);
// kResultIsDropped, kResultIsReturned or neither.
u32 fate_of(const llvm::Value& result);
// Nothing for an instruction that concerns no variable.
std::optional<Parts> decode_variable_use(Decoder& decoder, const llvm::Instruction& instruction);

Parts decode_instruction(Decoder& decoder, const llvm::Instruction& instruction);
u32 integer_flags(const llvm::Instruction& instruction);
Operand compare(Decoder& decoder, const llvm::Instruction& instruction, llvm::CmpInst::Predicate predicate,
                const Field& field, Operand a, Operand b);
Parts decode_cast(Decoder& decoder, const llvm::CastInst& cast);
Parts cast_pointers(Decoder& decoder, const llvm::Value* from, Space to);
// An instruction or intrinsic with integers of more than 64 bits.
Parts decode_wide(Decoder& decoder, const llvm::Instruction& instruction);
bool is_wide(const llvm::Type* type);

Parts decode_memory(Decoder& decoder, const llvm::Instruction& instruction);
Parts decode_address(Decoder& decoder, const llvm::GetElementPtrInst& address);
// A pointer of address space 7 is a buffer resource and an offset. Its words are the offset and then the
// resource's.
bool is_fat_pointer(const llvm::Type* type);
Parts words_of_fat_pointer(Decoder& decoder, const llvm::Value* pointer);
Parts fat_pointer_of(Decoder& decoder, const Parts& words, const llvm::Value* like);
// `place` has the resource's four words, the index, the offset and the scalar offset. `access` is as for a
// global pointer, but its inputs lack that.
Operand access_buffer(Decoder& decoder, const Parts& place, bool has_index, Op access);
// Makes an atomic of an access, by the name that atomic_rule takes.
Op atomic_op(Op access, std::string_view name);
Operand copy_to_stack(Decoder& decoder, const llvm::Argument& argument, Operand pointer);

Parts decode_call(Decoder& decoder, const llvm::CallInst& call);
// As kIsRepeatable means it.
bool is_repeatable(ModuleTables& tables, const llvm::CallInst& call);
// Makes poison of a value that breaks its attributes, and demands a defined one where they do.
Parts apply_attributes(Decoder& decoder, Parts parts, llvm::Type* type, llvm::AttributeSet attributes,
                       const char* what);

// The same for !range, !nofpclass, !nonnull and !noundef.
Parts apply_metadata(Decoder& decoder, Parts parts, const llvm::Instruction& instruction);

// `name` is what follows "llvm.", without the types. Each gives nothing for a name that is not its own.
using Intrinsic = std::optional<Parts>(Decoder& decoder, const llvm::CallInst& call, std::string_view name);
Intrinsic decode_generic_intrinsic, decode_memory_intrinsic, decode_buffer_intrinsic, decode_wave_intrinsic,
    decode_matrix_intrinsic, decode_small_float_intrinsic;
// Nothing unless `format` names a float of 8 bits or fewer, such as bf8.
std::optional<Parts> factors_as_bfloats(Decoder& decoder, const Parts& codes, llvm::StringRef format);
// Makes `op` join two values as the reduction of that name does. False if there is none.
bool choose_combination(Op& op, std::string_view name);

}  // namespace lanediff::reference
