#pragma once

#include "reference/machine/entry.h"

namespace lanediff::reference {

// Names an instruction, such as "kernel.ll:7: `br i1 %c, label %a, label %b`".
using SiteNamer = std::function<std::string(Site)>;

// Runs the launch. Where volatile or atomic accesses met, it runs in other orders too, to learn whether the
// outputs depend on that. Throws InputError.
ReferenceRun run_launch(const Program& program, const Entry& entry, const Launch& launch,
                        const ReferenceOptions& options, const SiteNamer& name_site);

// Sets how the run ended.
void end_with(ReferenceRun& run, const Stop& stop, const SiteNamer& name_site);

}  // namespace lanediff::reference
