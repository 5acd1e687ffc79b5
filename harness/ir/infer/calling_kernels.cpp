#include "infer/calling_kernels.h"

#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>
#include <map>

#include "ir/text/attributes.h"
#include "ir/text/definitions.h"
#include "ir/text/tokens.h"

namespace lanediff {
namespace {

using ir::DefinitionText;

constexpr std::string_view kLaneId = "@llvm.amdgcn.workitem.id.x";
// What each lane's pointer into LDS or the stack leads to.
constexpr std::string_view kObject = "[32 x i32]";

// Nothing can call a shader, and compute code objects cannot hold one.
bool is_shader(const DefinitionText& function) { return function.convention.text.starts_with("amdgpu_"); }

// Newer releases pass an `inreg` argument in other registers than the function reads it from, which is no
// fault of that function's.
bool is_inlined(const DefinitionText& function) {
  return std::ranges::any_of(function.parameters, [](const auto& parameter) {
    return text::contains(parameter.attributes, "inreg");
  });
}

void blank(std::string& ir, const DefinitionText::Word& word) {
  ir.replace(word.offset, word.text.size(), word.text.size(), ' ');
}

bool points_into(std::string_view type, int space) {
  const std::string marker = fmt::format("addrspace({})", space);
  return type.ends_with(marker) || type.ends_with(marker + "*");
}

// Writes one kernel, with only such syntax as the file itself uses.
class CallerWriter {
 public:
  CallerWriter(const DefinitionText& function, bool has_opaque_pointers)
      : function_(function), has_opaque_pointers_(has_opaque_pointers) {}

  std::string text(std::string_view attributes) && {
    const DefinitionText::Parameter& result = function_.result;
    const bool returns = result.type != "void";
    const std::string place = returns ? lane_slot("result", result.type) : "";
    text::Words types;
    text::Words arguments;
    for (const DefinitionText::Parameter& parameter : function_.parameters) {
      const std::string value = argument(fmt::format("arg{}", types.size()), parameter);
      types.push_back(parameter.type);
      arguments.push_back(fmt::format("{} {} {}", parameter.type, parameter.attributes, value));
    }
    if (function_.is_variadic) types.emplace_back("...");
    body_ += fmt::format("  {}call {} {}{} ({}) {}({}) convergent {}\n", returns ? "%returned = " : "",
                         is_shader(function_) ? "" : function_.convention.text, result.attributes,
                         result.type, fmt::join(types, ", "), function_.name, fmt::join(arguments, ", "),
                         is_inlined(function_) ? "alwaysinline" : "noinline");
    if (returns) body_ += fmt::format("  store {} %returned, {}\n", result.type, place);
    return fmt::format(
        "\n{}define amdgpu_kernel void {}({}) \"amdgpu-flat-work-group-size\"=\"1,64\" {} {{\n"
        "  %lane = call i32 {}()\n{}{}  ret void\n}}\n",
        globals_, own_name(kCallerSuffix), fmt::join(parameters_, ", "), attributes, kLaneId, body_,
        copies_back_);
  }

 private:
  std::string own_name(std::string_view suffix) const { return name_with_suffix(function_.name, suffix); }

  std::string pointer(std::string_view type, int space) const {
    return has_opaque_pointers_ ? fmt::format("ptr addrspace({})", space)
                                : fmt::format("{} addrspace({})*", type, space);
  }

  // Adds a buffer with an element for each lane, and gives the lane's as an operand.
  std::string lane_slot(const std::string& name, std::string_view type) {
    parameters_.push_back(fmt::format("{} %{}", pointer(type, 1), name));
    body_ +=
        fmt::format("  %{0}.slot = getelementptr {1}, {2} %{0}, i32 %lane\n", name, type, pointer(type, 1));
    return fmt::format("{} %{}.slot", pointer(type, 1), name);
  }

  std::string argument(const std::string& name, const DefinitionText::Parameter& parameter) {
    if (points_into(parameter.type, 3)) return object(name, parameter, 3);
    if (points_into(parameter.type, 5)) return object(name, parameter, 5);
    if (points_into(parameter.type, 7)) {
      parameters_.push_back(fmt::format("ptr addrspace(8) %{}", name));
      body_ +=
          fmt::format("  %{0}.value = addrspacecast ptr addrspace(8) %{0} to {1}\n", name, parameter.type);
      return fmt::format("%{}.value", name);
    }
    if (text::contains(parameter.attributes, "inreg") || points_into(parameter.type, 8)) {
      parameters_.push_back(fmt::format("{} %{}", parameter.type, name));
      return "%" + name;
    }
    const std::string slot = lane_slot(name, parameter.type);
    body_ += fmt::format("  %{}.value = load {}, {}\n", name, parameter.type, slot);
    return fmt::format("%{}.value", name);
  }

  // It is filled from a buffer before the call, and copied back after it.
  std::string object(const std::string& name, const DefinitionText::Parameter& parameter, int space) {
    const std::string type = parameter.stated_pointee().value_or(std::string(kObject));
    const std::string slot = lane_slot(name, type);
    const std::string own = fmt::format("{} %{}.object", pointer(type, space), name);
    if (space == 5) {
      body_ += fmt::format("  %{}.object = alloca {}, align 16, addrspace(5)\n", name, type);
    } else {
      const std::string all = fmt::format("[64 x {}]", type);
      globals_ +=
          fmt::format("{} = internal addrspace(3) global {} undef, align 16\n", own_name("." + name), all);
      body_ += fmt::format("  %{}.object = getelementptr {}, {} {}, i32 0, i32 %lane\n", name, all,
                           pointer(all, 3), own_name("." + name));
    }
    body_ +=
        fmt::format("  %{0}.before = load {1}, {2}\n  store {1} %{0}.before, {3}\n", name, type, slot, own);
    body_ += fmt::format("  %{}.value = bitcast {} to {}\n", name, own, parameter.type);
    copies_back_ +=
        fmt::format("  %{0}.after = load {1}, {3}\n  store {1} %{0}.after, {2}\n", name, type, slot, own);
    return fmt::format("%{}.value", name);
  }

  const DefinitionText& function_;
  bool has_opaque_pointers_;
  text::Words parameters_;
  std::string globals_;
  std::string body_;
  std::string copies_back_;
};

}  // namespace

std::string symbol_of(std::string_view name) {
  std::string symbol;
  for (name = text::trimmed(name.substr(1), "\""); !name.empty(); name.remove_prefix(1)) {
    const bool is_escaped =
        name.size() > 2 && name[0] == '\\' && llvm::isHexDigit(name[1]) && llvm::isHexDigit(name[2]);
    symbol += is_escaped ? static_cast<char>(llvm::hexFromNibbles(name[1], name[2])) : name[0];
    if (is_escaped) name.remove_prefix(2);
  }
  return symbol;
}

std::string name_with_suffix(std::string name, std::string_view suffix) {
  if (name.ends_with('"')) return name.insert(name.size() - 1, suffix);
  return fmt::format("@\"{}{}\"", name.substr(1), suffix);
}

CallingKernels add_calling_kernels(std::string ir) {
  const std::vector<DefinitionText> functions = ir::read_definitions(ir);
  const std::string_view triple = ir::stated_triple(ir);
  CallingKernels made;
  for (const DefinitionText& function : functions) {
    if (function.is_kernel()) made.own.insert(symbol_of(function.name));
  }
  if (!triple.empty() && !triple.starts_with("amdg")) return {std::move(ir), made.own};
  std::map<std::string, unsigned, std::less<>> mentions;
  for (const ir::Token& token : ir::tokenize(ir)) {
    if (token.text.starts_with('@')) ++mentions[std::string(token.text)];
  }

  const bool has_opaque_pointers = ir::uses_opaque_pointers(ir);
  const bool may_call_host = mentions.contains("@llvm.amdgcn.implicitarg.ptr");
  // Added at the end, so that the lines keep their numbers.
  std::string added = "\n";
  if (!mentions.contains(kLaneId)) added += fmt::format("declare i32 {}()\n", kLaneId);
  for (const DefinitionText& function : functions) {
    const bool is_helper =
        !is_shader(function) && (mentions[function.name] > 1 || !function.linkage.text.empty());
    if (function.is_kernel() || (is_helper && !made.own.empty())) continue;
    const std::string symbol = symbol_of(function.name) + std::string(kCallerSuffix);
    // It is a copy that has been saved.
    if (made.own.contains(symbol)) continue;
    made.added.insert(symbol);
    if (is_shader(function)) {
      made.of_shaders.insert(symbol);
      blank(ir, function.convention);
    }
    // Release 19 crashes once its inliner has dropped a function.
    if (is_inlined(function)) blank(ir, function.linkage);
    added += CallerWriter(function, has_opaque_pointers).text(may_call_host ? "" : ir::kNoHostcall);
  }
  made.ir = made.added.empty() ? std::move(ir) : text::replaced(ir, "call amdgpu_gfx ", "call ") + added;
  return made;
}

}  // namespace lanediff
