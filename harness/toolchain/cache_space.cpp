#include "toolchain/cache_space.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <map>
#include <mutex>

#include "support/descriptor.h"
#include "toolchain/cache.h"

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

struct KeptFile {
  std::pair<i64, i64> last_use;
  u64 bytes = 0;
  std::string path;
};

std::vector<KeptFile> kept_files() {
  std::vector<KeptFile> files;
  for (const char* name : {"entries", "files", "results"}) {
    for (const fs::path& file : fs::directory_iterator(cache_folder(name))) {
      struct stat status{};
      if (stat(file.c_str(), &status) != 0) continue;
      files.push_back({{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                       static_cast<u64>(std::max<i64>(status.st_size, status.st_blocks * S_BLKSIZE)),
                       file});
    }
  }
  return files;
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
    // Of runs that were killed.
    for (const fs::path& folder : fs::directory_iterator(scratch)) fs::remove_all(folder, ignored);
    std::vector<KeptFile> files = kept_files();
    std::ranges::sort(files, std::greater(), &KeptFile::last_use);
    u64 total = 0;
    for (const KeptFile& file : files) {
      total += file.bytes;
      if (total > most_bytes) fs::remove(file.path, ignored);
    }
  }
  share(lock);
  return is_alone;
}

}  // namespace lanediff
