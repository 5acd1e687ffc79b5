#include "devices/vulkan/driver.h"
#include "ir/text/typed_pointers.h"
#include "subtarget/subtarget.h"
#include "support/error.h"
#include "toolchain/cache.h"
#include "toolchain/compile.h"
#include "toolchain/digest.h"
#include "toolchain/retarget.h"
#include "toolchain/shader/kernel_abi.h"
#include "toolchain/shader/probe.h"
#include "toolchain/shader_kernel.h"
#include "toolchain/shader_source.h"

namespace lanediff {
namespace {

constexpr int kFirstToReadByref = 12;
constexpr int kFirstToReadOpaquePointers = 14;

VulkanDriver find_radv() {
  const std::string own = text::environment_value("LANEDIFF_RADV");
  std::optional<VulkanDriver> radv =
      own.empty() ? VulkanDriver::find_installed("radv") : VulkanDriver::named(own);
  if (!radv)
    throw InputError("a shader's LLVM IR comes from Mesa's RADV driver: apt install mesa-vulkan-drivers");
  // The probes break a rule of Vulkan's that RADV does not rely on: members of a block overlap.
  radv->environment = {"RADV_DEBUG=llvm", "RADV_PERFTEST=", "VK_INSTANCE_LAYERS=", "VK_LOADER_LAYERS_ENABLE=",
                       "NODEVICE_SELECT=1"};
  return *radv;
}

VulkanJob job_for_ir(const Shader& shader, u32 wave_size) {
  VulkanJob job = job_for(shader, VulkanJob::Task::GiveIr);
  job.spirv = with_probes(shader);
  // Left alone, RADV takes 64 everywhere.
  if (wave_size == 32) job.subgroup_size = wave_size;
  job.push_constants.content.bytes.resize(kernel_push_bytes(shader));
  const auto bind = [&](bool is_uniform, u32 count) {
    job.bindings.push_back({0, static_cast<u32>(job.bindings.size()), is_uniform, std::vector<u32>(count)});
  };
  for (const ShaderBinding& binding : shader.bindings) bind(binding.is_uniform, binding.count);
  bind(false, 1);
  return job;
}

VulkanReply ask_as_one_of(std::string_view families, const VulkanDriver& radv, const VulkanJob& job,
                          std::chrono::seconds time_limit) {
  VulkanReply reply;
  for (const std::string_view family : text::split(families, " ")) {
    VulkanDriver posing = radv;
    posing.environment.push_back(fmt::format("RADV_FORCE_FAMILY={}", family));
    reply = posing.ask(job, time_limit);
    // It aborts on a name that it does not know.
    if (reply.stage != VulkanReply::Stage::Starting || reply.failure != VulkanReply::Failure::Crashed) break;
  }
  return reply;
}

// A manifest may leave it to the dynamic loader to find the library.
std::string stamp_of(const VulkanDriver& driver) {
  std::string stamp = file_stamp(driver.manifest) + file_stamp(driver.library);
  const std::string folders = text::environment_value("LD_LIBRARY_PATH");
  for (const fs::path folder : text::split(folders, ":")) stamp += file_stamp(folder / driver.library);
  return stamp;
}

fs::path ask_radv(const VulkanDriver& radv, const VulkanJob& job, const CompileRequest& request,
                  const fs::path& scratch) {
  const VulkanReply reply =
      ask_as_one_of(shader_processor(request.target).families, radv, job, request.time_limit);
  if (reply.failure == VulkanReply::Failure::None) {
    write_file(scratch / "shader.ll", reply.ir);
    return scratch / "shader.ll";
  }
  if (text::contains_any(reply.message, {"Unknown family", "LLVM doesn't support"})) {
    throw Unsupported(
        "this RADV, which gives a shader's LLVM IR, is too old for {}; LANEDIFF_RADV can name the "
        "radeon_icd.json of a newer Mesa, up to 25",
        request.target.processor);
  }
  const std::string message = fmt::format("RADV, which gives the shader's LLVM IR, {}", reply.message);
  if (reply.failure == VulkanReply::Failure::BadInput ||
      (reply.stage == VulkanReply::Stage::Starting && reply.failure != VulkanReply::Failure::Unsupported)) {
    throw InputError(
        "{}: {}\nRelease builds of Mesa 26 and later give no LLVM IR. Unpack Mesa 25 or older, such as "
        "bookworm-backports' mesa-vulkan-drivers, and set LANEDIFF_RADV to its radeon_icd.json",
        radv.manifest.string(), message);
  }
  throw Unsupported("{}", message);
}

std::string ir_from_radv(const Shader& shader, const CompileRequest& request, u32 wave_size) {
  const VulkanDriver radv = find_radv();
  const VulkanJob job = job_for_ir(shader, wave_size);
  const auto bytes_of = [](const auto& items) {
    return std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]);
  };
  text::Words key = radv.environment;
  text::append(key, {stamp_of(radv), std::string(shader_processor(request.target).families),
                     shader.entry_point, bytes_of(job.spirv), std::to_string(wave_size)});
  for (const auto& [id, value] : shader.constants) text::append(key, {std::to_string(id), bytes_of(value)});
  const auto step = [&](const fs::path& scratch) {
    return StepResult{{.ir = ask_radv(radv, job, request, scratch)}};
  };
  return read_file(run_cached({key}, step).ir.value_or(""));
}

}  // namespace

std::string kernel_ir_of(const Shader& shader, const CompileRequest& request, u32 wave_size) {
  return wrapped_in_kernel(ir_from_radv(shader, request, wave_size), shader, wave_size);
}

Module compile_shader(const Job& job) {
  std::string ir = kernel_ir_of(load_shader(job.request, job.flags), job.request,
                                job.flags.wave_size.value_or(default_wave_size(job.request.target)));
  ir = retargeted(ir, job.request.target.processor, job.target_features());
  // Both sides of a comparison get the same IR.
  const int oldest =
      std::min(job.compiler.release, job.request.newest_readable_ir.value_or(job.compiler.release));
  if (oldest < kFirstToReadOpaquePointers) {
    const std::optional<std::string> typed =
        oldest < kFirstToReadByref ? std::nullopt : ir::with_typed_pointers(ir);
    if (!typed) {
      throw InputError("{}: LLVM {} cannot read RADV's IR for this shader; LLVM {} and newer can",
                       job.request.source.string(), oldest, kFirstToReadOpaquePointers);
    }
    ir = *typed;
  }
  // RADV runs no further optimiser, and one would merge the lanes that leave a loop at different times.
  Job backend = job;
  if (job.compiler.is_clang()) backend.flags.add({"-Xclang", "-disable-llvm-passes"}, {});
  Module module = compile_front_end_ir(backend, store_in_cache(ir, ".ll"), "2");
  module.front_end = "RADV";
  return module;
}

}  // namespace lanediff
