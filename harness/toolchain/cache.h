#pragma once

#include <functional>

#include "toolchain/build.h"
#include "toolchain/cache_key.h"

namespace lanediff {

// $LANEDIFF_CACHE, else $XDG_CACHE_HOME/lanediff, else ~/.cache/lanediff.
fs::path cache_root();
// A folder in the cache, made if need be. Throws InputError.
fs::path cache_folder(const fs::path& name);

// Keeps a file under the hash of its content, so that it never changes under a reader.
fs::path store_in_cache(std::string_view content, std::string_view extension);

struct StepResult {
  // Its files may lie in the scratch folder.
  Module module;
  // The files that the step turned out to read, such as headers.
  std::vector<fs::path> inputs;
};

using Step = std::function<StepResult(const fs::path& scratch)>;

// Runs `step`, unless it has already succeeded with this key and its inputs are unchanged. Threads that ask
// at once share one run. Failures are not kept: a full disk or a busy machine may be the cause.
Module run_cached(const CacheKey& key, const Step& step);

}  // namespace lanediff
