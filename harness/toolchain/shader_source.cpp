#include "toolchain/shader_source.h"

#include <regex>
#include <utility>
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/clang_output.h"
#include "toolchain/failure.h"
#include "toolchain/installed.h"
#include "toolchain/job.h"

namespace lanediff {
namespace {

using text::Words;

constexpr std::string_view kSpirvMagic = "\x03\x02\x23\x07";

fs::path find_tool(const std::string& name, std::string_view package) {
  if (const std::optional<fs::path> tool = find_on_path(name)) return *tool;
  throw InputError("{} is not installed, and shaders need it: apt install {}", name, package);
}

[[noreturn]] void refuse(const CompileRequest& request, std::string_view what, std::string_view output) {
  throw InputError("{}: {}:\n{}", request.source.string(), what, shortened(output));
}

// glslc turns the extension on by itself, and takes angle brackets too. The extension must follow the
// version.
std::string with_includes_enabled(std::string glsl) {
  if (!text::contains(glsl, "include")) return glsl;
  std::string copy;
  bool is_in_comment = false;
  bool needs_extension = false;
  static const std::regex angled(R"(^(\s*#\s*include\s*)<([^>]*)>)");
  for (size_t number = 1; const std::string_view line : text::lines(glsl)) {
    const std::string tight = is_in_comment ? "" : text::replaced(line, " ", "");
    needs_extension |= tight.starts_with("#version");
    copy +=
        tight.starts_with("#include<") ? std::regex_replace(std::string(line), angled, R"($1"$2")") : line;
    copy += '\n';
    for (size_t at = 0; at < line.size() && (is_in_comment || !line.substr(at).starts_with("//")); ++at) {
      if (!line.substr(at).starts_with(is_in_comment ? "*/" : "/*")) continue;
      is_in_comment = !is_in_comment;
      ++at;
    }
    ++number;
    if (!is_in_comment && std::exchange(needs_extension, false))
      copy += fmt::format("#extension GL_GOOGLE_include_directive : enable\n#line {}\n", number);
  }
  return copy;
}

StepResult run_glslang(Words words, const CompileRequest& request, const std::string& glsl,
                       const fs::path& scratch) {
  // The copy has no byte order mark, which glslang rejects.
  const fs::path copy = scratch / "shader.comp";
  write_file(copy, with_includes_enabled(glsl));
  const fs::path spirv = scratch / "shader.spv";
  const fs::path dependencies = scratch / "shader.d";
  text::append(words, {copy, "-o", spirv, "--depfile", dependencies, "--target-env", ""});
  ProcessResult result;
  // The oldest that has subgroups suits the most drivers.
  for (const char* version : {"vulkan1.1", "vulkan1.3"}) {
    words.back() = version;
    result = run_tool(words, scratch, request.time_limit);
    if (!result.succeeded()) continue;
    std::vector<fs::path> includes = parse_dependencies(read_file(dependencies));
    std::erase(includes, copy);
    return {{.code = spirv}, includes};
  }
  const std::string output = failure_of(words, result).value_or(CompileFailure{}).message;
  refuse(request, "the shader does not compile",
         text::replaced(output, copy.string(), request.source.string()));
}

fs::path compile_glsl(const CompileRequest& request, const Flags& flags) {
  const fs::path tool = find_tool("glslangValidator", "glslang-tools");
  Words words{tool, "-V", "--quiet", "-I" + fs::absolute(request.source).parent_path().string()};
  std::ranges::copy_if(flags.front_end, std::back_inserter(words), [](const std::string& flag) {
    return text::starts_with_any(flag, {"-D", "-U", "-I"});
  });
  const std::string glsl = read_source_text(request.source);
  const CacheKey key = CacheKey{words}.add_tool(tool).add_files_named_by(words, {}).add({glsl});
  return run_cached(key, [&](const fs::path& scratch) { return run_glslang(words, request, glsl, scratch); })
      .code;
}

// A driver may do anything with a module that is not valid, and its crash would then be blamed on it.
fs::path validate(const CompileRequest& request) {
  std::string spirv = read_file(request.source);
  if (spirv.starts_with(std::string(kSpirvMagic.rbegin(), kSpirvMagic.rend()))) {
    for (size_t at = 0; at + 4 <= spirv.size(); at += 4) std::reverse(&spirv[at], &spirv[at + 4]);
  }
  if (!spirv.starts_with(kSpirvMagic) || spirv.size() % 4 != 0)
    throw InputError("{}: is not a SPIR-V binary; GLSL goes in a .comp file", request.source.string());
  const fs::path tool = find_tool("spirv-val", "spirv-tools");
  const fs::path copy = store_in_cache(spirv, ".spv");
  const Words words{
      tool, "--target-env", "vulkan1.3", "--scalar-block-layout", "--workgroup-scalar-block-layout", copy};
  const auto step = [&](const fs::path& scratch) {
    const ProcessResult result = run_tool(words, scratch, request.time_limit);
    if (const std::optional<std::string> fault = machine_fault_of_tool(words, result))
      throw InputError("{}: {}", request.source.string(), *fault);
    if (!result.succeeded()) refuse(request, "is not valid SPIR-V for Vulkan", result.output);
    return StepResult{{.code = copy}};
  };
  return run_cached(CacheKey().add_tool(tool).add({copy}), step).code;
}

}  // namespace

Shader load_shader(const CompileRequest& request, const Flags& flags) {
  const bool is_glsl = source_kind(request.source) == SourceKind::Glsl;
  const std::string bytes = read_file(is_glsl ? compile_glsl(request, flags) : validate(request));
  std::vector<u32> words(bytes.size() / sizeof(u32));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(u32));
  return reflect_shader(std::move(words), request.specialization);
}

Shader load_shader(const CompileRequest& request) { return load_shader(request, flags_of(request)); }

VulkanJob job_for(const Shader& shader, VulkanJob::Task task) {
  VulkanJob job{.task = task,
                .spirv = shader.spirv,
                .entry_point = shader.entry_point,
                .capabilities = shader.capabilities,
                .spirv_extensions = shader.extensions,
                .local_size = shader.local_size,
                .shared_bytes = shader.shared_bytes};
  for (const auto& [id, value] : shader.constants) job.constants[id] = {value};
  return job;
}

}  // namespace lanediff
