#pragma once

#include "result/result.h"

namespace lanediff {

// What the gcn passes did, as labelled rows: the faulty variants, the passes that fired, and the code's size.
std::vector<Detail> transformation_rows(const Result& result);

}  // namespace lanediff
