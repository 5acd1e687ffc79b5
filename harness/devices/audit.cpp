#include "devices/audit.h"

#include "devices/hip_device.h"
#include "devices/own_kernel.h"
#include "devices/probes.h"
#include "emulator/run.h"

namespace lanediff {

Audit audit_emulator(const DeviceSettings& settings) {
  Audit audit{.target = hip_target(settings.gpu)};
  for (const ProbeKernel& probes : make_probe_kernels(audit.target)) {
    const LoadedKernel built = build_own_kernel(probes.ir, audit.target);
    const Program program(built.code);
    const Run emulated = run_on_emulator(Dispatch(program, *built.kernel, probes.launch), {});
    const DeviceRun real = run_on_hip(built, probes.launch, settings);
    audit.instructions += probes.probes.size();
    if (emulated.finished() && real.end == DeviceRun::End::Finished) {
      std::ranges::move(differing_probes(probes, emulated.buffers.front(), real.outputs.front().front()),
                        std::back_inserter(audit.differences));
    } else {
      audit.differences.push_back(
          fmt::format("{} to {}\n  these did not all run on the {}: {}", probes.probes.front().instruction,
                      probes.probes.back().instruction, emulated.finished() ? "GPU" : "emulator",
                      emulated.finished() ? real.message : emulated.stop.message));
    }
  }
  return audit;
}

}  // namespace lanediff
