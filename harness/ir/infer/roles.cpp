#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

#include "infer/flow.h"
#include "infer/parameters.h"
#include "reference/reference.h"
#include "support/error.h"
#include "toolchain/shader/shader.h"

namespace lanediff {
namespace {

namespace match = llvm::PatternMatch;
using llvm::Instruction;

std::optional<Landmark> landmark_of(const llvm::Value& value) {
  const llvm::APInt* integer = nullptr;
  const llvm::APFloat* real = nullptr;
  if (match::match(&value, match::m_APInt(integer)))
    return Landmark::of(integer->sextOrTrunc(64).getSExtValue());
  if (!match::match(&value, match::m_APFloat(real)) || real->isNaN() ||
      real->getSizeInBits(real->getSemantics()) > 64)
    return {};
  return Landmark{.real = real->convertToDouble()};
}

// The types of the loads and stores of one input.
struct Traffic {
  std::optional<ScalarType> loaded;
  std::set<ScalarType> stored_floats;
  // The inputs that are copied into it as integers, which may be floats in disguise.
  std::set<InputId> copied;
  std::optional<ScalarType> stored_integer;
  bool stores_computed_integers = false;
};

bool reads_other_lanes(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->isConvergent() && !call->getType()->isVoidTy() &&
         call->getIntrinsicID() != llvm::Intrinsic::amdgcn_readfirstlane;
}

// Reads the role of each input off the instructions that it reaches.
class RoleReader {
 public:
  RoleReader(const ReferenceModule& module, const llvm::Function& kernel, Profile& profile)
      : module_(module), profile_(profile), flow_(kernel, profile) {}

  void run() {
    for (const llvm::Function* function : flow_.functions()) {
      u32 number = module_.first_block_of(*function);
      profile_.instructions += function->getInstructionCount();
      for (const llvm::BasicBlock& block : *function) numbers_[&block] = number++;
      for (const llvm::BasicBlock& block : *function) {
        for (const Instruction& instruction : block) read(instruction);
        profile_.reads_other_lanes |= llvm::any_of(block, reads_other_lanes);
        add_fork(*block.getTerminator());
      }
    }
    // A size may share a struct with a float, and so seem to be one.
    for (Input& input : profile_.inputs) {
      if (input.kind == Input::Kind::Scalar && (input.bounds_lanes || input.scales))
        input.hidden_float.reset();
    }
    for (auto& [memory, traffic] : traffic_) settle_loads(profile_.inputs[memory], traffic);
    for (auto& [memory, traffic] : traffic_) settle_stores(profile_.inputs[memory], traffic);
    for (const std::vector<u32>& hints : {group_factors_, row_factors_})
      profile_.width_hints.insert(profile_.width_hints.begin(), hints.begin(), hints.end());
  }

 private:
  void mark(const llvm::SmallBitVector& inputs, bool Input::* role) {
    for (const unsigned input : inputs.set_bits()) profile_.inputs[input].*role = true;
  }

  void read(const Instruction& instruction) {
    const u16 origins = flow_.of(instruction).origins;
    for (unsigned axis = 0; axis < 3; ++axis) {
      profile_.uses_lane_id[axis] |= (origins & Facts::flag(Origin::LaneX) << axis) != 0;
      profile_.uses_group_id[axis] |= (origins & Facts::flag(Origin::GroupX) << axis) != 0;
    }
    const auto operand = [&](unsigned index) -> const llvm::Value& { return *instruction.getOperand(index); };
    switch (instruction.getOpcode()) {
      case Instruction::Load:
        // LDS and the stack pass on bits as a cast does.
        if (flow_.of(operand(0)).cells.any()) read_cast(instruction, *instruction.getType());
        return read_access(flow_.of(operand(0)), *instruction.getType(), nullptr);
      case Instruction::Store: return read_access(flow_.of(operand(1)), *operand(0).getType(), &operand(0));
      case Instruction::AtomicRMW:
      case Instruction::AtomicCmpXchg: {
        const llvm::Value& value = operand(instruction.getNumOperands() - 1);
        read_access(flow_.of(operand(0)), *value.getType(), nullptr);
        return read_access(flow_.of(operand(0)), *value.getType(), &value);
      }
      case Instruction::Call: return read_call(llvm::cast<llvm::CallBase>(instruction));
      case Instruction::ICmp:
      case Instruction::FCmp:
        read_comparison(operand(0), operand(1));
        return read_comparison(operand(1), operand(0));
      case Instruction::BitCast: return read_cast(operand(0), *instruction.getType());
      case Instruction::Add: return read_stride(instruction);
      case Instruction::Mul:
      case Instruction::Shl: return read_factor(instruction);
      default: break;
    }
  }

  void read_address(const Facts& address, bool writes) {
    mark(address.inputs, &Input::addresses);
    mark(address.scales, &Input::scales);
    if (writes) mark(address.scales, &Input::scales_stores);
    if (writes) mark(address.memories, &Input::is_stored);
    if (writes && address.memories.any() && (address.origins & Facts::kLanes) != 0)
      profile_.stores_to_one_place = false;
  }

  void read_access(const Facts& address, const llvm::Type& type, const llvm::Value* stored) {
    read_address(address, stored != nullptr);
    const ScalarType element = scalar_type_of(type);
    for (const unsigned memory : address.memories.set_bits()) {
      Traffic& traffic = traffic_[memory];
      if (stored != nullptr) {
        read_store(traffic, *stored);
      } else if (!traffic.loaded || (is_float(element) && !is_float(*traffic.loaded))) {
        traffic.loaded = element;
      }
    }
  }

  void read_store(Traffic& traffic, const llvm::Value& value) {
    const ScalarType element = scalar_type_of(*value.getType());
    const Facts facts = flow_.of(value);
    if (is_float(element)) {
      traffic.stored_floats.insert(element);
    } else if (const std::optional<ScalarType> hidden = facts.carried_float()) {
      traffic.stored_floats.insert(element == ScalarType::U16 && hidden == ScalarType::F32 ? ScalarType::BF16
                                                                                           : *hidden);
    } else {
      traffic.stored_integer = element;
      for (const unsigned input : facts.carried_inputs.set_bits()) traffic.copied.insert(input);
      traffic.stores_computed_integers |= facts.carried_inputs.none() && !llvm::isa<llvm::Constant>(value);
    }
  }

  void read_call(const llvm::CallBase& call) {
    const llvm::Function* callee = call.getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration()) return;
    if (const std::optional<BufferCall> access = as_buffer_call(call)) {
      const Facts address = flow_.address_of(*access);
      if (!call.getType()->isVoidTy()) read_access(address, *call.getType(), nullptr);
      if (access->stored != nullptr) read_access(address, *access->stored->getType(), access->stored);
      return;
    }
    // Lanes matter to these, though no id is read.
    if (callee != nullptr && callee->isIntrinsic() && callee->isConvergent()) profile_.uses_lane_id[0] = true;
    for (const llvm::Use& argument : call.args()) {
      if (argument->getType()->isPointerTy())
        read_address(flow_.of(*argument),
                     call.mayWriteToMemory() && !call.onlyReadsMemory(argument.getOperandNo()));
    }
    if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&call))
      mark(flow_.of(*block->getLength()).inputs, &Input::addresses);
  }

  void read_comparison(const llvm::Value& value, const llvm::Value& bound) {
    const Facts facts = flow_.of(value);
    const u16 position = flow_.of(bound).origins & Facts::kPositions;
    mark(facts.inputs, &Input::decides);
    if (const std::optional<Landmark> landmark = landmark_of(bound)) {
      for (const unsigned input : facts.carried_inputs.set_bits())
        profile_.inputs[input].landmarks.insert(*landmark);
    } else if (position != 0 && !value.getType()->isFPOrFPVectorTy()) {
      mark(facts.carried_inputs,
           (position & Facts::kLanes) != 0 ? &Input::bounds_lanes : &Input::bounds_trips);
    }
  }

  // The upper half of a float is how code with no such type widens a bfloat.
  void read_cast(const llvm::Value& value, const llvm::Type& type) {
    if (!type.isFPOrFPVectorTy()) return;
    const bool is_upper_half =
        match::match(&value, match::m_Shl(match::m_Value(), match::m_SpecificInt(16))) ||
        match::match(&value, match::m_And(match::m_Value(), match::m_SpecificInt(0xffff0000)));
    const ScalarType element = scalar_type_of(type);
    const Facts facts = flow_.of(value);
    for (const unsigned input : facts.carried_inputs.set_bits()) {
      std::optional<ScalarType>& hidden = profile_.inputs[input].hidden_float;
      if (is_upper_half && element == ScalarType::F32) hidden = ScalarType::BF16;
      if (!hidden) hidden = element;
    }
  }

  // A row of work-items, or a workgroup, is often placed by multiplying its id by the width.
  void read_factor(const Instruction& product) {
    const std::optional<Landmark> constant = landmark_of(*product.getOperand(1));
    const bool shifts = product.getOpcode() == Instruction::Shl;
    if (!constant || constant->integer <= 0 || constant->integer > (shifts ? 10 : i64{kMaxBlockVolume}))
      return;
    const u32 factor = shifts ? 1U << constant->integer : constant->integer;
    const u16 origins = flow_.of(*product.getOperand(0)).origins;
    if (origins == Facts::flag(Origin::LaneY)) row_factors_.push_back(factor);
    if (origins == Facts::flag(Origin::GroupX)) group_factors_.push_back(factor);
  }

  // Work-items that share out a row step over it by their number.
  void read_stride(const Instruction& sum) {
    const std::optional<Landmark> step = landmark_of(*sum.getOperand(1));
    const auto* counter = llvm::dyn_cast<llvm::PHINode>(sum.getOperand(0));
    if (step && step->integer > 0 && step->integer <= i64{kMaxBlockVolume} && counter != nullptr &&
        llvm::is_contained(counter->incoming_values(), &sum) &&
        (flow_.of(*counter).origins & Facts::kLanes) != 0)
      profile_.volume_hints.push_back(step->integer);
  }

  void add_tests(const llvm::Value& value, std::optional<Landmark> landmark, Fork& fork) {
    const Facts facts = flow_.of(value);
    fork.depends_on_lane |= (facts.origins & Facts::kLanes) != 0;
    fork.depends_on_group |= (facts.origins & Facts::kGroups) != 0;
    for (const unsigned input : facts.inputs.set_bits()) fork.tests.insert({input, landmark});
  }

  void add_condition(const llvm::Value& condition, Fork& fork, unsigned depth) {
    constexpr unsigned kMaxDepth = 5;
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&condition)) {
      for (const unsigned side : {0, 1})
        add_tests(*comparison->getOperand(side), landmark_of(*comparison->getOperand(1 - side)), fork);
    } else if (llvm::isa<llvm::BinaryOperator, llvm::SelectInst, llvm::PHINode, llvm::FreezeInst>(
                   condition) &&
               depth < kMaxDepth) {
      for (const llvm::Value* part : llvm::cast<llvm::User>(condition).operands())
        add_condition(*part, fork, depth + 1);
    } else {
      add_tests(condition, Landmark{}, fork);
    }
  }

  void add_fork(const Instruction& terminator) {
    if (llvm::isa<llvm::UnreachableInst>(terminator))
      profile_.dead_ends.insert(numbers_[terminator.getParent()]);
    if (terminator.getNumSuccessors() < 2) return;
    Fork fork{.block = numbers_[terminator.getParent()]};
    for (unsigned i = 0; i < terminator.getNumSuccessors(); ++i)
      fork.successors.push_back(numbers_[terminator.getSuccessor(i)]);
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
      for (const auto& option : choice->cases()) {
        add_tests(*choice->getCondition(), landmark_of(*option.getCaseValue()), fork);
        read_comparison(*choice->getCondition(), *option.getCaseValue());
      }
    } else {
      add_condition(*terminator.getOperand(0), fork, 0);
    }
    for (const Fork::Test& test : fork.tests) profile_.inputs[test.input].decides = true;
    profile_.forks.push_back(std::move(fork));
  }

  // The optimiser copies floats as integers, so an integer load beside float loads may be of a float too.
  static void settle_loads(Input& memory, const Traffic& traffic) {
    memory.type = traffic.loaded.value_or(traffic.stored_integer.value_or(ScalarType::U32));
    if (is_float(memory.type) && !memory.addresses) memory.hidden_float = memory.type;
    if (memory.hidden_float) memory.type = *memory.hidden_float;
  }

  void settle_stores(Input& memory, Traffic& traffic) const {
    for (const InputId source : traffic.copied) {
      const std::optional<ScalarType>& hidden = profile_.inputs[source].hidden_float;
      if (hidden) traffic.stored_floats.insert(*hidden);
      traffic.stores_computed_integers |= !hidden;
    }
    if (traffic.stored_floats.empty()) {
      if (traffic.stores_computed_integers) memory.type = *traffic.stored_integer;
      return;
    }
    // Two bfloats that are stored as one word look like a float.
    if (memory.hidden_float == ScalarType::BF16) traffic.stored_floats = {ScalarType::BF16};
    memory.type = *traffic.stored_floats.begin();
  }

  const ReferenceModule& module_;
  Profile& profile_;
  Flow flow_;
  llvm::DenseMap<const llvm::BasicBlock*, u32> numbers_;
  std::map<InputId, Traffic> traffic_;
  std::vector<u32> row_factors_;
  std::vector<u32> group_factors_;
};

}  // namespace

bool defines(const ReferenceModule& module, const std::string& kernel) {
  const llvm::Function* function = module.ir().getFunction(kernel);
  return function != nullptr && !function->isDeclaration();
}

bool defines_variable(const ReferenceModule& module, const std::string& symbol, u64 size) {
  const llvm::GlobalVariable* variable = module.ir().getNamedGlobal(symbol);
  return variable != nullptr && variable->hasInitializer() &&
         module.ir().getDataLayout().getTypeAllocSize(variable->getValueType()) == size;
}

Profile profile_from_ir(const ReferenceModule& module, const std::string& kernel,
                        const ReferenceModule& named, const Shader* shader) {
  const llvm::Function* function = module.ir().getFunction(kernel);
  if (!defines(module, kernel)) throw Unsupported("the IR does not define `{}`", kernel);
  const llvm::Function* twin = named.ir().getFunction(kernel);
  Profile profile;
  if (shader != nullptr) {
    read_parameters(*shader, profile);
  } else {
    read_parameters(*function, twin != nullptr ? *twin : *function, profile);
  }
  RoleReader(module, *function, profile).run();
  // A driver loads floats as integers.
  for (size_t next = 0;
       const ShaderBinding& binding : shader != nullptr ? shader->bindings : std::vector<ShaderBinding>{}) {
    for (u32 i = 0; i < binding.count; ++i) {
      Input& memory = profile.inputs[profile.pointee_of(profile.parameters[0].inputs[next++])];
      if (is_float(binding.element)) memory.hidden_float = binding.element;
      if (binding.element != ScalarType::U32) memory.type = binding.element;
    }
  }
  return profile;
}

}  // namespace lanediff
