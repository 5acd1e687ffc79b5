#pragma once

#include "judge/batch.h"

namespace lanediff {

// A task for each file of built code and each processor that it has, or each of `targets`. Folders are
// searched by the files' content. `baseline` is an older build of the one path. Throws InputError.
std::vector<Task> plan_scan(const std::vector<fs::path>& paths, const std::vector<Target>& targets,
                            const std::optional<fs::path>& baseline);

// Calls `visit` with the file's code objects for a target, each setting of XNACK and ECC that it allows
// included. Throws InputError and Unsupported.
void for_each_code_object(const fs::path& file, const std::optional<Target>& target,
                          const std::function<void(std::string_view)>& visit);

}  // namespace lanediff
