#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Instructions.h>

#include "infer/buffer_calls.h"
#include "infer/profile.h"

namespace lanediff {

// Where a value comes from, other than an input.
enum class Origin : u8 { LaneX, LaneY, LaneZ, GroupX, GroupY, GroupZ, Counter, Half, BFloat, Float, Double };

// What is known of one IR value. The sets of inputs are indexed by InputId.
struct Facts {
  // The inputs and origins that it depends on in any way.
  llvm::SmallBitVector inputs;
  u16 origins = 0;
  // Those whose bits it still holds, more or less: through casts, shifts, masks and sums, not products.
  llvm::SmallBitVector carried_inputs;
  u16 carried_origins = 0;
  // The inputs that were a factor of it, beside a position.
  llvm::SmallBitVector scales;
  // Where it may point: into inputs, and into stack or LDS objects, by their numbers.
  llvm::SmallBitVector memories;
  llvm::SmallBitVector cells;

  static constexpr u16 flag(Origin origin) { return 1 << static_cast<unsigned>(origin); }
  static constexpr u16 kLanes = 0x7;
  static constexpr u16 kGroups = 0x38;
  static constexpr u16 kPositions = 0x7f;

  // Whether anything was new.
  bool include(const Facts& other);
  // Only what it depends on.
  Facts computed() const { return {.inputs = inputs, .origins = origins, .scales = scales}; }
  // The kind of float that its bits came from.
  std::optional<ScalarType> carried_float() const;
};

// Follows the inputs through a kernel and all that it calls, with no regard to order or to call sites.
class Flow {
 public:
  // `profile` has the parameters. The memory behind loaded pointers, and the variables, are added to it.
  Flow(const llvm::Function& kernel, Profile& profile);

  const llvm::SetVector<const llvm::Function*>& functions() const { return functions_; }
  Facts of(const llvm::Value& value);
  Facts address_of(const BufferCall& call);

 private:
  void add_function(const llvm::Function& function);
  void find_counters(const llvm::Function& function);
  void learn(const llvm::Value& value, const Facts& facts);
  Facts of_global(const llvm::GlobalVariable& global);
  Facts new_cell();
  Facts of_input(InputId input, bool is_pointer);
  Facts of_argument_bytes(const llvm::Argument& argument, std::optional<u64> offset, u64 size);
  Facts loaded(const llvm::Value& pointer, llvm::Type* type);
  Facts loaded(const Facts& address, const llvm::Type* type);
  void store(const llvm::Value& pointer, const Facts& value);
  Facts of_operands(const llvm::User& user);
  Facts of_product(const llvm::Instruction& product);
  Facts of_integer_as_pointer(const llvm::Value& integer);
  Facts of_call(const llvm::CallBase& call);
  Facts of_intrinsic(const llvm::CallBase& call);
  Facts evaluate(const llvm::Instruction& instruction);

  const llvm::Function& kernel_;
  Profile& profile_;
  llvm::SetVector<const llvm::Function*> functions_;
  // A function's entry stands for what it returns.
  llvm::DenseMap<const llvm::Value*, Facts> known_;
  std::vector<Facts> cell_contents_;
  bool has_grown_ = false;
};

}  // namespace lanediff
