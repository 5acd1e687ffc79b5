#pragma once

#include "judge/describe.h"
#include "judge/executor.h"

namespace lanediff {

// The finding for elements of a buffer that `what`, such as "are wrong", traced on the emulator where the
// code runs there. The store of `other` is shown where this build made none.
Finding mismatch_of(const Execution& execution, const Execution* other, const Buffer& buffer,
                    const Contrast& contrast, std::string_view what);

}  // namespace lanediff
