#include "infer/visible_effects.h"

#include <fmt/ranges.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include "infer/calling_kernels.h"
#include "ir/text/attributes.h"
#include "ir/text/definitions.h"
#include "reference/reached_functions.h"
#include "reference/reference.h"
#include "toolchain/cache.h"

namespace lanediff {
namespace {

constexpr std::string_view kPlace = "lanediff.place";
// Of LDS whose size the IR does not say.
constexpr u64 kShownBytes = 2048;
constexpr std::string_view kBarrier = R"(  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
)";
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kDeclarations{{
    {"@llvm.amdgcn.s.barrier", "void {}()"},
    {"@llvm.amdgcn.workitem.id.x", "i32 {}()"},
    {"@llvm.memcpy.p3.p1.i32", "void {}(ptr addrspace(3), ptr addrspace(1), i32, i1)"},
    {"@llvm.memcpy.p1.p3.i32", "void {}(ptr addrspace(1), ptr addrspace(3), i32, i1)"},
}};

// Tests write `store i32 %x, ptr addrspace(1) poison` to keep a value alive.
std::string with_places_defined(std::string_view ir) {
  std::string result;
  std::string variables = "\n";
  size_t copied = 0;
  bool is_access = false;
  const std::vector<ir::Token> tokens = ir::tokenize(ir);
  for (size_t i = 4; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i].text;
    is_access = (is_access && !tokens[i].starts_line) ||
                text::is_any(word, {"load", "store", "atomicrmw", "cmpxchg"});
    const size_t close = tokens[i - 1].text == "*" ? i - 2 : i - 1;
    if (!is_access || !text::is_any(word, {"undef", "poison", "null"}) || close < 3 ||
        tokens[close - 3].text != "addrspace")
      continue;
    const std::string_view space = tokens[close - 1].text;
    if (!text::is_any(space, {"1", "3", "4"})) continue;
    const size_t at = word.data() - ir.data();
    const std::string name = fmt::format("@{}.{}", kPlace, at);
    result.append(ir.substr(copied, at - copied)).append(name);
    copied = at + word.size();
    variables +=
        fmt::format("{} = addrspace({}) {} global [64 x i32] {}, align 128\n", name, space,
                    space == "4" ? "externally_initialized" : "", space == "3" ? "undef" : "zeroinitializer");
  }
  return result.append(ir.substr(copied)).append(variables);
}

void add_variables(const llvm::Value& value, llvm::SetVector<const llvm::GlobalVariable*>& variables) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) variables.insert(variable);
  if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(&value)) {
    for (const llvm::Value* operand : expression->operand_values()) add_variables(*operand, variables);
  }
}

llvm::SetVector<const llvm::GlobalVariable*> variables_of(const llvm::Function& kernel) {
  const std::set<const llvm::Function*> reached = reached_functions(kernel);
  llvm::SetVector<const llvm::GlobalVariable*> variables;
  for (const llvm::Function& function : *kernel.getParent()) {
    if (!reached.contains(&function)) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::Value* operand : instruction.operand_values()) add_variables(*operand, variables);
    }
  }
  return variables;
}

struct LdsObject {
  std::string pointer;
  u64 bytes;
  u64 alignment;
};

std::vector<LdsObject> lds_objects(const llvm::Function& kernel) {
  std::vector<LdsObject> objects;
  for (const llvm::Argument& argument : kernel.args()) {
    const llvm::Type* type = argument.getType();
    if (type->isPointerTy() && type->getPointerAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS)
      objects.push_back({fmt::format("%arg{}", argument.getArgNo()), kShownBytes, 4});
  }
  for (const llvm::GlobalVariable* variable : variables_of(kernel)) {
    if (variable->getAddressSpace() != llvm::AMDGPUAS::LOCAL_ADDRESS || !variable->hasName()) continue;
    const llvm::DataLayout& layout = kernel.getDataLayout();
    const u64 bytes = layout.getTypeAllocSize(variable->getValueType());
    objects.push_back(
        {ir::global_name(variable->getName()), bytes != 0 ? bytes : kShownBytes,
         variable->getAlign().value_or(layout.getABITypeAlign(variable->getValueType())).value()});
  }
  return objects;
}

// The first work-item copies, since the kernel may be meant for any number.
std::string caller_of(const ir::DefinitionText& kernel, std::span<const LdsObject> objects,
                      std::string_view sizes) {
  text::Words parameters;
  for (const auto& [type, attributes] : kernel.parameters)
    parameters.push_back(fmt::format("{} {} %arg{}", type, attributes, parameters.size()));
  const std::string arguments = text::joined(parameters, ", ");
  std::string fill;
  std::string show;
  for (size_t i = 0; const auto& [pointer, bytes, alignment] : objects) {
    const std::string buffer = fmt::format("ptr addrspace(1) align 4 %lds{}", i++);
    const std::string object = fmt::format("ptr addrspace(3) align {} {}", alignment, pointer);
    parameters.push_back(buffer);
    fill +=
        fmt::format("  call void @llvm.memcpy.p3.p1.i32({}, {}, i32 {}, i1 false)\n", object, buffer, bytes);
    show +=
        fmt::format("  call void @llvm.memcpy.p1.p3.i32({}, {}, i32 {}, i1 false)\n", buffer, object, bytes);
  }
  return fmt::format(R"(
define amdgpu_kernel void {0}({1}) {8} {2} {{
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is.first = icmp eq i32 %lane, 0
  br i1 %is.first, label %fill, label %run
fill:
{3}  br label %run
run:
{4}  call void {5}({6}) convergent alwaysinline
{4}  br i1 %is.first, label %show, label %end
show:
{7}  br label %end
end:
  ret void
}}
)",
                     name_with_suffix(kernel.name, kCallerSuffix), fmt::join(parameters, ", "),
                     ir::kNoHostcall, fill, kBarrier, kernel.name, arguments, show, sizes);
}

}  // namespace

VisibleEffects make_effects_visible(const std::string& ir, const std::set<std::string>& kernels) {
  std::string text = with_places_defined(ir);
  const std::shared_ptr<const ReferenceModule> module = ReferenceModule::load(store_in_cache(text, ".ll"));
  VisibleEffects visible;
  std::string added;
  for (const ir::DefinitionText& definition : ir::read_definitions(text)) {
    const std::string symbol = symbol_of(definition.name);
    const llvm::Function* kernel = module->ir().getFunction(symbol);
    if (!kernels.contains(symbol) || kernel == nullptr) continue;
    const auto is_new = [](const llvm::GlobalVariable* variable) {
      return variable->getName().starts_with(kPlace);
    };
    if (const std::vector<LdsObject> objects = lds_objects(*kernel); !objects.empty()) {
      const auto& [convention, offset] = definition.convention;
      text.replace(offset, convention.size(), convention.size(), ' ');
      const llvm::Attribute sizes = kernel->getFnAttribute("amdgpu-flat-work-group-size");
      added += caller_of(definition, objects, sizes.isValid() ? sizes.getAsString() : "");
      visible.stand_ins[symbol] = symbol + std::string(kCallerSuffix);
    } else if (llvm::any_of(variables_of(*kernel), is_new)) {
      visible.stand_ins[symbol] = symbol;
    }
  }
  for (const auto& [name, declaration] : kDeclarations) {
    if (!added.empty() && !ir::has_token(text, name))
      added += fmt::format("declare {}\n", fmt::format(fmt::runtime(declaration), name));
  }
  visible.ir = text + added;
  return visible;
}

}  // namespace lanediff
