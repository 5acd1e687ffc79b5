// Blocks, edges, and which values outlive their block.

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>

#include "reference/decode/block_order.h"
#include "reference/decode/decoder.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/lanes.h"

namespace lanediff::reference {
namespace {

bool is_intrinsic(const llvm::Value* value, std::initializer_list<llvm::Intrinsic::ID> ids) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value);
  return call != nullptr && std::ranges::find(ids, call->getIntrinsicID()) != ids.end();
}

bool outlives_block(const llvm::Instruction& instruction) {
  return instruction.isUsedOutsideOfBlock(instruction.getParent());
}

class FunctionDecoder {
 public:
  // The second order leaves each loop before the code on its way out, as a build may. That shows a lock that
  // is released only there.
  FunctionDecoder(ModuleTables& tables, const llvm::Function& ir, Function& function)
      : decoder_(tables, ir, function),
        function_(function),
        orders_{BlockOrder(ir, find_source_loops(ir), false), BlockOrder(ir, {}, true)} {}

  void decode() {
    const llvm::Function& ir = decoder_.ir;
    for (const llvm::BasicBlock& block : ir) numbers_.emplace(&block, numbers_.size());
    function_.blocks.resize(numbers_.size());
    for (const llvm::Argument& argument : ir.args())
      guarded([&] { decoder_.kept[&argument] = decoder_.new_kept(decoder_.fields(&argument).size()); });
    guarded([&] { prepare(); });
    for (const llvm::BasicBlock* block : orders_[0].blocks()) decode(*block);
  }

 private:
  template <class Step>
  bool guarded(Step step) {
    try {
      step();
      return true;
    } catch (const Stop& stop) {
      decoder_.emit_stop(stop.end, stop.message);
      return false;
    }
  }

  void prepare() {
    const llvm::Function& ir = decoder_.ir;
    for (const llvm::Argument& argument : ir.args()) {
      Parts parts = decoder_.parts(&argument);
      if (ir.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL) {
        const llvm::AttributeSet attributes = ir.getAttributes().getParamAttrs(argument.getArgNo());
        if (!attributes.hasAttribute(llvm::Attribute::Range) &&
            !attributes.hasAttribute(llvm::Attribute::NoFPClass))
          continue;
        parts =
            apply_attributes(decoder_, parts, argument.getType(), attributes, "an argument marked noundef");
      } else if (argument.hasByValAttr()) {
        parts = {copy_to_stack(decoder_, argument, parts[0])};
      } else {
        continue;
      }
      decoder_.keep(decoder_.kept[&argument] = decoder_.new_kept(parts.size()), parts);
    }
    find_variables(decoder_);
    for (const llvm::BasicBlock* block : orders_[0].blocks()) {
      for (const llvm::Instruction& instruction : *block) {
        if (is_intrinsic(&instruction, {llvm::Intrinsic::amdgcn_wwm, llvm::Intrinsic::amdgcn_strict_wwm}))
          mark_whole_wave(instruction);
      }
    }
  }

  // The only inline assembly that runs here passes its operand on, as RADV's does inside a reduction.
  static bool may_have_effects(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call)) return !call->isInlineAsm();
    return instruction.mayReadOrWriteMemory() || instruction.isIntDivRem();
  }

  // What a whole-wave value is computed from runs in all lanes, back to each set.inactive.
  void mark_whole_wave(const llvm::Instruction& end) {
    for (std::vector<const llvm::Value*> pending{end.getOperand(0)}; !pending.empty();) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(pending.back());
      pending.pop_back();
      if (instruction == nullptr || instruction->getParent() != end.getParent() ||
          llvm::isa<llvm::PHINode>(instruction) || llvm::isa<llvm::AllocaInst>(instruction) ||
          may_have_effects(*instruction) ||
          is_intrinsic(instruction, {llvm::Intrinsic::amdgcn_set_inactive}) ||
          !whole_wave_.insert(instruction).second)
        continue;
      pending.insert(pending.end(), instruction->value_op_begin(), instruction->value_op_end());
    }
  }

  Parts decode_in_whole_wave(const llvm::Instruction& instruction) {
    for (const llvm::Value* operand : instruction.operand_values()) {
      const auto* made = llvm::dyn_cast<llvm::Instruction>(operand);
      const bool fills_wave =
          made != nullptr && made->getParent() == instruction.getParent() &&
          (whole_wave_.contains(made) || is_intrinsic(made, {llvm::Intrinsic::amdgcn_set_inactive}));
      if (fills_wave || llvm::isa<llvm::Constant, llvm::InlineAsm>(operand)) continue;
      Parts parts = decoder_.parts(operand);
      for (size_t i = 0; const Field& field : decoder_.fields(operand)) {
        const Operand open = decoder_.constant(Scalar::partly(0, low_bits(field.width), kArbitrary));
        parts[i] = decoder_.emit({.run = run_set_inactive, .inputs = {parts[i], open}});
        ++i;
      }
      decoder_.locals[operand] = parts;
    }
    decoder_.emit({.run = run_enter_whole_wave}, 0);
    Parts parts = decode_instruction(decoder_, instruction);
    decoder_.emit({.run = run_leave_whole_wave}, 0);
    return parts;
  }

  void decode(const llvm::BasicBlock& block) {
    // The entry block goes on from what was prepared.
    Block& decoded = function_.blocks[numbers_.at(&block)];
    decoded.loop_end = orders_[0].loop_end(&block);
    if (!block.isEntryBlock()) {
      decoded.first_op = function_.ops.size();
      decoder_.locals.clear();
      decoder_.next_local = 0;
    }
    for (const llvm::Instruction& instruction : block) {
      ++decoded.steps;
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      decoder_.site = decoder_.tables.sites.size();
      decoder_.tables.sites.push_back(&instruction);
      if (!guarded(
              [&] { instruction.isTerminator() ? decode_terminator(instruction) : define(instruction); }))
        return;
    }
  }

  void define(const llvm::Instruction& instruction) {
    std::optional<Parts> parts = decode_variable_use(decoder_, instruction);
    if (!parts) {
      parts = whole_wave_.contains(&instruction) ? decode_in_whole_wave(instruction)
                                                 : decode_instruction(decoder_, instruction);
    }
    if (instruction.use_empty() || decoder_.variables.contains(&instruction)) return;
    if (parts->size() != decoder_.fields(&instruction).size()) stop_unknown("this form of the instruction");
    if (outlives_block(instruction))
      decoder_.keep(decoder_.kept[&instruction] = decoder_.new_kept(parts->size()), *parts);
    decoder_.locals[&instruction] = std::move(*parts);
  }

  void add_edge(const llvm::BasicBlock* from, const llvm::BasicBlock* to) {
    Edge edge{.block = numbers_.at(to), .rank = {orders_[0].rank(from, to), orders_[1].rank(from, to)}};
    std::set<Slot> written;
    for (const llvm::PHINode& phi : to->phis()) {
      const Parts sources = decoder_.parts(phi.getIncomingValueForBlock(from));
      if (!decoder_.kept.contains(&phi)) decoder_.kept[&phi] = decoder_.new_kept(sources.size());
      for (size_t i = 0; Operand source : sources) {
        // All phis take their values at once.
        if (source.constant == nullptr && written.contains(source.slot))
          source = decoder_.emit({.run = run_copy, .inputs = {source}});
        edge.moves.push_back({decoder_.kept[&phi][i++].slot, source});
        written.insert(edge.moves.back().to);
      }
    }
    function_.edges.push_back(std::move(edge));
  }

  void decode_terminator(const llvm::Instruction& instruction) {
    Op op{.immediate = function_.edges.size()};
    // LLVM 22 and 23 have different classes for a branch.
    if (std::string_view(instruction.getOpcodeName()) == "br") {
      const bool is_conditional = instruction.getNumSuccessors() == 2;
      op.run = is_conditional ? run_branch : run_jump;
      if (is_conditional) op.inputs = {decoder_.scalar(instruction.getOperand(0))};
    } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&instruction)) {
      op.run = run_switch;
      op.inputs = {decoder_.scalar(choice->getCondition())};
      for (const auto& one : choice->cases()) op.inputs.push_back(decoder_.scalar(one.getCaseValue()));
    } else if (const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction)) {
      op.run = run_return;
      if (exit->getReturnValue() != nullptr) op.inputs = decoder_.parts(exit->getReturnValue());
    } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
      stop_undefined("a work-item reaches `unreachable`");
    } else {
      stop_unknown(fmt::format("`{}`", instruction.getOpcodeName()));
    }
    for (unsigned i = 0; i < instruction.getNumSuccessors(); ++i)
      add_edge(instruction.getParent(), instruction.getSuccessor(i));
    decoder_.emit(std::move(op), 0);
  }

  Decoder decoder_;
  Function& function_;
  std::array<BlockOrder, 2> orders_;
  std::unordered_map<const llvm::BasicBlock*, u32> numbers_;
  std::set<const llvm::Instruction*> whole_wave_;
};

}  // namespace

void decode_function(ModuleTables& tables, const llvm::Function& ir, Function& function) {
  function.name = ir.getName();
  function.signature = {ir.getFunctionType(), ir.getCallingConv()};
  if (!ir.isDeclaration()) FunctionDecoder(tables, ir, function).decode();
}

}  // namespace lanediff::reference
