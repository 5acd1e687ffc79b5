#include "nightly/kept_results.h"

#include <fmt/format.h>
#include <unistd.h>

#include "judge/compiled_case.h"
#include "reports/json.h"
#include "support/error.h"
#include "support/replace_file.h"
#include "toolchain/builds.h"
#include "toolchain/cache.h"
#include "toolchain/cache_space.h"
#include "toolchain/digest.h"
#include "toolchain/host_program.h"

namespace lanediff {
namespace {

std::string digest_of(const Bytes& bytes) {
  return digest({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

// The case file says all but what its data files hold.
text::Words describe(const Case& subject) {
  text::Words words{digest(read_file(subject.file)), digest(read_file(subject.source))};
  text::append(words, subject.flags);
  if (!subject.launch) return words;
  for (const Argument& argument : subject.launch->arguments) words.push_back(digest_of(argument.bytes));
  for (const Buffer& buffer : subject.launch->buffers)
    words.push_back(digest_of(buffer.initial) + (buffer.expected ? digest_of(*buffer.expected) : ""));
  return words;
}

// A file in the cache is named for its content.
std::string describe(const std::optional<fs::path>& file) {
  if (!file || file->empty()) return "";
  return file->parent_path().parent_path() == cache_root() ? file->filename().string() : file_stamp(*file);
}

// A device may act otherwise tomorrow, and a compiler may have died of a busy machine.
bool is_repeatable(const Result& result) {
  return result.device == "emulator" && !result.passed_on_retry && !result.has_crash();
}

std::vector<Result> judge_with_retry(const Task& task, const JudgeSettings& settings) {
  std::vector<Result> results = judge_task(task, settings);
  const auto is_doubtful = [](const Result& result) {
    return is_fault(result.verdict) && !is_repeatable(result);
  };
  if (std::ranges::none_of(results, is_doubtful)) return results;
  const std::vector<Result> again = judge_task(task, settings);
  for (Result& result : results) {
    result.passed_on_retry =
        is_doubtful(result) && std::ranges::any_of(again, [&](const Result& second) {
          return is_good(second.verdict) && (result.kernel.empty() || second.kernel == result.kernel);
        });
  }
  return results;
}

std::optional<std::vector<Result>> read_kept(const fs::path& file) {
  if (access(file.c_str(), R_OK) != 0) return {};
  try {
    std::vector<Result> results = read_json_report(read_file(file), file).results;
    mark_as_used(file);
    return results;
  } catch (const InputError&) {
    // Damaged, as by a power cut, and so judged again.
    return {};
  }
}

}  // namespace

KeptResults::KeptResults(const MatrixJob& job, std::string attempt, bool has_captures)
    : job_(job),
      attempt_(std::move(attempt)),
      has_captures_(has_captures),
      common_(file_stamp("/proc/self/exe") + job.config.filter.value_or("")) {}

std::optional<std::string> KeptResults::key_of(const Task& task, const JudgeSettings& settings) const try {
  // It is about as quick as reading its results.
  if (settings.only_scans) return {};
  Case subject = case_of(task);
  Result heading{.case_file = task.file, .name = case_name(task.file)};
  if (subject.kernel && !is_selected(settings, heading, *subject.kernel)) return {};
  // The command names the builds and every flag.
  text::Words words{common_, task.file, job_.command_for(task, {})};
  text::append(words, describe(subject));
  if (job_.config.hints) words.push_back(digest(read_file(*job_.config.hints)));
  // What a `main` does depends on more than its source.
  if (!subject.launch && !task.in_project && has_main(subject.source)) words.push_back(attempt_);
  // Only the compiler knows which headers count. Its own cache makes asking quick.
  const CompiledCase compiled_case(std::move(subject), task.target, settings, heading);
  words.push_back(heading.target);
  for (size_t i = 0; i < settings.builds.size(); ++i) {
    const Module& module = compiled_case.compiled()[i].module;
    text::append(words, {settings.builds[i]->identity(), describe(module.code), describe(module.ir)});
    // With no case, the judge may compile more than this module, such as kernels that call plain functions.
    if (const std::optional<Job> job = compiled_case.subject().launch
                                           ? std::nullopt
                                           : job_of(*settings.builds[i], compiled_case.request())) {
      const CacheKey compiler = job->cache_key({});
      if (!compiler.lasts) return {};
      text::append(words, compiler.words);
    }
  }
  if (settings.reference_steps != 0)
    words.push_back(describe(settings.builds.back()->reference_ir(compiled_case.request(),
                                                                  compiled_case.compiled().back().module)));
  return digest(text::joined(words, std::string(1, '\0')));
} catch (const std::exception&) {
  // The judge meets the same, and makes a result of it.
  return {};
}

std::vector<Result> KeptResults::find_or_judge(const Task& task, const JudgeSettings& settings) {
  const std::optional<std::string> key = has_captures_ ? std::nullopt : key_of(task, settings);
  if (!key) return judge_with_retry(task, settings);
  const fs::path lasting = cache_folder("results") / *key;
  const fs::path tonights = lasting.string() + '-' + attempt_;
  for (const fs::path& file : {lasting, tonights}) {
    if (std::optional<std::vector<Result>> results = read_kept(file)) {
      reused_ += results->size();
      return std::move(*results);
    }
  }

  std::vector<Result> results = judge_with_retry(task, settings);
  // An error may be the machine's. And files that were saved meanwhile are not what the key stands for.
  if (std::ranges::count(results, Verdict::Error, &Result::verdict) == 0 && key_of(task, settings) == key)
    replace_file(std::ranges::all_of(results, is_repeatable) ? lasting : tonights, json_report(results));
  return results;
}

}  // namespace lanediff
