// Division and square roots as llc expands them must give the IEEE result, and the integer one.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "emulator/instruction_tests/compiled_kernels.h"
#include "emulator/instruction_tests/operands.h"

namespace lanediff::oracle {
namespace {

constexpr unsigned kOperands = 64 * CompiledKernels::kWorkItems;

struct Operation {
  // An IR instruction, or sqrt.
  std::string name;
  std::string kind;
  bool flushes = false;

  std::string kernel() const { return name + '_' + kind + (flushes ? "_flushing" : ""); }
};

const Operation kOperations[]{
    {"fdiv", "f16"}, {"fdiv", "f32"}, {"fdiv", "f32", true}, {"fdiv", "f64"}, {"sqrt", "f16"},
    {"sqrt", "f32"}, {"sqrt", "f64"}, {"udiv", "u32"},       {"urem", "u32"}, {"sdiv", "i32"},
    {"srem", "i32"}, {"udiv", "u64"}, {"urem", "u64"},       {"sdiv", "i64"}, {"srem", "i64"},
};

// With typed pointers, which both releases read.
std::string ir_of(const Operation& operation) {
  const Kind kind = Kind::named(operation.kind);
  const std::string type = !kind.is_float()   ? fmt::format("i{}", kind.width)
                           : kind.width == 16 ? "half"
                           : kind.width == 32 ? "float"
                                              : "double";
  const bool is_root = operation.name == "sqrt";
  std::string ir = is_root ? fmt::format("declare {0} @llvm.sqrt.{1}({0})\n", type, operation.kind) : "";
  ir += fmt::format(
      "define amdgpu_kernel void @{0}({1}* %out, {1}* %a, {1}* %b) {2} {{\n"
      "%id = call i32 @llvm.amdgcn.workitem.id.x()\n%at = mul i32 %id, {3}\n",
      operation.kernel(), type + " addrspace(1)",
      operation.flushes ? R"("denormal-fp-math-f32"="preserve-sign")" : "", 64 / kind.width);
  for (const char* buffer : {"out", "a", "b"}) {
    ir += fmt::format(
        "%{0}.at = getelementptr {1}, {1} addrspace(1)* %{0}, i32 %at\n%{0}.value = load {1}, {1} "
        "addrspace(1)* %{0}.at\n",
        buffer, type);
  }
  ir += is_root ? fmt::format("%result = call {0} @llvm.sqrt.{1}({0} %a.value)\n", type, operation.kind)
                : fmt::format("%result = {} {} %a.value, %b.value\n", operation.name, type);
  return ir + fmt::format("store {0} %result, {0} addrspace(1)* %out.at\nret void\n}}\n", type);
}

// Many quotients lie at either end of the range, where the expansion scales, and some of those close to a
// tie.
std::pair<u64, u64> float_operands(const Kind& kind, Random& random) {
  const FloatFormat& f = kind.format;
  const u64 b = pointed_value(kind, random);
  switch (random.below(6)) {
    case 0: return {random() & low_bits(kind.width), random() & low_bits(kind.width)};
    case 1: return {f.multiply(b, f.infinity() - 1 - random.below(1000)), b};
    case 2: return {f.multiply(b, random() & low_bits(1 + random.below(f.mantissa_bits + 2))), b};
    case 3: {
      const u64 large = f.from(
          std::ldexp(1 + random.below(1 << 30) * 0x1p-30, static_cast<int>(random.below(f.bias() + 1))));
      return {f.multiply(f.scale(large, -1), (random() & low_bits(random.below(f.mantissa_bits))) | 1),
              large};
    }
    default: return {pointed_value(kind, random), b};
  }
}

std::pair<u64, u64> integer_operands(const Kind& kind, Random& random) {
  const u64 b = random.one_in(2) ? pointed_value(kind, random) : random() >> random.below(64);
  const u64 a =
      random.one_in(3) ? b * (random() >> random.below(64)) - random.below(2) : pointed_value(kind, random);
  const bool is_undefined =
      kind.wrapped(b) == 0 || (kind.wrapped(b) == -1 && kind.wrapped(a) == kind.wrapped(-a));
  return {a & low_bits(kind.width), is_undefined ? 3 : b & low_bits(kind.width)};
}

u64 result_of(const Operation& operation, const Kind& kind, u64 a, u64 b) {
  const FloatFormat& f = kind.format;
  if (operation.name == "sqrt") return f.from(std::sqrt(f.value(a)));
  if (operation.name == "fdiv")
    return operation.flushes ? f.flushed(f.divide(f.flushed(a), f.flushed(b))) : f.divide(a, b);
  return (operation.name.ends_with("div") ? kind.wrapped(a) / kind.wrapped(b)
                                          : kind.wrapped(a) % kind.wrapped(b)) &
         low_bits(kind.width);
}

void expect_exact_results(const std::string& build, const Platform& platform) {
  const std::string target = platform.name();
  std::string ir = "declare i32 @llvm.amdgcn.workitem.id.x()\n";
  for (const Operation& operation : kOperations) ir += ir_of(operation);
  const CompiledKernels kernels(build, platform, "division.ll", ir);
  for (const Operation& operation : kOperations) {
    const Kind kind = Kind::named(operation.kind);
    Random random(build + target + operation.kernel());
    std::vector<u64> a(kOperands);
    std::vector<u64> b(kOperands);
    for (unsigned i = 0; i < kOperands; ++i) {
      std::tie(a[i], b[i]) = (kind.is_float() ? float_operands : integer_operands)(kind, random);
      // Release 15 emits a bare v_sqrt_f32, which takes no denormals.
      if (build == "llc-15" && operation.kernel() == "sqrt_f32") a[i] = kSingle.flushed(a[i]);
    }
    const std::vector<u64> results = kernels.run(operation.kernel(), a, b);
    for (unsigned i = 0; i < kOperands; ++i) {
      const u64 expected = result_of(operation, kind, a[i], b[i]);
      // Release 15 multiplies by an f32 reciprocal and stops there, which can miss a tie between two
      // denormals.
      const bool may_miss_tie =
          build == "llc-15" && operation.kernel() == "fdiv_f16" && kHalf.exponent(expected) == 0;
      if (may_miss_tie && (results[i] + 1 == expected || results[i] == expected + 1)) continue;
      if (results[i] == expected ||
          (kind.is_float() && kind.format.is_nan(results[i]) && kind.format.is_nan(expected)))
        continue;
      ADD_FAILURE() << fmt::format("{} {}: {} of {:#x} and {:#x} is {:#x}, not {:#x}", build, target,
                                   operation.kernel(), a[i], b[i], results[i], expected);
      break;
    }
  }
}

TEST(CompiledDivision, IsExactWithLlvm22) {
  for (const Platform& platform :
       Platforms{"gfx803", "gfx900", "gfx950", {"gfx1030", 64}, {"gfx1100", 32}, {"gfx1201", 32}})
    expect_exact_results("llc-22", platform);
}

TEST(CompiledDivision, IsExactWithLlvm15) {
  for (const Platform& platform : Platforms{"gfx90a", {"gfx1030", 32}, {"gfx1100", 64}})
    expect_exact_results("llc-15", platform);
}

}  // namespace
}  // namespace lanediff::oracle
