#include "scan/scan.h"

#include "scan/sightings.h"
#include "support/error.h"

namespace lanediff {

Scan scan_kernel(const KernelContext& context, const ScanSettings& settings) {
  const scan::FlowGraph graph(context);
  scan::Sightings sightings(context, settings);
  if (graph.obstacle) sightings.give_up(*graph.obstacle);
  scan::scan_waits(context, graph, sightings);
  scan::scan_hazards(context, graph, sightings);
  if (settings.wants_clauses)
    scan::scan_clauses(context, graph,
                       settings.xnack ? settings.xnack : context.program.code().target().xnack, sightings);
  Scan found = std::move(sightings).finish();
  found.instructions = graph.code.size();
  return found;
}

Scan scan_kernel(const LoadedKernel& kernel, const ScanSettings& settings) try {
  const Program program(kernel.code);
  return scan_kernel(KernelContext(program, *kernel.kernel), settings);
} catch (const Unsupported& obstacle) {
  return {.obstacle = obstacle.what()};
}

}  // namespace lanediff
