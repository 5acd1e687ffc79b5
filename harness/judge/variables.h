#pragma once

#include "judge/trial.h"

namespace lanediff {

// The device variables that the kernel may store to, as outputs that keep the code's own initial values. They
// are those that every build has, and the reference's IR too, since only these mean the same in all.
std::vector<Buffer> writable_variables(const Trial& trial, const std::optional<std::string>& kernel);

// The launch with those of them that it does not list. Nothing if it lists all.
std::optional<Launch> with_variables(const Launch& launch, const std::vector<Buffer>& variables);

}  // namespace lanediff
