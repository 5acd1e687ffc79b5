#include "toolchain/older_rocm.h"

#include <map>

#include "subtarget/subtarget.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/replace_file.h"
#include "toolchain/cache.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

constexpr int kFirstSelfContainedHip = 7;

// Names that HIP 5 and 6 expect from the compiler and that newer clangs dropped.
constexpr std::string_view kPrelude = R"(#pragma once
#ifndef __AMDGCN_WAVEFRONT_SIZE
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif
#if __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#define __llvm_amdgcn_rcp_f16(x) ((_Float16)1 / (x))
#define __llvm_amdgcn_rcp_2f16(x) ((_Float16)1 / (__2f16)(x))
#endif
)";

// The same for functions of the device libraries, which clang 23 has replaced with builtins.
std::string library_declarations() {
  std::string header =
      "#if __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__ && __clang_major__ >= 23\nextern \"C\" {\n";
  // T stands for the type that the suffix names.
  const auto declare = [&](text::Choices suffixes, std::string_view result, std::string_view parameters,
                           text::Choices names) {
    static const std::map<std::string_view, std::string_view> types{
        {"f16", "_Float16"}, {"2f16", "__2f16"}, {"f32", "float"}, {"f64", "double"}};
    for (const std::string_view suffix : suffixes) {
      for (const std::string_view name : names) {
        header +=
            fmt::format("__device__ {} __ocml_{}_{}({});\n", text::replaced(result, "T", types.at(suffix)),
                        name, suffix, text::replaced(parameters, "T", types.at(suffix)));
      }
    }
  };
  const auto all = {std::string_view("f16"), {"2f16"}, {"f32"}, {"f64"}};
  declare(all, "T", "T",
          {"ceil", "floor", "rint", "trunc", "fabs", "sqrt", "exp", "exp2", "exp10", "log", "log2", "log10"});
  declare(all, "T", "T, T, T", {"fma"});
  declare({"2f16"}, "T", "T", {"sin", "cos", "rsqrt"});
  declare({"2f16"}, "__2i16", "T", {"isinf", "isnan"});
  declare({"f16", "f32", "f64"}, "int", "T", {"isinf", "isnan"});
  declare({"f16", "f32", "f64"}, "T", "T, T", {"fmin", "fmax"});
  declare({"f32", "f64"}, "int", "T", {"isfinite", "signbit"});
  declare({"f32", "f64"}, "T", "T", {"logb", "nearbyint", "round"});
  declare({"f32", "f64"}, "T", "T, T", {"copysign", "scalb"});
  declare({"f32", "f64"}, "T", "T, int", {"ldexp", "scalbn"});
  return header + "__device__ float __ockl_fdot2(__2f16, __2f16, float, bool);\n}\n#endif\n";
}

// A folder with a hip_runtime.h that hides from the real one what makes it refuse waves of 64: HIP 5 asks for
// some processors, and HIP 6 for the size in its first lines.
fs::path wave64_headers(int hip_release) {
  std::string header = "#include_next <hip/hip_runtime.h>\n";
  for (const int number : {1010, 1011, 1012, 1030, 1031}) {
    if (hip_release > 5) break;
    header = fmt::format(
        "#pragma push_macro(\"__gfx{0}__\")\n#undef __gfx{0}__\n{1}#pragma pop_macro(\"__gfx{0}__\")\n",
        number, header);
  }
  if (hip_release > 5)
    header = "#pragma push_macro(\"__GFX7__\")\n#define __GFX7__ 1\n" + header +
             "#pragma pop_macro(\"__GFX7__\")\n";
  const fs::path folder = cache_folder(fs::path("headers") / digest(header) / "hip");
  const FileLock lock(folder / "lock");
  if (!fs::exists(folder / "hip_runtime.h")) replace_file(folder / "hip_runtime.h", header);
  return folder.parent_path();
}

// gfx90a is 9010, and a generic processor has the number of its first member.
std::optional<int> isa_number(std::string_view processor) {
  const auto subtargets = emulated_subtargets();
  const auto member = std::ranges::find_if(subtargets, [&](const Subtarget& one) {
    return Target{std::string(processor)}.runs_on({std::string(one.name)});
  });
  const std::string digits((member != subtargets.end() ? member->name : processor).substr(3));
  if (digits.size() < 3 || digits.find_first_not_of("0123456789abcdef") != text::kNowhere) return {};
  const size_t minor = digits.size() - 2;
  return std::stoi(digits.substr(0, minor)) * 1000 + std::stoi(digits.substr(minor, 1), nullptr, 16) * 100 +
         std::stoi(digits.substr(minor + 1), nullptr, 16);
}

// The libraries learn of the target from bitcode files that each define one constant.
fs::path constant_library(const Job& job, std::string_view name, int value) {
  const std::string ir =
      fmt::format("@{} = linkonce_odr protected addrspace(4) constant i32 {}\n", name, value);
  const text::Words words = {job.compiler.program,
                             fmt::format("--target={}", kTriple),
                             "-nogpulib",
                             "-w",
                             "-c",
                             "-emit-llvm",
                             "-Xclang",
                             "-disable-llvm-passes",
                             store_in_cache(ir, ".ll")};
  const Module module = run_cached(job.cache_key(words), [&](const fs::path& scratch) -> StepResult {
    const fs::path bitcode = scratch / "constant.bc";
    if (const std::optional<CompileFailure> failure = job.run(words, bitcode)) {
      throw InputError("{}: cannot extend the device libraries: {}", job.request.source.string(),
                       failure->message);
    }
    return {{.code = bitcode}};
  });
  return module.code;
}

std::map<std::string, fs::path> missing_libraries(const Job& job, const fs::path& libraries,
                                                  std::optional<int> version) {
  std::map<std::string, fs::path> missing;
  const auto supply = [&](const std::string& file, std::string_view constant, int value) {
    if (!fs::exists(libraries / file)) missing[file] = constant_library(job, constant, value);
  };
  const std::string& processor = job.request.target.processor;
  if (const std::optional<int> number = isa_number(processor)) {
    supply(fmt::format("oclc_isa_version_{}.bc", processor.substr(3)), "__oclc_ISA_version", *number);
  }
  if (version) {
    supply(fmt::format("oclc_abi_version_{}00.bc", *version), "__oclc_ABI_version", *version * 100);
  }
  return missing;
}

// clang takes all its libraries from one folder, so this makes one of links.
fs::path extended_folder(const fs::path& libraries, std::map<std::string, fs::path> links) {
  for (const fs::path& file : fs::directory_iterator(libraries)) links[file.filename()] = file;
  std::string listing;
  for (const auto& [name, file] : links) listing += fmt::format("{} {}\n", name, file.string());
  fs::path folder = cache_folder(fs::path("device-libraries") / digest(listing));
  const FileLock lock(folder / "lock");
  for (const auto& [name, file] : links) {
    std::error_code error;
    if (fs::read_symlink(folder / name, error) == file) continue;
    fs::remove(folder / name, error);
    fs::create_symlink(file, folder / name, error);
    if (error) throw InputError("{}: cannot write it: {}", (folder / name).string(), error.message());
  }
  return folder;
}

}  // namespace

text::Words older_header_flags(const Job& job, const Rocm& rocm) {
  const fs::path version_header = rocm.root / "include/hip/hip_version.h";
  if (!fs::exists(version_header)) return {};
  const std::string header = read_file(version_header);
  const auto part = [&](const std::string& name) {
    return text::leading_number(text::trimmed(text::after(header, "#define HIP_VERSION_" + name)))
        .value_or(0);
  };
  // clang 15 does not find the version where Debian puts it, and then leaves out its own HIP headers.
  text::Words flags = {fmt::format("--hip-version={}.{}.{}", part("MAJOR"), part("MINOR"), part("PATCH"))};
  if (part("MAJOR") >= kFirstSelfContainedHip) return flags;
  text::append(flags, {"-include", store_in_cache(std::string(kPrelude) + library_declarations(), ".h")});
  if (job.flags.wave_size == 64U)
    text::append(flags, {"-D__AMDGCN_WAVEFRONT_SIZE=64", "-isystem", wave64_headers(part("MAJOR"))});
  return flags;
}

text::Words older_library_flags(const Job& job, const fs::path& libraries) {
  std::optional<int> version = job.flags.code_object_version;
  if (!version && job.request.target.processor.ends_with("generic")) version = 6;
  // The newest that such libraries were written for.
  if (!version && job.compiler.release >= 15 && !fs::exists(libraries / "oclc_abi_version_600.bc"))
    version = 5;
  const std::map<std::string, fs::path> missing = missing_libraries(job, libraries, version);
  const fs::path folder = missing.empty() ? libraries : extended_folder(libraries, missing);
  text::Words flags = {"--rocm-device-lib-path=" + folder.string()};
  if (version && !job.flags.code_object_version)
    flags.push_back(fmt::format("-mcode-object-version={}", *version));
  // Newer clangs no longer link these. A library is linked only for what is still undefined.
  const auto link = [&](const std::string& name) {
    if (fs::exists(libraries / name))
      text::append(flags, {"-Xclang", "-mlink-builtin-bitcode", "-Xclang", libraries / name});
  };
  if (job.kind == SourceKind::Hip) link("hip.bc");
  const bool flushes = job.flags.has_front_end_flag(
      {"-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero", "-cl-denorms-are-zero"});
  link(flushes ? "oclc_daz_opt_on.bc" : "oclc_daz_opt_off.bc");
  return flags;
}

}  // namespace lanediff
