#pragma once

#include "compiler_passes/support/pass.h"

// What -gcn-report=FILE writes: a line for each pass that ran on a function, and one for its final code.
//   pass NAME FIRED INSTRUCTIONS VALU SGPRS VGPRS INSTRUCTIONS VALU SGPRS VGPRS FUNCTION   (before, then
//   after) kernel|function INSTRUCTIONS VALU SGPRS VGPRS FUNCTION
namespace lanediff::gcn {

// The pass that writes the line for the final code.
constexpr StringRef kReportPass = "gcn-report";

unsigned run_and_report(StringRef pass, const Code& code, Rewrite rewrite);

}  // namespace lanediff::gcn
