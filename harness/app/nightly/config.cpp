#include "nightly/config.h"

#include "case/setting.h"
#include "case/share.h"
#include "case/target.h"
#include "case/text.h"

namespace lanediff {
namespace {

constexpr u64 kMostSeconds = 1'000'000;
constexpr u64 kMostSteps = u64{1} << 62;

text::Words words_of(const Setting* entry) {
  text::Words words;
  if (entry == nullptr || (entry->kind == Setting::Kind::Array && entry->items.empty())) return words;
  for (const Setting& item : entry->one_or_many()) words.push_back(item.as_string());
  return words;
}

std::optional<std::string> text_at(const Setting& table, std::string_view key) {
  const Setting* entry = table.find(key);
  return entry == nullptr ? std::nullopt : std::optional(entry->as_string());
}

std::optional<u64> number_at(const Setting& table, std::string_view key, u64 least, u64 most) {
  const Setting* entry = table.find(key);
  return entry == nullptr ? std::nullopt : std::optional(entry->as_integer(least, most));
}

// What each adds to the job's name, and its word.
using NamedBuilds = std::vector<std::pair<std::string, std::string>>;

NamedBuilds builds_of(const Setting& entry) {
  const bool are_named = entry.kind == Setting::Kind::Table;
  const std::span<const Setting> items = are_named ? std::span(entry.items) : entry.one_or_many();
  if (items.empty()) entry.fail("`builds` is empty");
  NamedBuilds builds;
  for (const Setting& item : items)
    builds.emplace_back(are_named          ? '/' + item.key
                        : items.size() > 1 ? '/' + item.as_string()
                                           : "",
                        item.as_string());
  return builds;
}

text::Words devices_of(const Setting* entry) {
  text::Words devices = words_of(entry);
  for (std::string& device : devices) {
    device = lower_case(device);
    if (!text::is_any(device, {"emulator", "hip", "vulkan"}))
      entry->fail("there is no device {}; the devices are emulator, hip and vulkan", shown(device));
  }
  return devices.empty() ? text::Words{"emulator"} : devices;
}

text::Words targets_of(const Setting* entry) {
  text::Words targets = words_of(entry);
  try {
    for (const std::string& id : targets) Target::parse(id);
  } catch (const InputError& error) {
    entry->fail("{}", error.what());
  }
  return targets;
}

// As the flag takes it.
std::optional<std::string> share_at(const Setting& table, std::string_view key) {
  const Setting* entry = table.find(key);
  if (entry == nullptr) return std::nullopt;
  if (!parse_share(entry->text)) entry->fail("`{}` must be a share from 0 to 1, or a percentage", key);
  return entry->text;
}

void add_jobs(const Setting& table, std::vector<JobConfig>& jobs) {
  table.allow_only({"name", "builds", "baseline", "targets", "devices", "suites", "filter", "ignore",
                    "max_steps", "reference_steps", "min_coverage", "effort", "hints", "compile_timeout",
                    "device_timeout", "repeat", "gpu", "scan"},
                   "a job");
  JobConfig job{.targets = targets_of(table.find("targets")),
                .suites = words_of(&table.require("suites", "a job")),
                .filter = text_at(table, "filter"),
                .ignored_rules = words_of(table.find("ignore")),
                .max_steps = number_at(table, "max_steps", 1, kMostSteps),
                .reference_steps = number_at(table, "reference_steps", 0, kMostSteps),
                .min_coverage = share_at(table, "min_coverage"),
                .effort = number_at(table, "effort", 1, 1000),
                .hints = text_at(table, "hints"),
                .compile_seconds = number_at(table, "compile_timeout", 1, kMostSeconds),
                .device_seconds = number_at(table, "device_timeout", 1, kMostSeconds),
                .repeats = number_at(table, "repeat", 1, 10'000),
                .gpu = number_at(table, "gpu", 0, 1023)};
  if (job.suites.empty()) table.find("suites")->fail("`suites` is empty");
  job.only_scans = number_at(table, "scan", 0, 1) == 1U;
  if (const Setting* devices = table.find("devices"); devices != nullptr && job.only_scans)
    devices->fail("a scan runs nothing, so it has no `devices`");
  const bool is_of_built_code = job.only_scans && table.find("builds") == nullptr;
  for (const auto& [suffix, word] :
       is_of_built_code ? NamedBuilds(1) : builds_of(table.require("builds", "a job"))) {
    for (const std::string& device : devices_of(table.find("devices"))) {
      job.name = table.require("name", "a job").as_string() + suffix;
      job.device = device;
      job.builds = {word};
      if (const auto baseline = text_at(table, "baseline")) job.builds.insert(job.builds.begin(), *baseline);
      if (is_of_built_code) {
        job.builds.clear();
        job.built_baseline = text_at(table, "baseline");
      }
      const auto is_twin = [&](const JobConfig& other) {
        return other.name == job.name && other.device == device;
      };
      if (std::ranges::any_of(jobs, is_twin)) table.fail("two jobs are named {}", shown(job.name));
      jobs.push_back(job);
    }
  }
}

KnownFailure read_known(const Setting& table) {
  constexpr std::string_view kOwner = "a known failure";
  table.allow_only({"case", "kernel", "target", "job", "findings", "reason"}, kOwner);
  return {.case_pattern = table.require("case", kOwner).as_string(),
          .kernel = text_at(table, "kernel").value_or("*"),
          .target = text_at(table, "target").value_or("*"),
          .job = text_at(table, "job").value_or("*"),
          .findings = words_of(table.find("findings")),
          .reason = table.require("reason", kOwner).as_string(),
          .line = table.line};
}

SlurmConfig read_slurm(const Setting& table) {
  if (table.kind != Setting::Kind::Table) table.fail("`slurm` must be a table: [slurm]");
  table.allow_only({"shards", "cpus", "gpus", "resubmissions", "flags"}, "[slurm]");
  SlurmConfig slurm{.flags = words_of(table.find("flags"))};
  slurm.shards = number_at(table, "shards", 1, 1000).value_or(slurm.shards);
  slurm.cpus = number_at(table, "cpus", 1, 4096).value_or(slurm.cpus);
  slurm.gpus = number_at(table, "gpus", 0, 64).value_or(slurm.gpus);
  slurm.resubmissions = number_at(table, "resubmissions", 0, 100).value_or(slurm.resubmissions);
  return slurm;
}

}  // namespace

NightlyConfig read_nightly_config(const fs::path& file) {
  const Setting top = read_toml_file(file);
  top.allow_only({"folder", "search_seconds", "cache_mib", "job", "known", "slurm"}, "a nightly config");
  NightlyConfig config;
  const fs::path base = fs::canonical(fs::absolute(file).parent_path());
  config.file = base / file.filename();
  config.folder = base / text_at(top, "folder").value_or("lanediff-nightly");
  if (const auto seconds = number_at(top, "search_seconds", 0, kMostSeconds))
    config.search_budget = std::chrono::seconds(*seconds);
  if (const auto mebibytes = number_at(top, "cache_mib", 0, u64{1} << 40))
    config.cache_bytes = *mebibytes << 20;
  for (const Setting& table : top.tables("job")) add_jobs(table, config.jobs);
  if (config.jobs.empty()) top.fail("a nightly config needs a [[job]]");
  for (const Setting& table : top.tables("known")) config.known.push_back(read_known(table));
  if (const Setting* slurm = top.find("slurm")) config.slurm = read_slurm(*slurm);
  return config;
}

std::string with_environment(std::string_view word) {
  const size_t start = word.find("${");
  const size_t end = word.find('}', start);
  if (end == text::kNowhere) return std::string(word);
  const std::string name(word.substr(start + 2, end - start - 2));
  const std::string value = text::environment_value(name.c_str());
  if (value.empty()) throw InputError("{}: the environment variable {} is not set", word, name);
  return std::string(word.substr(0, start)) + value + with_environment(word.substr(end + 1));
}

}  // namespace lanediff
