#pragma once

#include <map>
#include <mutex>

#include "infer/own_code.h"
#include "reference/reference.h"
#include "toolchain/build.h"

namespace lanediff {

// The IR of one source, as each build's front end gives it.
struct ReferenceCache {
  struct Entry {
    std::optional<fs::path> file;
    std::shared_ptr<const ReferenceModule> module;
    // Why there is a file but no module.
    std::string obstacle;
  };

  std::mutex mutex;
  std::map<const Build*, Entry> entries;
  std::once_flag loads_outline;
  std::shared_ptr<const ReferenceModule> outline;
  std::once_flag loads_own_code;
  std::optional<OwnCode> own_code;
};

}  // namespace lanediff
