#pragma once

#include "compiler_passes/support/pass.h"

// -gcn-report=FILE writes these lines. A SIZE is four counts: instructions, VALU, SGPRs and VGPRs.
//   change TEXT                              something that the pass on the next `pass` line did
//   pass NAME FIRED SIZE SIZE FUNCTION       the sizes before and after the pass
//   kernel|function SIZE FUNCTION            the final code
namespace lanediff::gcn {

// The pass that writes the line for the final code.
constexpr StringRef kReportPass = "gcn-report";

void run_and_report(StringRef pass, Code code, Rewrite rewrite);

}  // namespace lanediff::gcn
