#include "commands/doctor.h"

#include <fmt/ranges.h>

#include "checks/checkers.h"
#include "compiler_passes/catalogue/catalogue.h"
#include "devices/audit.h"
#include "devices/hip_device.h"
#include "devices/vulkan_device.h"
#include "isa/opcode_survey.h"
#include "reports/terminal.h"
#include "support/error.h"
#include "support/simd.h"
#include "toolchain/inventory.h"

namespace lanediff {
namespace {

ToolStatus hip_status() {
  try {
    std::vector<std::string> gpus;
    for (const Target& target : hip_gpus())
      gpus.push_back(fmt::format("--gpu {} is {}", gpus.size(), target.id()));
    return {"hip device", true, fmt::format("{}", fmt::join(gpus, ", "))};
  } catch (const InputError& error) {
    return {"hip device", false, fmt::format("{}; it needs an AMD GPU and ROCm", error.what())};
  }
}

void add_vulkan_drivers(std::vector<ToolStatus>& tools) {
  const std::vector<VulkanDriver> drivers = VulkanDriver::installed();
  if (drivers.empty()) tools.push_back({"vulkan driver", false, "apt install mesa-vulkan-drivers"});
  for (const VulkanDriver& driver : drivers) {
    ToolStatus& status = tools.emplace_back(ToolStatus{.name = "vulkan:" + driver.short_name()});
    try {
      std::vector<std::string> gpus = gpus_of(driver);
      for (size_t i = 1; i < gpus.size(); ++i) gpus[i] = fmt::format("--gpu {} is {}", i, gpus[i]);
      status.found = true;
      status.detail =
          fmt::format("{} ({})", gpus.empty() ? "no GPU" : fmt::format("{}", fmt::join(gpus, "; ")),
                      driver.manifest.string());
    } catch (const InputError& error) {
      status.detail = error.what();
    }
  }
}

void print_tools() {
  std::vector<ToolStatus> tools = survey_tools();
  std::vector<std::string_view> targets;
  for (const Subtarget& subtarget : emulated_subtargets()) targets.push_back(subtarget.name);
  tools.push_back(
      {"emulator", true, fmt::format("{}; lanes run as {}", fmt::join(targets, " "), name_of(host_simd()))});
  tools.push_back(hip_status());
  add_vulkan_drivers(tools);
  size_t width = 0;
  for (const ToolStatus& tool : tools) width = std::max(width, tool.name.size());
  for (const ToolStatus& tool : tools) {
    fmt::print("{:<7}  {:<{}}  {}\n", tool.found ? "found" : "missing", printable(tool.name), width,
               printable(tool.detail));
  }
}

void print_opcodes(const Target& target) {
  size_t compute = 0;
  size_t supported = 0;
  for (const SurveyedOpcode& opcode : survey_opcodes(target)) {
    const char* support =
        std::array{"exact", "approximate", "unsupported"}.at(static_cast<size_t>(opcode.support));
    fmt::print("{:<40} {}{}\n", opcode.name, support, opcode.is_compute ? "" : " (not for compute kernels)");
    compute += opcode.is_compute;
    supported += opcode.is_compute && opcode.support != SurveyedOpcode::Support::Unsupported;
  }
  fmt::print("{}: {} of {} compute opcodes are supported ({:.1f}%)\n", target.processor, supported, compute,
             100.0 * supported / compute);
}

void print_rules() {
  size_t width = 0;
  for (const Rule* rule : all_rules()) width = std::max(width, rule->name.size());
  for (const Rule* rule : all_rules())
    fmt::print("{:<14}  {:<{}}  {}{}\n", name_of(rule->kind), rule->name, width, rule->summary,
               rule->llvm_name.empty() ? "" : fmt::format(" (LLVM: {})", rule->llvm_name));
}

int print_audit(unsigned gpu) {
  const Audit audit = audit_emulator({.kind = DeviceKind::Hip, .gpu = gpu});
  for (const std::string& difference : audit.differences) fmt::print("{}\n", printable(difference));
  fmt::print("{}: {} of {} instructions differ between the emulator and GPU {}\n", audit.target.id(),
             audit.differences.size(), audit.instructions, gpu);
  return audit.differences.empty() ? 0 : 1;
}

}  // namespace

int run_doctor(const DoctorOptions& options) {
  if (options.against) return print_audit(options.gpu);
  if (options.isa_target) print_opcodes(Target::parse(*options.isa_target));
  if (options.lists_rules) print_rules();
  if (options.lists_transformations) fmt::print("{}", gcn::catalogue_table());
  if (!options.isa_target && !options.lists_rules && !options.lists_transformations) print_tools();
  return 0;
}

}  // namespace lanediff
