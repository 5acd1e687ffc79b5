#include "support/temporary_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "support/checksum.h"

namespace lanediff {
namespace {

std::string with_checksum(const std::string& start) {
  return fmt::format("{}-{:08x}", start, static_cast<std::uint32_t>(checksum(start)));
}

bool is_temporary_name(const std::string& name) {
  return name == with_checksum(name.substr(0, name.rfind('-')));
}

}  // namespace

std::string temporary_name() {
  std::random_device random;
  return with_checksum(fmt::format("lanediff-{:08x}{:08x}", random(), random()));
}

bool is_temporary(const fs::path& file) { return std::any_of(file.begin(), file.end(), is_temporary_name); }

void remove_leftovers(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::path& folder : fs::directory_iterator(parent, ignored)) {
    if (is_temporary_name(folder.filename())) fs::remove_all(folder, ignored);
  }
}

}  // namespace lanediff
