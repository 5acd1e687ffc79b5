#pragma once

#include <map>

#include "case/launch.h"
#include "case/setting.h"

namespace lanediff {

// What an argument may be, or each element of a buffer.
struct ValueHint {
  std::optional<double> least;
  std::optional<double> most;
  u64 multiple_of = 1;

  bool says_anything() const { return least || most || multiple_of != 1; }
  // A number that it allows: this one if it may, and otherwise one that still varies with it.
  double fitted(double number, bool is_whole) const;
};

// What a user knows of a kernel's launches. The rest is inferred.
struct Hints {
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  std::optional<u32> lds;
  // By an argument's name, or for a part of one by its name, a plus sign and its byte offset.
  std::map<std::string, ValueHint> arguments;
  // A shader's specialization constants of 32 bits, by their ids.
  std::map<u32, u32> constants;

  // What `later` says replaces what this says of the same thing.
  void include(const Hints& later);
};

// The keys of one table. It may have `other_keys` too. Throws InputError.
Hints read_hints(const Setting& table, std::vector<std::string_view> other_keys = {});

}  // namespace lanediff
