#pragma once

#include "judge/order_witness.h"

namespace lanediff {

// Code for Any must be right with XNACK on too, and LLVM compiles it so.
enum class Xnack : u8 { Off, Any, On };

// What the user asked for, else the code object's own setting.
Xnack xnack_of(const Target& asked, const CodeObject& code);

// All that one build shows by itself, but for its values: how its run ended, and what the checkers prove.
// `reference` is the run that gave the subject its SourceOrder.
Examination examine(const CheckedRun& subject, Xnack xnack, const ReferenceRun* reference = nullptr);

// The finding for a run that stopped early.
Finding finding_of_stop(const CheckedRun& subject, FindingKind kind, std::string rule = {});

// Whether the build has this fault too, once it is let past those that stop it sooner.
bool also_faults(const CheckedRun& subject, const OutOfBounds& fault);

}  // namespace lanediff
