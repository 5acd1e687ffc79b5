#include "infer/profile.h"

#include "support/error.h"

namespace lanediff {

InputId Profile::pointee_of(InputId pointer) {
  // The nodes of a list or a tree are alike from here on.
  constexpr unsigned kMaxDepth = 3;
  if (!inputs[pointer].pointee) {
    const Input owner = inputs[pointer];
    const InputId memory =
        owner.depth == kMaxDepth
            ? pointer
            : add({.kind = Input::Kind::Memory, .name = owner.name, .depth = owner.depth + 1});
    inputs[pointer].pointee = memory;
  }
  return *inputs[pointer].pointee;
}

Profile profile_from_metadata(const Kernel& kernel) {
  if (!kernel.parameters)
    throw Unsupported("there is no IR and no metadata to infer a launch from; write a case");
  Profile profile{.uses_lane_id = {true, false, false},
                  .most_block_volume = kernel.max_workgroup_size.value_or(kMaxBlockVolume),
                  .required_block = kernel.required_workgroup_size};
  // Metadata tells of dynamic LDS only among the hidden arguments, which Triton leaves out.
  profile.has_dynamic_lds =
      std::ranges::count(*kernel.parameters, "hidden_dynamic_lds_size", &KernelParameter::kind) != 0 ||
      (kernel.descriptor.lds_bytes == 0 &&
       std::ranges::none_of(*kernel.parameters, &KernelParameter::is_hidden));
  for (const KernelParameter& stated : *kernel.parameters) {
    if (stated.is_hidden()) continue;
    Parameter parameter{.name = stated.name, .size = stated.size};
    if (parameter.name.empty()) parameter.name = fmt::format("arg{}", profile.parameters.size());
    if (stated.kind == "dynamic_shared_pointer") {
      parameter.kind = Argument::Kind::Local;
    } else if (stated.kind == "global_buffer" && stated.size == sizeof(u64)) {
      parameter.kind = Argument::Kind::Pointer;
      parameter.inputs.push_back(profile.add({.kind = Input::Kind::Pointer, .name = parameter.name}));
      profile.pointee_of(parameter.inputs.back());
    } else {
      parameter.kind = Argument::Kind::Struct;
      const u32 step = stated.size % 8 == 0 ? 8 : stated.size % 4 == 0 ? 4 : 1;
      const ScalarType type = step == 8 ? ScalarType::U64 : step == 4 ? ScalarType::U32 : ScalarType::U8;
      for (u32 at = 0; at < stated.size; at += step)
        parameter.inputs.push_back(
            profile.add({.name = parameter.name, .type = type, .offset = at, .bits = 8 * step}));
    }
    profile.parameters.push_back(std::move(parameter));
  }
  return profile;
}

}  // namespace lanediff
