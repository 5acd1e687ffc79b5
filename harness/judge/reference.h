#pragma once

#include "infer/own_code.h"
#include "judge/compiled_case.h"
#include "reference/reference.h"

namespace lanediff {

// What the source means for this launch, by the last build whose IR the reference can read. Nothing where it
// is not to be asked, or the source has no IR. `kernel` is a name as find_kernel takes it.
std::optional<ReferenceRun> ask_reference(const CompiledCase& compiled_case,
                                          const std::optional<std::string>& kernel, const Launch& launch,
                                          unsigned threads);
// The same as if the code had been built for another machine.
std::optional<ReferenceRun> ask_reference(const CompiledCase& compiled_case,
                                          const std::optional<std::string>& kernel, const Launch& launch,
                                          const ReferenceOptions& machine);

// The same by one side's own IR.
std::optional<ReferenceRun> ask_reference_of_side(const CompiledCase& compiled_case, size_t side,
                                                  const std::optional<std::string>& kernel,
                                                  const Launch& launch);

// The same by BEFORE's own IR, where its front end made other IR than the one that ask_reference takes.
std::optional<ReferenceRun> ask_reference_of_before(const CompiledCase& compiled_case,
                                                    const std::optional<std::string>& kernel,
                                                    const Launch& launch);

// The module that ask_reference runs, loaded once for the case. Null where the source has no IR. Throws
// Unsupported where no build's IR can be read.
std::shared_ptr<const ReferenceModule> reference_module(const CompiledCase& compiled_case);

// The same for each build whose IR can be read.
std::vector<std::shared_ptr<const ReferenceModule>> reference_modules(const CompiledCase& compiled_case);

// Of that module. Null where there is none.
const OwnCode* own_code_of(const CompiledCase& compiled_case);

// Where the reference itself met something that it does not know: a run that skips such calls. Its values
// mean nothing.
ReferenceRun run_outline(const CompiledCase& compiled_case, const std::optional<std::string>& kernel,
                         const Launch& launch);

// The buffers that the backend's IR may store to, and those that the outline changes.
std::set<size_t> buffers_stored_by_ir(const CompiledCase& compiled_case,
                                      const std::optional<std::string>& kernel, const Launch& launch);

// Whether the kernel's own IR asks for a fused multiply-add, which no build may split.
bool asks_for_fma(const CompiledCase& compiled_case, const std::optional<std::string>& kernel);

bool is_reference_asked(const CompiledCase& compiled_case);

}  // namespace lanediff
