#pragma once

#include "result/result.h"

// How results pass between processes of the same lanediff. Settings pass in the same way.
namespace lanediff {

// One line, without its end.
std::string encode(const Result& result);
// Nothing for a line that was cut short.
std::optional<Result> decode_result(std::string_view line);

}  // namespace lanediff
