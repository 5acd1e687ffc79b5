#include "infer/profile.h"

#include <cmath>

#include <fmt/ranges.h>
#include "support/error.h"

namespace lanediff {
namespace {

// An integer may be meant with a sign or without.
bool can_hold(const Input& input, const ValueHint& hint) {
  if (input.kind != Input::Kind::Scalar || is_float(input.type) || input.hidden_float) return true;
  const double value = hint.fitted(0, true);
  const double span = std::ldexp(1, static_cast<int>(8 * size_of(input.type)));
  return value <= hint.most.value_or(value) && value < span && value >= -span / 2;
}

}  // namespace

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

std::string Profile::hint_name(InputId id) const {
  for (const Parameter& parameter : parameters) {
    for (const InputId own : parameter.inputs) {
      const Input& input = inputs[own];
      if (input.kind == Input::Kind::Scalar ? own != id : input.pointee != id) continue;
      const auto is_namesake = [&](InputId other) { return inputs[other].name == input.name; };
      const u32 first = inputs[*std::ranges::find_if(parameter.inputs, is_namesake)].offset;
      return std::ranges::count_if(parameter.inputs, is_namesake) == 1
                 ? input.name
                 : fmt::format("{}+{}", input.name, input.offset - first);
    }
  }
  return {};
}

std::vector<std::string> Profile::take_hints(const Hints& hints) {
  if (const std::optional<Dim3>& block = hints.block) {
    if (required_block.value_or(*block) != *block || volume(*block) < least_block_volume ||
        volume(*block) > most_block_volume)
      throw InputError("a hint asks for block = {}, which the kernel does not allow", *block);
    required_block = block;
  }
  required_grid = hints.grid;
  required_lds = hints.lds;
  std::vector<std::string> unknown;
  for (const auto& [name, hint] : hints.arguments) {
    bool is_known = false;
    for (InputId id = 0; id < inputs.size(); ++id) {
      const std::string own = hint_name(id);
      if (own != name && !own.starts_with(name + '+')) continue;
      if (own == name && !can_hold(inputs[id], hint))
        throw InputError("no value of `{}` fits its hint", name);
      inputs[id].hint = hint;
      is_known = true;
    }
    if (!is_known) unknown.push_back(name);
  }
  return unknown;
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
