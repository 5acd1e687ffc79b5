#include "toolchain/cache.h"

#include <pwd.h>

#include <future>
#include <map>
#include <mutex>

#include "support/error.h"
#include "support/file_lock.h"
#include "toolchain/cache_space.h"
#include "toolchain/digest.h"
#include "toolchain/header_search.h"

namespace lanediff {
namespace {

// Raise it when the same key would give other files.
constexpr std::string_view kFormat = "2";

std::string digest_of_file(const fs::path& file) {
  try {
    return digest(read_file(file));
  } catch (const InputError&) {
    return "unreadable";
  }
}

std::string digest_of_search(const std::vector<fs::path>& inputs, const CacheKey& key) {
  const std::vector<fs::path> headers = findable_headers(inputs, key.include_folders);
  return digest(text::joined(text::Words(headers.begin(), headers.end()), "\n"));
}

// An entry is a checksum, a digest of the search for headers, and then a line "ROLE DIGEST PATH" for each
// file that the step read or made.
std::string entry_text(const StepResult& result, const CacheKey& key) {
  std::string body = digest_of_search(result.inputs, key) + '\n';
  const auto add = [&](std::string_view role, const fs::path& file) {
    body += fmt::format("{} {} {}\n", role, digest_of_file(file), file.string());
  };
  if (!result.module.code.empty()) add("code", result.module.code);
  if (result.module.ir) add("ir", *result.module.ir);
  if (result.module.pass_report) add("report", *result.module.pass_report);
  for (const fs::path& input : result.inputs) add("input", input);
  return digest(body) + "\n" + body;
}

std::optional<Module> module_if_still_valid(std::string_view entry, const CacheKey& key) {
  const std::string_view body = text::after(entry, "\n");
  if (text::until(entry, "\n") != digest(body)) return {};
  Module module;
  std::vector<fs::path> inputs;
  for (const std::string_view line : text::lines(text::after(body, "\n"))) {
    const std::string_view rest = text::after(line, " ");
    const fs::path file = text::after(rest, " ");
    if (text::until(rest, " ") != digest_of_file(file)) return {};
    if (line.starts_with("input ")) {
      inputs.push_back(file);
    } else {
      mark_as_used(file);
    }
    if (line.starts_with("code ")) module.code = file;
    if (line.starts_with("ir ")) module.ir = file;
    if (line.starts_with("report ")) module.pass_report = file;
  }
  if (text::until(body, "\n") != digest_of_search(inputs, key)) return {};
  return module;
}

bool any_changed_since(const std::vector<fs::path>& files, fs::file_time_type start) {
  const fs::file_time_type now = fs::file_time_type::clock::now();
  return std::ranges::any_of(files, [&](const fs::path& file) {
    std::error_code missing;
    const fs::file_time_type changed = fs::last_write_time(file, missing);
    return missing || (start < changed && changed <= now);
  });
}

// Gives the entry too, if there is one to keep.
std::pair<Module, std::optional<std::string>> run_step(const CacheKey& key, const Step& step) {
  const TemporaryFolder scratch(cache_folder("scratch"));
  const fs::file_time_type start = fs::file_time_type::clock::now();
  StepResult result = step(scratch.path());
  const auto keep = [](fs::path& file) { file = store_in_cache(read_file(file), file.extension().string()); };
  if (!result.module.code.empty()) keep(result.module.code);
  if (result.module.ir) keep(*result.module.ir);
  if (result.module.pass_report) keep(*result.module.pass_report);
  // A header saved during the compile may not be the one that was compiled.
  if (result.module.failure || any_changed_since(result.inputs, start)) return {result.module, std::nullopt};
  return {result.module, entry_text(result, key)};
}

Module look_up_or_run(const fs::path& entry, const CacheKey& key, const Step& step) {
  const FileLock lock(entry);
  mark_as_used(entry);
  if (std::optional<Module> module = module_if_still_valid(read_file(entry), key)) return *module;
  const auto [module, text] = run_step(key, step);
  if (text) write_file(entry, *text);
  return module;
}

Module recall_or_run(const fs::path& entry, const CacheKey& key, const Step& step) {
  static std::mutex mutex;
  static std::map<fs::path, std::string> entries;
  std::unique_lock lock(mutex);
  const std::string known = entries[entry];
  lock.unlock();
  if (std::optional<Module> module = module_if_still_valid(known, key)) return *module;
  const auto [module, text] = run_step(key, step);
  lock.lock();
  if (text) entries[entry] = *text;
  return module;
}

fs::path home_folder() {
  if (std::string home = text::environment_value("HOME"); !home.empty()) return home;
  passwd user{};
  passwd* found = nullptr;
  std::string strings(4096, '\0');
  getpwuid_r(getuid(), &user, strings.data(), strings.size(), &found);
  if (found == nullptr) throw InputError("there is no home folder for the cache: set LANEDIFF_CACHE");
  return user.pw_dir;
}

}  // namespace

fs::path cache_root() {
  if (const fs::path own = text::environment_value("LANEDIFF_CACHE"); !own.empty()) return fs::absolute(own);
  const fs::path shared = text::environment_value("XDG_CACHE_HOME");
  return fs::absolute(shared.empty() ? home_folder() / ".cache" : shared) / "lanediff";
}

fs::path cache_folder(const fs::path& name) {
  fs::path folder = cache_root() / name;
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError("{}: cannot keep the cache there: {}; set LANEDIFF_CACHE to another folder",
                     cache_root().string(), error.message());
  }
  join_cache(cache_root());
  return folder;
}

fs::path store_in_cache(std::string_view content, std::string_view extension) {
  const std::string name = digest(content);
  fs::path file = cache_folder("files") / (name + std::string(extension));
  if (digest_of_file(file) != name) {
    const TemporaryFolder scratch(cache_folder("scratch"));
    std::error_code error;
    fs::rename(scratch.write("new", content), file, error);
    if (error) throw InputError("{}: cannot write it: {}", file.string(), error.message());
  }
  mark_as_used(file);
  return file;
}

Module run_cached(const CacheKey& key, const Step& step) {
  static std::mutex mutex;
  static std::map<fs::path, std::shared_future<Module>> running;

  // An entry names its files in full, so a copy of the cache must not use the original's.
  const std::string whole_key = text::joined(key.words, std::string(1, '\0')) + cache_root().string() +
                                (key.lasts ? "" : std::to_string(key.occasion));
  const fs::path entry = cache_folder("entries") / digest(std::string(kFormat) + whole_key);
  std::packaged_task<Module()> task(
      [&] { return key.lasts ? look_up_or_run(entry, key, step) : recall_or_run(entry, key, step); });
  std::unique_lock lock(mutex);
  const auto [place, is_first] = running.try_emplace(entry, task.get_future());
  const std::shared_future<Module> result = place->second;
  lock.unlock();
  if (is_first) {
    task();
    const std::scoped_lock again(mutex);
    running.erase(entry);
  }
  return result.get();
}

}  // namespace lanediff
