#pragma once

#include <string>

#include "support/bytes.h"

namespace lanediff {

// What unwritten registers and memory hold.
struct Junk {
  enum class Kind : u8 { Random, Zeros, Ones };

  Kind kind = Kind::Random;
  u64 seed = 1;

  // Random junk depends on the seed and `place` alone, never on the order of calls.
  void fill(void* to, size_t bytes, u64 place) const;
  std::string description() const;
};

}  // namespace lanediff
