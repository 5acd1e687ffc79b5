#include <algorithm>

#include "code_object/testing.h"

namespace lanediff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr size_t kAbiVersionAt = 8;
constexpr size_t kTypeAt = 16;
constexpr size_t kFlagsAt = 48;

Symbol named(const std::vector<Symbol>& symbols, std::string_view name) {
  return symbols.at(std::ranges::find(symbols, name, &Symbol::source_name) - symbols.begin());
}

TEST(CodeObject, ReadsAKernelAndItsMetadata) {
  const auto code = parse(build_sample());
  const Kernel& kernel = *find_kernel({code}, std::nullopt).kernel;
  EXPECT_EQ(kernel.symbol, "sample");
  EXPECT_EQ(kernel.entry, named(code->functions(), "sample").address);
  EXPECT_EQ(kernel.required_workgroup_size, (std::array<u32, 3>{64, 2, 1}));
  EXPECT_EQ(kernel.max_workgroup_size, 128U);
  EXPECT_EQ(kernel.kernarg_bytes, kernel.descriptor.kernarg_bytes);
  EXPECT_FALSE(kernel.has_dynamic_stack);
  EXPECT_THAT(kernel.parameters->at(0), testing::FieldsAre("out", "global_buffer", 0, 8, 0));
  EXPECT_THAT(kernel.parameters->at(1), testing::FieldsAre("n", "by_value", 8, 2, 0));
  EXPECT_THAT(kernel.parameters->at(2), testing::FieldsAre("tile", "dynamic_shared_pointer", 12, 4, 8));
}

TEST(CodeObject, ReadsTheVersionAndTheTarget) {
  const std::pair<int, const char*> builds[] = {{4, "gfx906:sramecc-:xnack+"},
                                                {5, "gfx90a:xnack-"},
                                                {6, "gfx942:sramecc+"},
                                                {6, "gfx950"},
                                                {5, "gfx1030"}};
  for (const auto& [version, target] : builds) {
    const auto code = parse(build_sample(target, {fmt::format("-mcode-object-version={}", version)}));
    EXPECT_EQ(code->version(), version);
    EXPECT_EQ(code->target().id(), target);
  }
}

TEST(CodeObject, ReadsV3AsOldReleasesWriteIt) {
  std::string elf = build_sample();
  for (const char abi_version : {0, 1}) {
    elf[kAbiVersionAt] = abi_version;
    store<u32>(&elf[kFlagsAt], 0x12c);
    EXPECT_EQ(parse(elf)->version(), 3);
    EXPECT_EQ(parse(elf)->target().id(), "gfx900:xnack+");
    store<u32>(&elf[kFlagsAt], 0x22f);
    EXPECT_EQ(parse(elf)->target().id(), "gfx906:sramecc+:xnack-");
  }
}

TEST(CodeObject, SaysWhatItCannotRead) {
  const auto with = [elf = assemble({}, "s_endpgm")](size_t at, char byte) {
    return std::string(elf).replace(at, 1, 1, byte);
  };
  EXPECT_THAT(error_of<Unsupported>([&] { parse(with(kAbiVersionAt, 0)); }),
              HasSubstr("k.hsaco: is a code object v2"));
  EXPECT_THAT(error_of<Unsupported>([&] { parse(with(kFlagsAt, 0x1f)); }), HasSubstr("EF_AMDGPU_MACH 0x1f"));
  EXPECT_THAT(error_of([&] { parse(with(kTypeAt, 1)); }), HasSubstr("link it with ld.lld -shared"));
  EXPECT_THAT(error_of([&] { parse(""); }), HasSubstr("k.hsaco: is not a code object"));
}

TEST(CodeObject, RelocatesItsVariables) {
  constexpr u64 kBase = u64{5} << 32;
  const auto code = parse(build_sample());
  const Bytes image = code->image(kBase);
  const Symbol counter = named(code->variables(), "counter");
  EXPECT_EQ(load<u32>(&image[counter.address]), 7U);
  EXPECT_EQ(load<u64>(&image[named(code->variables(), "where").address]), kBase + counter.address);
  EXPECT_EQ(named(code->variables(), "hidden").size, 12U);
  EXPECT_EQ(image.size(), code->segments().back().address + code->segments().back().size);
  EXPECT_TRUE(code->segments().back().writable);
}

TEST(CodeObject, AnUndefinedSymbolMattersOnlyWhenLoading) {
  const auto code = parse(assemble({"k"}, ".data\n.quad elsewhere\n"));
  EXPECT_THAT(error_of<Unsupported>([&] { code->image(0); }),
              HasSubstr("k.hsaco: uses the symbol elsewhere"));
}

TEST(CodeObject, ReadsBareAssembly) {
  const auto code = parse(
      assemble({"first", "second"}, ".data\n.globl table\ntable: .quad table + 4\n_ZN2ns1xE: .long 0\n"));
  const Kernel& kernel = code->kernels().at(0);
  EXPECT_FALSE(kernel.parameters);
  EXPECT_EQ(kernel.kernarg_bytes, 24U);
  EXPECT_EQ(kernel.descriptor.lds_bytes, 128U);
  EXPECT_TRUE(kernel.has_dynamic_stack);
  EXPECT_THAT(code->functions(),
              ElementsAre(testing::FieldsAre("first", kernel.entry, 256, "first", testing::_),
                          testing::FieldsAre("second", kernel.entry + 256, 8, "second", testing::_)));
  const Symbol table = named(code->variables(), "table");
  EXPECT_EQ(table.size, 8U);
  EXPECT_EQ(load<u64>(&code->image(0x10000)[table.address]), 0x10000 + table.address + 4);
  EXPECT_EQ(named(code->variables(), "ns::x").name, "_ZN2ns1xE");
}

TEST(CodeObject, AStrippedFileStillCoversItsLocalFunctions) {
  const auto whole = parse(build_sample());
  const auto stripped = parse(build_sample("gfx900", {}, {"--strip-all"}));
  EXPECT_EQ(stripped->kernels().at(0).entry, whole->kernels().at(0).entry);
  const Symbol helper = named(whole->functions(), "helper");
  EXPECT_TRUE(std::ranges::any_of(stripped->functions(), [&](const Symbol& function) {
    return function.address <= helper.address &&
           helper.address + helper.size <= function.address + function.size;
  }));
}

TEST(CodeObject, FindsSourceLines) {
  for (const char* flag : {"-gdwarf-4", "-gdwarf-5"}) {
    const auto code = parse(build_sample("gfx900", {flag}));
    EXPECT_THAT(code->source_line(named(code->functions(), "helper").address),
                ::testing::Optional(::testing::EndsWith("sample.cl:5")))
        << flag;
    EXPECT_EQ(code->source_line(0), std::nullopt);
    EXPECT_EQ(code->source_line(kMaxImageBytes), std::nullopt);
  }
  const auto plain = parse(build_sample());
  EXPECT_EQ(plain->source_line(plain->kernels().at(0).entry), std::nullopt);
}

TEST(FindKernel, TakesAnyNameThatIsUnambiguous) {
  const auto object = parse(assemble({"_ZN2ns4scanIfLi4EEEvPT_", "_Z3addPi", "_Z3addPf"}));
  const auto find = [&](const std::optional<std::string>& name) {
    return find_kernel({object, object}, name).kernel->symbol;
  };
  for (const char* name :
       {"_ZN2ns4scanIfLi4EEEvPT_", "ns::scan<float, 4>", "scan<float,4>", "ns::scan", "scan"}) {
    EXPECT_EQ(find(name), "_ZN2ns4scanIfLi4EEEvPT_") << name;
  }
  EXPECT_THAT(error_of([&] { find("add"); }), HasSubstr("choose one of _Z3addPi, _Z3addPf"));
  EXPECT_THAT(error_of([&] { find("can"); }),
              HasSubstr("no kernel is named `can`; the code has ns::scan<float, 4>"));
  EXPECT_THAT(error_of([&] { find(std::nullopt); }), HasSubstr("set `kernel` to one of"));
}

}  // namespace
}  // namespace lanediff
