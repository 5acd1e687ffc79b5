#include "toolchain/host_program.h"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "toolchain/cache.h"
#include "toolchain/clang_output.h"
#include "toolchain/compile.h"
#include "toolchain/digest.h"
#include "toolchain/rocm.h"

namespace lanediff {
namespace {

using text::Words;

std::string without_comments(std::string_view source) {
  std::string code;
  while (!source.empty()) {
    size_t length = 1;
    if (source.starts_with("//")) {
      length = source.find('\n');
    } else if (source.starts_with("/*")) {
      length = std::min(source.find("*/"), source.size()) + 2;
    } else if (source.starts_with('"')) {
      for (; length < source.size() && !text::contains("\"\n", source.substr(length, 1)); ++length)
        length += source[length] == '\\';
      ++length;
    }
    code += length == 1 ? source[0] : ' ';
    source.remove_prefix(std::min(length, source.size()));
  }
  return code;
}

// The ROCm libraries whose headers the source includes.
Words libraries_for(const std::vector<fs::path>& headers) {
  Words flags;
  for (const std::string name : {"rocblas", "hipblas", "rocsparse", "hipsparse", "rocsolver", "rocrand",
                                 "hiprand", "rocfft", "hipfft"}) {
    if (std::ranges::find(headers, fs::path(name + ".h"), &fs::path::filename) != headers.end())
      flags.push_back("-l" + name);
  }
  flags.emplace_back("-lamdhip64");
  return flags;
}

}  // namespace

bool has_main(const fs::path& source) {
  return source_kind(source) == SourceKind::Hip &&
         llvm::Regex("(^|[^[:alnum:]_])(int|auto)[[:space:]]+main[[:space:]]*\\(")
             .match(without_comments(read_file(source)));
}

Module compile_host_program(const Job& job) {
  Job host = front_end_of(job);
  host.flags.front_end.emplace_back("-nogpulib");
  Words words{host.compiler.program,
              "-x",
              "hip",
              "--offload-arch=" + job.request.target.id(),
              "--cuda-host-only",
              "-fno-crash-diagnostics",
              "-w",
              "-fPIE",
              "-Xclang",
              "-fcuda-include-gpubinary",
              "-Xclang",
              store_in_cache(kNoDeviceCode, ".txt")};
  text::append(words, set_up_rocm(host).flags);
  text::append(words, host.flags.for_front_end("3"));
  text::append(words, {"-fno-gpu-rdc", "-c", host.source()});
  const CacheKey key = host.cache_key(words).add({digest(read_file(job.request.source))});

  Module module = run_cached(key, [&](const fs::path& scratch) -> StepResult {
    const fs::path object = scratch / "host.o";
    text::append(words, dependency_flags(scratch / "host.d"));
    if (auto failure = host.run(words, object)) return {{.failure = failure}};
    const std::vector<fs::path> headers = parse_dependencies(read_file(scratch / "host.d"));
    const std::string folder = Rocm::find(host.flags, &host.compiler).root / "lib";
    Words link{host.compiler.program,
               "--driver-mode=g++",
               object,
               "-pthread",
               "-L" + folder,
               "-Xlinker",
               "-rpath",
               "-Xlinker",
               folder};
    text::append(link, libraries_for(headers));
    const fs::path program = scratch / "host.program";
    if (auto failure = host.run(link, program)) return {{.failure = failure}};
    return {{.code = program}, headers};
  });
  if (!module.failure) fs::permissions(module.code, fs::perms::owner_exec, fs::perm_options::add);
  return module;
}

}  // namespace lanediff
