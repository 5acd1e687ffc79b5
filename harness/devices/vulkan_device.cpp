#include "devices/vulkan_device.h"

#include "case/text.h"
#include "support/error.h"
#include "toolchain/shader/kernel_abi.h"
#include "toolchain/shader_source.h"

namespace lanediff {
namespace {

using Failure = VulkanReply::Failure;
using Stage = VulkanReply::Stage;

constexpr std::chrono::seconds kTimeToStart{30};

VulkanJob job_to_run(const Shader& shader, const Launch& launch) {
  VulkanJob job = job_for(shader, VulkanJob::Task::Run);
  const ShaderInputs inputs = inputs_of(shader, launch);
  auto next = inputs.buffers.begin();
  for (const ShaderBinding& binding : shader.bindings) {
    job.bindings.push_back(
        {binding.slot.set, binding.slot.binding, binding.is_uniform, {next, next + binding.count}});
    next += binding.count;
  }
  job.push_constants = {.content = {inputs.push_constants.bytes},
                        .pointer_offsets = inputs.push_constants.pointer_offsets};
  for (const Buffer& buffer : launch.buffers)
    job.buffers.push_back({buffer.name, buffer.address, {buffer.initial}, buffer.pointer_offsets});
  job.grid = launch.grid;
  return job;
}

// Such as "the Vulkan driver lvp, compiling the shader, crashed with signal 11".
std::string account_of(const VulkanDriver& driver, const VulkanReply& reply) {
  const bool has_died = reply.failure == Failure::Crashed || reply.failure == Failure::TimedOut;
  const char* when = !has_died                         ? ""
                     : reply.stage == Stage::Starting  ? ", as it started,"
                     : reply.stage == Stage::Compiling ? ", as it compiled the shader,"
                                                       : ", as it ran the shader,";
  return fmt::format("the Vulkan driver{}{}{} {}", driver.manifest.empty() ? "" : " ",
                     driver.manifest.filename().string(), when, reply.message);
}

DeviceRun::End end_of(const VulkanDriver& driver, const VulkanReply& reply) {
  using End = DeviceRun::End;
  if (!reply.validation_messages.empty())
    throw Unsupported("the validation layers object to the launch:\n{}", reply.validation_messages.front());
  if (reply.failure == Failure::None) return End::Finished;
  if (reply.failure == Failure::Unsupported) throw Unsupported("{}", account_of(driver, reply));
  if (reply.stage == Stage::Compiling) return End::CompilerCrashed;
  if (reply.stage == Stage::Starting || reply.failure == Failure::Refused)
    throw InputError("{}", account_of(driver, reply));
  return reply.failure == Failure::TimedOut ? End::TimedOut : End::Faulted;
}

}  // namespace

bool has_ignored_llvm(const VulkanDriver& driver, std::string_view gpu) {
  const auto own = std::ranges::find_if(
      driver.environment, [](const std::string& one) { return one.starts_with("RADV_DEBUG="); });
  const std::string options = own != driver.environment.end() ? std::string(text::after(*own, "="))
                                                              : text::environment_value("RADV_DEBUG");
  // With ACO it may claim LLVM 9.0.1, for the sake of some games.
  const bool uses_llvm = text::contains(gpu, "(LLVM ") && !text::contains(gpu, "(LLVM 9.0.1)");
  return std::ranges::count(text::split(options, ", "), "llvm") != 0 && text::contains(gpu, "RADV") &&
         !uses_llvm;
}

DeviceRun run_on_vulkan(const VulkanDriver& driver, const Shader& shader, const Launch& launch,
                        u32 subgroup_size, const DeviceSettings& settings) {
  VulkanJob job = job_to_run(shader, launch);
  job.gpu = settings.gpu;
  job.repeats = settings.repeats;
  job.seconds = settings.time_limit.count();
  if (shader.uses_subgroups) job.subgroup_size = subgroup_size;
  // The program times each launch itself. One more share of time is for the driver's compiler.
  VulkanReply reply = driver.ask(job, kTimeToStart + (settings.repeats + u64{1}) * settings.time_limit);

  if (!reply.gpus.empty() && has_ignored_llvm(driver, reply.gpus.front())) {
    throw InputError(
        "RADV_DEBUG asks for LLVM, but {} compiles with ACO; Mesa 26 and later have LLVM only in debug "
        "builds",
        reply.gpus.front());
  }
  DeviceRun run{.end = end_of(driver, reply),
                .buffer = reply.overrun_buffer,
                .seconds = reply.seconds,
                .subgroup_size = reply.subgroup_size};
  if (run.end != DeviceRun::End::Finished) run.message = account_of(driver, reply);
  for (std::vector<Blob>& buffers : reply.outputs) {
    std::vector<Bytes>& outputs = run.outputs.emplace_back();
    for (Blob& buffer : buffers) outputs.push_back(std::move(buffer.bytes));
  }
  return run;
}

std::vector<std::string> gpus_of(const VulkanDriver& driver) {
  const VulkanReply reply = driver.ask({.task = VulkanJob::Task::ListGpus}, kTimeToStart);
  if (reply.failure != Failure::None) throw InputError("{}", account_of(driver, reply));
  return reply.gpus;
}

}  // namespace lanediff
