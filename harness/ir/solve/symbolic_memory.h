#pragma once

#include <functional>
#include <unordered_map>

#include "solve/trace.h"

namespace lanediff::solve {

// What one work-item has put into memory.
class SymbolicMemory {
 public:
  // The byte of the launch that an address still holds, if it does.
  using Inputs = std::function<std::optional<Place>(u64 address)>;

  // `term` is 0 for a value that follows from no input.
  void store(u64 address, unsigned bytes, TermId term);
  void copy(u64 to, u64 from, u64 bytes, const Inputs& inputs);
  // `loaded` has the type and the value that the load gave. Returns 0 if that follows from no input.
  TermId load(Trace& trace, u64 address, const Term& loaded, const Inputs& inputs) const;

 private:
  // A byte of a term, or else of the launch, or neither.
  struct Byte {
    TermId term = 0;
    unsigned index = 0;
    std::optional<Place> input;
  };

  Byte byte_at(u64 address, const Inputs& inputs) const;

  std::unordered_map<u64, Byte> bytes_;
};

}  // namespace lanediff::solve
