#pragma once

#include "judge/compiled.h"
#include "judge/judge.h"

namespace lanediff {

struct ReferenceCache;
struct Shader;

// A case's source as every build compiled it: what all its kernels and launches share. Safe to share between
// threads.
class CompiledCase {
 public:
  // Compiles, and adds what it learns to `heading`. Throws InputError and Unsupported.
  CompiledCase(Case subject, const std::optional<Target>& target, const JudgeSettings& settings,
               Result& heading);

  // For a shader, its launch is that of the kernel that wraps it.
  const Case& subject() const { return case_; }
  const JudgeSettings& settings() const { return settings_; }
  const CompileRequest& request() const { return request_; }
  // Null for any other source.
  const Shader* shader() const { return shader_.get(); }
  // One for each build.
  const std::vector<Compiled>& compiled() const { return compiled_; }
  // What every result starts from.
  const Result& heading() const { return heading_; }

  // A build has several files that may each be the case's code object, and they differ.
  bool has_twin_files() const { return has_twin_files_; }

  Side side(size_t build) const;
  // The copy that --save-temps made of the IR that says what the source means.
  std::optional<fs::path> saved_reference_ir(size_t build) const {
    return build < saved_reference_ir_.size() ? saved_reference_ir_[build] : std::nullopt;
  }
  // Whether the source lets correct builds of the kernel round floats differently.
  bool floats_may_vary(const std::optional<std::string>& kernel) const {
    return any_build(&Build::floats_may_vary, kernel);
  }
  bool approximates_floats(const std::optional<std::string>& kernel) const {
    return any_build(&Build::approximates_floats, kernel);
  }
  ReferenceCache& reference_cache() const { return *reference_cache_; }

 private:
  using FloatQuestion = decltype(&Build::floats_may_vary);

  bool any_build(FloatQuestion question, const std::optional<std::string>& kernel) const;

  Case case_;
  const JudgeSettings& settings_;
  CompileRequest request_;
  std::shared_ptr<const Shader> shader_;
  std::vector<Compiled> compiled_;
  Result heading_;
  bool has_twin_files_ = false;
  std::vector<std::optional<fs::path>> saved_reference_ir_;
  std::shared_ptr<ReferenceCache> reference_cache_;
};

// What is known of a case's results before it is compiled.
Result heading_of(const Case& subject, const std::optional<Target>& target, const JudgeSettings& settings);

// The case's own, over those of the user's file.
Hints hints_for(const Case& subject, const JudgeSettings& settings, const std::string& name,
                const std::string& symbol);

// Whether the user's filter picks the case that `heading` names, or this kernel of it.
bool is_selected(const JudgeSettings& settings, const Result& heading, const std::string& kernel);
// For a file whose kernels are not known, since it did not compile.
bool may_hold_selected(const JudgeSettings& settings, const Result& heading);

// Judges one given launch on the chosen device. `kernel` is a name as find_kernel takes it. Throws InputError
// and Unsupported.
Result judge_launch(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                    const Launch& launch, unsigned threads);

// For the exception that is being handled, in that case.
Doubt doubt_of_exception(const std::string& case_file);
Result result_of_exception(Result heading);

}  // namespace lanediff
