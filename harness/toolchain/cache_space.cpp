#include "toolchain/cache_space.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <map>
#include <mutex>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/temporary_name.h"
#include "toolchain/cache.h"
#include "toolchain/digest.h"

namespace lanediff {
namespace {

void share(int lock) {
  while (flock(lock, LOCK_SH) != 0 && errno == EINTR) {
  }
}

// Each user holds this file's lock, shared.
int lock_of(const fs::path& root) {
  static std::mutex mutex;
  static std::map<fs::path, Descriptor> locks;
  const std::scoped_lock guard(mutex);
  if (const auto known = locks.find(root); known != locks.end()) return known->second.get();
  const int lock = open((root / "users").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  share(locks.try_emplace(root, lock).first->second.get());
  return lock;
}

// The cache may have been pointed at a folder of the user's. So a file must have a digest for a name, and the
// content that its folder's files have.
struct Shelf {
  const char* folder;
  bool (*is_own)(std::string_view name, std::string_view content);
};

constexpr size_t kDigestLetters = 32;
constexpr std::array<Shelf, 3> kShelves{{
    {"entries",
     [](std::string_view, std::string_view content) {
       return content.empty() || text::until(content, "\n") == digest(text::after(content, "\n"));
     }},
    {"files",
     [](std::string_view name, std::string_view content) { return name.starts_with(digest(content)); }},
    {"results",
     [](std::string_view, std::string_view content) {
       return content.starts_with(R"({"format": )") && text::contains(content, R"("results": [)");
     }},
}};

struct KeptFile {
  std::pair<i64, i64> last_use;
  u64 bytes = 0;
  std::string path;
  const Shelf* shelf = nullptr;
};

bool starts_with_digest(std::string_view name) {
  return std::min(name.find_first_not_of("0123456789abcdef"), name.size()) == kDigestLetters;
}

std::vector<KeptFile> kept_files() {
  std::vector<KeptFile> files;
  for (const Shelf& shelf : kShelves) {
    for (const fs::path& file : fs::directory_iterator(cache_folder(shelf.folder))) {
      struct stat status{};
      if (!starts_with_digest(file.filename().string()) || lstat(file.c_str(), &status) != 0 ||
          !S_ISREG(status.st_mode))
        continue;
      files.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                       static_cast<u64>(std::max<i64>(status.st_size, status.st_blocks * S_BLKSIZE)),
                       file,
                       &shelf});
    }
  }
  return files;
}

bool is_own(const KeptFile& file) {
  try {
    return file.shelf->is_own(fs::path(file.path).filename().string(), read_file(file.path));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

void join_cache(const fs::path& root) { lock_of(root); }

// By the time of access, since a new time of change would look like an edited header.
void mark_as_used(const fs::path& file) {
  constexpr std::array<timespec, 2> kTimes{{{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}}};
  utimensat(AT_FDCWD, file.c_str(), kTimes.data(), 0);
}

bool trim_cache(u64 most_bytes) {
  const fs::path scratch = cache_folder("scratch");
  const int lock = lock_of(cache_root());
  // Where the file system has no locks, the limit matters more.
  const bool is_alone = flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
  if (is_alone) {
    std::error_code ignored;
    remove_leftovers(scratch);
    std::vector<KeptFile> files = kept_files();
    std::ranges::sort(files, std::greater(), &KeptFile::last_use);
    u64 total = 0;
    for (const KeptFile& file : files) {
      total += file.bytes;
      if (total > most_bytes && is_own(file)) fs::remove(file.path, ignored);
    }
  }
  share(lock);
  return is_alone;
}

}  // namespace lanediff
