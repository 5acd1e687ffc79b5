#pragma once

#include "judge/compiled_case.h"
#include "judge/evidence.h"
#include "reference/reference.h"

namespace lanediff {

// What lavapipe gives for a launch of a shader that an llc built. It is asked where the shader has no
// subgroup operations and writes a buffer that has no expected values.
class LavapipeOpinion {
 public:
  // `of_ir` is the reference's run of RADV's IR, or null. Unless it `is_wanted`, it is asked only where that
  // run did not finish.
  LavapipeOpinion(const CompiledCase& compiled_case, const Launch& launch, const ReferenceRun* of_ir,
                  bool is_wanted);

  // What the builds are held against. Where the IR's run finished it is that one, which also knows how far
  // each float may stray; lavapipe's then has to agree with it.
  const ReferenceRun* reference() const { return stand_in_ ? &*stand_in_ : of_ir_; }
  bool stands_in() const { return stand_in_.has_value(); }
  void add_to(LaunchEvidence& evidence, std::vector<Detail>& details) const;

 private:
  void hold_against_ir(const Shader& shader, const Launch& launch, const std::vector<Bytes>& outputs);
  void stand_in(const Launch& launch, std::vector<Bytes> outputs);

  const ReferenceRun* of_ir_;
  std::optional<ReferenceRun> stand_in_;
  std::optional<std::string> remark_;
  std::optional<Finding> dissent_;
  bool is_exact_ = false;
};

}  // namespace lanediff
