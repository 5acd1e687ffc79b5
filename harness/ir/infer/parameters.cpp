#include "infer/parameters.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "infer/buffer_calls.h"
#include "support/error.h"
#include "toolchain/shader/kernel_abi.h"

namespace lanediff {
namespace {

ScalarType unsigned_type(u64 bits) {
  return bits <= 8    ? ScalarType::U8
         : bits <= 16 ? ScalarType::U16
         : bits <= 32 ? ScalarType::U32
                      : ScalarType::U64;
}

// Lists the scalars in one parameter.
class Flattener {
 public:
  Flattener(const llvm::DataLayout& layout, Profile& profile, Parameter& parameter)
      : layout_(layout), profile_(profile), parameter_(parameter) {}

  void add(llvm::Type* type, u32 offset) {
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
      for (unsigned i = 0; i < record->getNumElements(); ++i)
        add(record->getElementType(i), offset + layout_.getStructLayout(record)->getElementOffset(i));
    } else if (type->isArrayTy()) {
      add_row(type->getArrayElementType(), type->getArrayNumElements(), offset);
    } else if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
               vector != nullptr && bits_in(vector->getElementType()) % 8 == 0) {
      add_row(vector->getElementType(), vector->getNumElements(), offset);
    } else if (type->isPointerTy()) {
      add_pointer(type, offset);
    } else if (type->isFloatingPointTy() && bits_in(type) <= 64) {
      add_input({.type = scalar_type_of(*type), .offset = offset, .bits = bits_in(type)});
    } else {
      add_integer(bits_in(type), offset);
    }
  }

 private:
  unsigned bits_in(llvm::Type* type) const { return layout_.getTypeSizeInBits(type); }

  void add_row(llvm::Type* element, u64 count, u32 offset) {
    for (u64 i = 0; i < count; ++i) add(element, offset + i * layout_.getTypeAllocSize(element));
  }

  // Other kinds of pointer stay null.
  void add_pointer(llvm::Type* type, u32 offset) {
    if (bits_in(type) == 64) profile_.pointee_of(add_input({.kind = Input::Kind::Pointer, .offset = offset}));
  }

  // An odd size is split, so that no piece reaches past its end.
  void add_integer(unsigned bits, u32 offset) {
    while (bits != 0) {
      const unsigned piece = bits < 8 ? bits : std::min(std::bit_floor(bits), 64U);
      add_input({.type = unsigned_type(piece), .offset = offset, .bits = piece});
      bits -= piece;
      offset += piece / 8;
    }
  }

  InputId add_input(Input input) {
    input.name = parameter_.name;
    parameter_.inputs.push_back(profile_.add(std::move(input)));
    return parameter_.inputs.back();
  }

  const llvm::DataLayout& layout_;
  Profile& profile_;
  Parameter& parameter_;
};

// Fit for a case file, and unlike the others.
std::string name_of(const llvm::Argument& argument, const Profile& profile) {
  llvm::StringRef stated = argument.getName();
  stated.consume_back(".coerce");
  std::string name = stated.str();
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (name.empty() || name == "null") name = fmt::format("arg{}", argument.getArgNo());
  while (std::ranges::count(profile.parameters, name, &Parameter::name) != 0) name += '_';
  return name;
}

Argument::Kind kind_of(const llvm::Type& type, bool is_by_reference) {
  if (is_by_reference || type.isAggregateType()) return Argument::Kind::Struct;
  if (!type.isPointerTy()) return type.isPtrOrPtrVectorTy() ? Argument::Kind::Struct : Argument::Kind::Scalar;
  switch (type.getPointerAddressSpace()) {
    case llvm::AMDGPUAS::LOCAL_ADDRESS: return Argument::Kind::Local;
    case llvm::AMDGPUAS::FLAT_ADDRESS:
    case llvm::AMDGPUAS::GLOBAL_ADDRESS:
    case llvm::AMDGPUAS::CONSTANT_ADDRESS: return Argument::Kind::Pointer;
    default: return Argument::Kind::Struct;
  }
}

void add_descriptor(const std::string& name, u32 offset, Parameter& parameter, Profile& profile) {
  parameter.kind = Argument::Kind::Struct;
  parameter.inputs.push_back(
      profile.add({.kind = Input::Kind::Pointer, .name = name, .offset = offset, .is_descriptor = true}));
  profile.pointee_of(parameter.inputs.back());
}

void read_block_limits(const llvm::Function& kernel, Profile& profile) {
  const auto [least, most] =
      kernel.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString().split(',');
  least.trim().getAsInteger(10, profile.least_block_volume);
  most.trim().getAsInteger(10, profile.most_block_volume);
  profile.most_block_volume = std::clamp<u32>(profile.most_block_volume, 1, kMaxBlockVolume);
  profile.least_block_volume = std::clamp<u32>(profile.least_block_volume, 1, profile.most_block_volume);
  // Asking for it by name would add the name to a table that other threads read.
  llvm::SmallVector<llvm::StringRef> kinds;
  kernel.getContext().getMDKindNames(kinds);
  const llvm::MDNode* required =
      kernel.getMetadata(llvm::find(kinds, "reqd_work_group_size") - kinds.begin());
  if (required == nullptr || required->getNumOperands() != 3) return;
  Dim3& block = profile.required_block.emplace();
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* size = llvm::mdconst::dyn_extract<llvm::ConstantInt>(required->getOperand(axis));
    block[axis] = size != nullptr ? std::max<u64>(size->getLimitedValue(kMaxBlockVolume), 1) : 1;
  }
}

}  // namespace

ScalarType scalar_type_of(const llvm::Type& type) {
  const llvm::Type& scalar = *type.getScalarType();
  if (scalar.isHalfTy()) return ScalarType::F16;
  if (scalar.isBFloatTy()) return ScalarType::BF16;
  if (scalar.isFloatTy()) return ScalarType::F32;
  if (scalar.isDoubleTy()) return ScalarType::F64;
  return scalar.isIntegerTy()   ? unsigned_type(scalar.getIntegerBitWidth())
         : scalar.isPointerTy() ? ScalarType::U64
                                : ScalarType::U32;
}

void read_parameters(const Shader& shader, Profile& profile) {
  Parameter table{.name = std::string(kDescriptorsArgument)};
  for (const ShaderBinding& binding : shader.bindings) {
    for (u32 i = 0; i < binding.count; ++i, table.size += kDescriptorBytes)
      add_descriptor(binding.name.empty() ? fmt::format("arg{}", table.inputs.size()) : binding.name,
                     table.size, table, profile);
  }
  Parameter push{
      .name = std::string(kPushArgument), .kind = Argument::Kind::Struct, .size = kernel_push_bytes(shader)};
  for (const auto& [name, type, offset] : shader.push_constants) {
    push.inputs.push_back(profile.add(
        {.name = name, .type = type, .offset = static_cast<u32>(offset), .bits = 8 * size_of(type)}));
  }
  if (shader.reads_grid_size) push.grid_offset = shader.push_bytes;
  for (const Parameter& parameter : {table, push}) {
    if (parameter.size != 0) profile.parameters.push_back(parameter);
  }
  profile.required_block = shader.local_size;
}

void read_parameters(const llvm::Function& kernel, const llvm::Function& named, Profile& profile) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByRefAttr() ? argument.getParamByRefType() : argument.getType();
    if (!type->isSized() || type->isScalableTy() || layout.getTypeAllocSize(type) > kMaxArgumentBytes)
      throw Unsupported("argument {} has a type that no launch can give", argument.getArgNo() + 1);
    const bool has_twin = named.arg_size() == kernel.arg_size();
    Parameter parameter{.name = name_of(has_twin ? *named.getArg(argument.getArgNo()) : argument, profile),
                        .kind = kind_of(*type, argument.hasByRefAttr()),
                        .size = static_cast<u32>(layout.getTypeAllocSize(type))};
    const bool is_resource = type->isPointerTy()
                                 ? type->getPointerAddressSpace() == llvm::AMDGPUAS::BUFFER_RESOURCE
                                 : parameter.size == kDescriptorBytes && is_used_as_resource(argument);
    if (is_resource && !argument.hasByRefAttr()) {
      add_descriptor(parameter.name, 0, parameter, profile);
    } else if (parameter.kind != Argument::Kind::Local) {
      Flattener(layout, profile, parameter).add(type, 0);
    }
    profile.parameters.push_back(std::move(parameter));
  }
  read_block_limits(kernel, profile);
}

}  // namespace lanediff
