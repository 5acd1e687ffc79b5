#pragma once

#include <memory>
#include <vector>

#include "emulator/program.h"

namespace lanediff {

// What a checker has worked out about each block. An Entry is built from its block on first use.
template <class Entry>
class BlockTable {
 public:
  Entry& operator[](const Block& block) {
    if (block.id >= entries_.size() || !entries_[block.id]) [[unlikely]]
      add(block);
    return *entries_[block.id];
  }

 private:
  void add(const Block& block) {
    if (block.id >= entries_.size()) entries_.resize(block.id + 1);
    entries_[block.id] = std::make_unique<Entry>(block);
  }

  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace lanediff
