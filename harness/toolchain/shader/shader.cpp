#include "toolchain/shader/shader.h"

#include "support/error.h"
#include "toolchain/shader/entry_point.h"
#include "toolchain/shader/types.h"

namespace lanediff {
namespace {

bool is_subgroup_capability(u32 capability) {
  return (capability >= spv::CapabilityGroupNonUniform && capability <= spv::CapabilityGroupNonUniformQuad) ||
         capability == spv::CapabilitySubgroupBallotKHR || capability == spv::CapabilitySubgroupVoteKHR ||
         capability == spv::CapabilityGroups;
}

bool is_atomic(spv::Op op) {
  return (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) || op == spv::OpAtomicFAddEXT ||
         op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
}

class Reflection {
 public:
  Reflection(Shader& shader, const std::optional<std::string>& entry_point)
      : shader_(shader),
        module_(shader.spirv),
        index_(module_),
        types_(index_, shader.constants),
        entry_(find_entry_point(module_, entry_point)),
        reach_(reach_of(module_, entry_[1])) {}

  void run() {
    shader_.entry_point = entry_.string_at(2);
    for (const auto& [id, bytes] : shader_.constants) check_constant(id, bytes);
    for (const SpirvInstruction& it : module_.instructions) {
      if (it.op == spv::OpFunction) break;
      read(it);
    }
    for (auto& [slot, binding] : bindings_) shader_.bindings.push_back(std::move(binding));
    shader_.uses_subgroups = std::ranges::any_of(shader_.capabilities, is_subgroup_capability);
    shader_.uses_atomics = std::ranges::any_of(reach_.ops, is_atomic);
    shader_.uses_buffer_references =
        std::ranges::count(shader_.capabilities, spv::CapabilityPhysicalStorageBufferAddresses) != 0;
  }

 private:
  void check_constant(u32 id, const Bytes& bytes) const {
    for (const SpirvInstruction& it : module_.instructions) {
      if (it.op != spv::OpDecorate || it[1] != spv::DecorationSpecId || it[2] != id) continue;
      const u64 wanted = types_.packed_bytes(index_[it[0]][0]);
      if (wanted == bytes.size()) return;
      throw InputError("constant {} has {} bytes in the shader, and the case gives {}", id, wanted,
                       bytes.size());
    }
    throw InputError("the shader has no specialization constant with the id {}", id);
  }

  // The WorkgroupSize built-in beats the execution mode, and comes after it.
  void read(const SpirvInstruction& it) {
    switch (it.op) {
      case spv::OpCapability: return shader_.capabilities.push_back(it[0]);
      case spv::OpExtension: return shader_.extensions.push_back(it.string_at(0));
      case spv::OpTypeFloat: shader_.uses_floats = true; return;
      case spv::OpVariable: return read_variable(it);
      case spv::OpExecutionMode:
        if (it[0] == entry_[1] && it[1] == spv::ExecutionModeLocalSize)
          shader_.local_size = {it[2], it[3], it[4]};
        return;
      case spv::OpExecutionModeId:
        if (it[0] == entry_[1] && it[1] == spv::ExecutionModeLocalSizeId) read_local_size(it);
        return;
      case spv::OpSpecConstant:
        if (const std::optional<u32> id = index_.decoration(it[1], spv::DecorationSpecId);
            id && it.operands.size() == 3)
          shader_.constant_defaults[*id] = std::max(shader_.constant_defaults[*id], it[2]);
        return;
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
        if (index_.decoration(it[1], spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize)
          read_local_size(it);
        return;
      default: return;
    }
  }

  void read_local_size(const SpirvInstruction& it) {
    for (size_t axis = 0; axis < shader_.local_size.size(); ++axis) {
      const std::optional<u32> extent = types_.value_of(it[2 + axis]);
      if (!extent)
        throw Unsupported("the shader's local size is an expression that lanediff cannot evaluate");
      shader_.local_size[axis] = *extent;
      shader_.local_size_ids[axis] = index_.decoration(it[2 + axis], spv::DecorationSpecId);
    }
  }

  void read_variable(const SpirvInstruction& variable) {
    const u32 id = variable[1];
    const u32 type = index_.pointee_of(variable);
    const bool is_used = reach_.ids.contains(id);
    if (const std::optional<u32> binding = index_.decoration(id, spv::DecorationBinding)) {
      const Slot slot{index_.decoration(id, spv::DecorationDescriptorSet).value_or(0), *binding};
      shader_.declared_slots.insert(slot);
      if (is_used) read_binding(variable, slot);
    } else if (variable[2] == spv::StorageClassPushConstant && !shader_.uses_push_constants) {
      shader_.push_constants = types_.scalars_of(type, /*every_element=*/true);
      const u64 end = end_of(shader_.push_constants);
      if (end > kMaxArgumentBytes) throw Unsupported("the shader has {} bytes of push constants", end);
      shader_.push_bytes = align_up(end, 4);
      shader_.push_variable = id;
      shader_.uses_push_constants = is_used;
    } else if (variable[2] == spv::StorageClassWorkgroup && is_used) {
      // Blocks in shared memory all lie at its start.
      const bool is_block = index_.decoration(type, spv::DecorationBlock).has_value();
      const u64 bytes = types_.packed_bytes(type);
      shader_.shared_bytes = is_block ? std::max(shader_.shared_bytes, bytes) : shader_.shared_bytes + bytes;
    } else if (is_used && index_.decoration(id, spv::DecorationBuiltIn) == spv::BuiltInNumWorkgroups) {
      shader_.reads_grid_size = true;
    }
  }

  void read_binding(const SpirvInstruction& variable, Slot slot) {
    u32 block = index_.pointee_of(variable);
    ShaderBinding binding{.slot = slot, .name = index_.name(variable[1]), .variables = {variable[1]}};
    if (index_[block].op == spv::OpTypeArray) {
      binding.count = types_.length_of(index_[block]);
      block = index_[block][1];
    }
    if (variable[2] == spv::StorageClassUniformConstant)
      throw Unsupported("{} is an image or a sampler, and a case can give only buffers",
                        binding.description());
    if (index_[block].op != spv::OpTypeStruct || binding.count == 0 || binding.count > kMaxBuffers)
      throw Unsupported("{} needs a fixed number of buffers, up to {}", binding.description(), kMaxBuffers);
    binding.is_uniform =
        variable[2] == spv::StorageClassUniform && !index_.decoration(block, spv::DecorationBufferBlock);
    read_block(block, binding);

    const auto [earlier, is_new] = bindings_.try_emplace(slot, binding);
    if (is_new) return;
    if (earlier->second.is_uniform != binding.is_uniform)
      throw InputError("{} is both a uniform and a storage buffer", binding.description());
    earlier->second.count = std::max(earlier->second.count, binding.count);
    earlier->second.is_read_only &= binding.is_read_only;
    earlier->second.variables.push_back(variable[1]);
  }

  void read_block(u32 block, ShaderBinding& binding) const {
    const std::span<const u32> members = index_[block].from(1);
    if (binding.name.empty()) binding.name = members.size() == 1 ? index_.name(block, 0) : index_.name(block);
    if (members.empty()) return;
    const u32 last = members.size() - 1;
    binding.is_read_only = binding.is_uniform || index_.decoration(block, spv::DecorationNonWritable, last);
    std::vector<BlockScalar> scalars = types_.scalars_of(block, /*every_element=*/false);
    binding.fixed_bytes = end_of(scalars);
    if (const SpirvInstruction& array = index_[members.back()]; array.op == spv::OpTypeRuntimeArray) {
      binding.fixed_bytes = index_.decoration(block, spv::DecorationOffset, last).value_or(0);
      binding.stride = index_.decoration(members.back(), spv::DecorationArrayStride).value_or(0);
      std::ranges::move(types_.scalars_of(array[1], /*every_element=*/false), std::back_inserter(scalars));
    }
    const auto is_like_first = [&](const BlockScalar& scalar) { return scalar.type == scalars[0].type; };
    if (!scalars.empty() && std::ranges::all_of(scalars, is_like_first)) binding.element = scalars[0].type;
  }

  Shader& shader_;
  Spirv module_;
  SpirvIndex index_;
  SpirvTypes types_;
  const SpirvInstruction& entry_;
  Reach reach_;
  std::map<Slot, ShaderBinding> bindings_;
};

}  // namespace

std::string description_of(Slot slot) {
  return fmt::format("binding {}{}", slot.binding, slot.set == 0 ? "" : fmt::format(" of set {}", slot.set));
}

std::string ShaderBinding::description() const {
  return description_of(slot) + (name.empty() ? "" : fmt::format(" (`{}`)", name));
}

u32 Shader::descriptor_count() const {
  u32 count = 0;
  for (const ShaderBinding& binding : bindings) count += binding.count;
  return count;
}

Shader reflect_shader(std::vector<u32> spirv, const Specialization& specialization) {
  Shader shader{.spirv = std::move(spirv), .constants = specialization.constants};
  Reflection(shader, specialization.entry_point).run();
  return shader;
}

}  // namespace lanediff
