#include "devices/hip/runtime/common/capturer.h"

#include <fmt/format.h>

#include <unistd.h>
#include <algorithm>
#include <regex>
#include <thread>

#include "case/text.h"
#include "case/write_case.h"
#include "devices/hip/runtime/common/element_types.h"
#include "support/error.h"
#include "support/file_lock.h"
#include "support/replace_file.h"
#include "support/temporary_name.h"
#include "toolchain/digest.h"

namespace lanediff::hip {
namespace {

constexpr u64 kMostSavedBytes = u64{4} << 30;
constexpr int kMostCases = 9999;
constexpr int kMostQueued = 12;
constexpr size_t kDigestLetters = 12;

std::string_view as_text(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string file_name_from(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text.substr(0, 60);
}

template <class Visit>
void for_each_pointer(const Launch& launch, Visit visit) {
  for (const Argument& argument : launch.arguments) {
    for (const u64 offset : argument.pointer_offsets) visit(load<u64>(&argument.bytes[offset]));
  }
  for (const Buffer& buffer : launch.buffers) {
    for (const u64 offset : buffer.pointer_offsets) visit(load<u64>(&buffer.initial[offset]));
  }
}

// Another build may not have a variable at all, so a case names only those that matter to it.
void drop_idle_variables(Launch& launch, std::vector<Bytes>& outputs) {
  std::set<u64> pointers;
  for_each_pointer(launch, [&](u64 pointer) { pointers.insert(pointer); });
  for (size_t i = launch.buffers.size(); i-- > 0;) {
    const Buffer& buffer = launch.buffers[i];
    const auto pointer = pointers.lower_bound(buffer.address);
    const bool is_pointed_at =
        pointer != pointers.end() && *pointer - buffer.address <= buffer.initial.size();
    if (buffer.has_initial || is_pointed_at || buffer.initial != outputs[i]) continue;
    launch.buffers.erase(launch.buffers.begin() + i);
    outputs.erase(outputs.begin() + i);
  }
}

// A function's address, or a string literal's, means nothing to another build. A buffer may hold one by
// chance, if the host never filled it. A replay that does use it faults, which is blamed only beside
// `expect`.
void refuse_addresses_in_code(const Launch& launch, const Module& module, const MemoryMap& memory,
                              bool saves_expected) {
  const auto check = [&](const Bytes& bytes, const std::string& name) {
    for (size_t at = 0; module.base != 0 && at + 8 <= bytes.size(); at += 8) {
      const u64 word = load<u64>(&bytes[at]);
      if (word - module.base < module.image->size() && memory.find(word) == nullptr)
        throw Unsupported("`{}` holds the address of a function or a constant", name);
    }
  };
  for (const Argument& argument : launch.arguments) check(argument.bytes, argument.name);
  for (const Buffer& buffer : launch.buffers) {
    if (buffer.has_initial && saves_expected) check(buffer.initial, buffer.name);
  }
}

void refuse_past_limits(const Launch& launch) {
  u64 total = 0;
  for (const Buffer& buffer : launch.buffers) {
    total += buffer.initial.size();
    if (buffer.initial.size() > kMaxBufferBytes || total > kMaxLaunchBytes ||
        launch.buffers.size() > kMaxBuffers)
      throw Unsupported("its buffers are over a case's limits");
  }
}

void expect(Buffer& buffer, Bytes output, const MemoryMap& memory) {
  const std::vector<u64> stored = find_pointers(output, memory);
  if (!stored.empty()) buffer.has_initial = true;
  std::set<u64> offsets(buffer.pointer_offsets.begin(), buffer.pointer_offsets.end());
  offsets.insert(stored.begin(), stored.end());
  buffer.pointer_offsets.assign(offsets.begin(), offsets.end());
  buffer.expected = std::move(output);
}

}  // namespace

Capturer::Capturer(CaptureSettings settings, Reporter& reporter)
    : settings_(std::move(settings)), reporter_(reporter) {
  if (settings_.filter)
    selects_ = [regex = std::regex(*settings_.filter)](const std::string& name) {
      return std::regex_search(name, regex);
    };
}

bool Capturer::wants(const Function& function) const {
  const auto saved = saved_.find(function.kernel->symbol);
  return function.module->is_captured &&
         (!selects_ || selects_(function.kernel->name) || selects_(function.kernel->symbol)) &&
         (saved == saved_.end() || saved->second < settings_.most_for_a_kernel.value_or(UINT64_MAX));
}

void Capturer::save(const Function& function, const Target& target, Launch launch, std::vector<Bytes> outputs,
                    const MemoryMap& memory, bool has_finished, bool has_effect,
                    const std::set<std::string>& with_junk) {
  // Its replay could only say that nothing was stored.
  if (has_finished && !has_effect && !settings_.keeps_idle_launches) return;
  try {
    if (saved_bytes_ > kMostSavedBytes)
      throw Unsupported("{} GiB are saved already; --filter and --capture-limit save less",
                        kMostSavedBytes >> 30);
    drop_idle_variables(launch, outputs);
    refuse_addresses_in_code(launch, *function.module, memory, settings_.saves_expected);
    refuse_past_limits(launch);
    assign_element_types(launch, *function.kernel, outputs);
    for (size_t i = 0; i < launch.buffers.size(); ++i) {
      Buffer& buffer = launch.buffers[i];
      if (settings_.saves_expected && has_finished && !with_junk.contains(buffer.name))
        expect(buffer, std::move(outputs[i]), memory);
    }
    write(function, target, std::move(launch));
  } catch (const std::runtime_error& obstacle) {
    reporter_.report(Reason::Unsupported, fmt::format("a launch of `{}` is not captured: {}",
                                                      short_name(*function.kernel), obstacle.what()));
  }
}

void Capturer::write(const Function& function, const Target& target, Launch launch) {
  const Module& module = *function.module;
  const fs::path code = settings_.folder / "code" / (module.digest.substr(0, kDigestLetters) + ".hsaco");
  // Hidden, so that a search for cases passes over what a killed process leaves.
  const fs::path draft = settings_.folder / ("." + temporary_name());
  write_case(
      {.source = code, .kernel = function.kernel->symbol, .target = target, .launch = std::move(launch)},
      draft);

  const FileLock lock(settings_.folder / ".lock");
  const std::string origin(text::until(fs::path(module.code->origin()).filename().string(), "."));
  fs::create_directory(code.parent_path());
  if (!fs::exists(code)) replace_file(code, as_text(module.elf));
  if (publish(draft, file_name_from(origin) + '-' + file_name_from(short_name(*function.kernel))))
    ++saved_[function.kernel->symbol];
}

bool Capturer::enqueue(const fs::path& draft, const std::string& ending) {
  if (!queued_.insert(ending).second) {
    fs::remove_all(draft);
    return false;
  }
  const auto entries = [&] {
    return std::distance(fs::directory_iterator(settings_.folder), fs::directory_iterator());
  };
  const auto is_case = [](const fs::path& entry) {
    return text::leading_number(entry.filename().string()).has_value();
  };
  while (entries() > kMostQueued && std::ranges::any_of(fs::directory_iterator(settings_.folder), is_case))
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  fs::rename(draft, settings_.folder / fmt::format("{:09}-{}{}", queued_.size(), getpid(), ending));
  return true;
}

// A case is named by its place in the order of launches, and by a digest of its files, which hold no
// addresses.
bool Capturer::publish(const fs::path& draft, const std::string& label) {
  std::string digests;
  u64 bytes = 0;
  const fs::directory_iterator files(draft);
  for (const fs::path& file : std::set<fs::path>(begin(files), end(files))) {
    digests += digest(read_file(file));
    bytes += fs::file_size(file);
  }
  const std::string ending = fmt::format("-{}-{}", label, digest(digests).substr(0, kDigestLetters));
  if (settings_.is_queue) return enqueue(draft, ending);
  int last = 0;
  bool is_known = false;
  for (const fs::path& other : fs::directory_iterator(settings_.folder)) {
    const std::string name = other.filename();
    is_known |= name.ends_with(ending);
    if (name.find('-') == 4) last = std::max(last, text::leading_number(name).value_or(0));
  }
  if (is_known || last == kMostCases) {
    fs::remove_all(draft);
    if (is_known) return false;
    throw Unsupported("the folder has {} cases already; --filter and --capture-limit save fewer", kMostCases);
  }
  fs::rename(draft, settings_.folder / fmt::format("{:04}{}", last + 1, ending));
  saved_bytes_ += bytes;
  return true;
}

}  // namespace lanediff::hip
