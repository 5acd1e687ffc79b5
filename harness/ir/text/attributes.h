#pragma once

#include "ir/text/tokens.h"

// What IR text says about its target.
namespace lanediff::ir {

// HIP refuses a kernel that asks for a hostcall buffer where the machine has no PCIe atomics.
constexpr std::string_view kNoHostcall = R"("amdgpu-no-hostcall-ptr")";

// The value of a string attribute, as in "target-cpu"="gfx900". Empty if the line has none.
std::string_view attribute_in(std::string_view line, std::string_view key);
// The line with another value for it, if it has one.
std::string with_attribute(std::string_view line, std::string_view key, std::string_view value);

// Empty if the IR states none.
std::string_view stated_triple(std::string_view ir);
// Such as gfx90a for amdgpu9.0a-amd-amdhsa, and gfx9-4-generic for amdgpu9.4. Empty if it names none.
std::string processor_in_triple(std::string_view triple);
// The value of a module flag that is a number.
std::optional<int> module_flag(std::string_view ir, std::string_view name);
// The IR with that value for the flag, or without the flag. Its lines keep their numbers.
std::string with_module_flag(std::string ir, std::string_view name, std::optional<int> value);
std::optional<int> stated_code_object_version(std::string_view ir);

}  // namespace lanediff::ir
