#include "generate/generate.h"

#include <fmt/ranges.h>
#include "case/case_folder.h"
#include "case/write_case.h"
#include "generate/hand_over.h"
#include "generate/statements.h"
#include "ir/text/attributes.h"

namespace lanediff {
namespace {

using namespace generate;

// One kernel in so many hands data between waves. It is odd, so that they get both wave sizes.
constexpr u64 kHandOverPeriod = 7;

// What other work-items write must not be noalias.
std::string parameters(bool shares_out) {
  return fmt::format(
      "i32 addrspace(1)* {}%out, i32 addrspace(1)* noalias %in, i32 addrspace(4)* %table, "
      "i32 addrspace(4)* %chain, i32 %a, i32 %b, i32 %c, i64 %d",
      shares_out ? "" : "noalias ");
}

Bytes bytes_of(u64 number, size_t size) {
  Bytes bytes(size);
  std::memcpy(bytes.data(), &number, size);
  return bytes;
}

Launch launch_of(Dice& dice, u32 block_size, u32 workgroups) {
  Launch launch{.grid = {workgroups, 1, 1}, .block = {block_size, 1, 1}};
  const auto add_buffer = [&](const char* name, u32 words) -> Buffer& {
    const u64 address = buffer_address(launch.buffers.size());
    launch.arguments.push_back({name, Argument::Kind::Pointer, bytes_of(address, sizeof address), {0}});
    return launch.buffers.emplace_back(Buffer{
        .name = name, .type = ScalarType::U32, .address = address, .initial = Bytes(words * sizeof(u32))});
  };
  add_buffer("out", block_size * kOutputWords);
  for (const auto& [name, words] : {std::pair{"in", kInputWords}, {"table", kTableWords}}) {
    Bytes& content = add_buffer(name, words).initial;
    for (size_t at = 0; at < content.size(); at += sizeof(u32))
      store<u32>(&content[at], dice.one_in(2) ? dice.number(32) : dice.below(u64{1} << 32));
  }
  Buffer& chain = add_buffer("chain", 2 * kChainLinks);
  for (u64 at = 0; at < chain.initial.size(); at += sizeof(u64)) {
    store<u64>(&chain.initial[at], chain.address + sizeof(u64) * dice.below(kChainLinks));
    chain.pointer_offsets.push_back(at);
  }
  for (const auto& [name, size] : {std::pair{"a", 4}, {"b", 4}, {"c", 4}, {"d", 8}})
    launch.arguments.push_back({name, Argument::Kind::Scalar, bytes_of(dice.number(8 * size), size)});
  return launch;
}

struct Shape {
  u32 block_size;
  u32 workgroups = 1;
  const char* attributes = "";
};

Shape write_computation(Writer& out) {
  Dice& dice = out.dice;
  const u32 block_size = dice.pick({64U, 64U, 64U, 37U, 100U, kLdsWords});
  // With few registers and many values, the allocator must split and spill.
  const bool has_pressure = dice.one_in(12);
  const unsigned variables = has_pressure ? 16 + dice.below(16) : 2 + dice.below(5);
  write_body(out, block_size, variables, 4 + dice.below(dice.one_in(4) ? 36 : 14));
  return {block_size, 1, has_pressure ? R"( "amdgpu-num-vgpr"="32" "amdgpu-num-sgpr"="48")" : ""};
}

Shape write_hand_over(Writer& out) {
  Shape shape{out.dice.pick({64U, 100U, 128U, 192U}), out.dice.pick({1U, 2U, 2U, 3U})};
  write_hand_over_body(out, shape.block_size, shape.workgroups);
  if (!out.dice.one_in(3)) return shape;
  if (out.platform.has(Feature::SupportsWGP))
    shape.attributes = out.platform.wave_size == 32 ? R"( "target-features"="+cumode,+wavefrontsize32")"
                                                    : R"( "target-features"="+cumode,+wavefrontsize64")";
  if (out.platform.has(Feature::TgSplitSupport)) shape.attributes = R"( "target-features"="+tgsplit")";
  return shape;
}

}  // namespace

GeneratedKernel generate_kernel(u64 seed, u64 index, const Platform& platform) {
  Dice dice(seed, index);
  Writer out(dice, platform);
  const bool hands_over = (index + 1) % kHandOverPeriod == 0;
  const Shape shape = hands_over ? write_hand_over(out) : write_computation(out);
  const std::string name = fmt::format("k{}_{}", seed, index);
  return {.name = name,
          .definition = fmt::format("define amdgpu_kernel void @{}({}){} {} {{\nentry:\n{}}}\n", name,
                                    parameters(hands_over), shape.attributes, ir::kNoHostcall, out.body),
          .declarations = std::move(out.declarations),
          .launch = launch_of(dice, shape.block_size, shape.workgroups),
          .flags = platform.flags()};
}

std::string module_of(std::span<const GeneratedKernel> kernels) {
  std::set<std::string> declarations;
  std::string definitions;
  for (const GeneratedKernel& kernel : kernels) {
    declarations.insert(kernel.declarations.begin(), kernel.declarations.end());
    definitions += '\n' + kernel.definition;
  }
  return fmt::format("{}\n{}", fmt::join(declarations, "\n"), definitions);
}

fs::path write_generated(const GeneratedKernel& kernel, std::span<const GeneratedKernel> module,
                         const std::optional<Target>& target, const fs::path& folder) {
  const auto write_into = [&](const fs::path& place) {
    Case subject{
        .source = place / "kernel.ll", .target = target, .flags = kernel.flags, .launch = kernel.launch};
    if (module.size() > 1) subject.kernel = kernel.name;
    write_file(subject.source, module_of(module));
    return write_case(subject, place);
  };
  const CaseFolder own(folder, CaseWriter::Generate);
  if (!own.is_free()) {
    const TemporaryFolder twin;
    write_into(twin.path());
    own.adopt_if_same_as(twin.path());
  }
  fs::path file;
  own.write([&] { file = write_into(folder); });
  return file;
}

}  // namespace lanediff
