#include "support/own_files.h"

#include "support/error.h"

namespace lanediff {

fs::path own_file(std::string_view name) {
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  fs::path file = prefix / "lib" / "lanediff" / name;
  if (!fs::exists(file)) throw InputError("{}: is missing; build or install lanediff again", file.string());
  return file;
}

}  // namespace lanediff
