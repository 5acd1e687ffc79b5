#include "judge/code_changes.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace lanediff {
namespace {

constexpr double kShareOfAlikeCode = 0.75;

// It fills the end of a function, and cannot run.
bool is_padding(const std::string& line) { return line.starts_with("s_code_end"); }

struct Count {
  size_t all = 0;
  size_t unrun = 0;
};
using Counts = std::map<std::vector<std::string>, Count>;

Counts count_blocks(const RanCode& code) {
  Counts counts;
  for (const Listing::BasicBlock& block : code.listing.blocks()) {
    Count& count = counts[block.lines];
    ++count.all;
    count.unrun += code.has_run(block) ? 0 : 1;
  }
  return counts;
}

std::vector<Stretch> unrun_blocks_of_its_own(const RanCode& code, const RanCode& other) {
  Counts own = count_blocks(code);
  Counts others = count_blocks(other);
  std::vector<Stretch> stretches;
  const Listing::BasicBlock* last = nullptr;
  for (const Listing::BasicBlock& block : code.listing.blocks()) {
    Count& count = own[block.lines];
    const Count& known = others[block.lines];
    if (code.has_run(block) || count.all <= known.all || count.unrun <= known.unrun ||
        is_padding(block.lines.front()))
      continue;
    count = {count.all - 1, count.unrun - 1};
    if (last == nullptr || last + 1 != &block || last->function != block.function)
      stretches.push_back({.start = code.listing.location_of(block)});
    stretches.back().instructions += block.lines.size();
    last = &block;
  }
  return stretches;
}

}  // namespace

// A block of scalar code may run with no lane on, and then the vector code after it does nothing.
bool RanCode::has_run(const Listing::BasicBlock& block) const {
  const auto first = std::ranges::lower_bound(executed, block.address);
  const auto size = std::ssize(block.lines);
  return executed.end() - first >= size && *first == block.address && first[size - 1] == block.last_address;
}

bool is_code_alike(const Listing& before, const Listing& after) {
  std::unordered_map<std::string_view, size_t> old_lines;
  std::array<size_t, 2> sizes{};
  size_t shared = 0;
  for (const Listing::BasicBlock& block : before.blocks()) {
    sizes[0] += block.lines.size();
    for (const std::string& line : block.lines) ++old_lines[line];
  }
  for (const Listing::BasicBlock& block : after.blocks()) {
    sizes[1] += block.lines.size();
    for (const std::string& line : block.lines) {
      size_t& left = old_lines[line];
      shared += left != 0 ? 1 : 0;
      left -= left != 0 ? 1 : 0;
    }
  }
  return static_cast<double>(shared) >= kShareOfAlikeCode * static_cast<double>(std::max(sizes[0], sizes[1]));
}

std::vector<Stretch> unrun_changes(const RanCode& before, const RanCode& after) {
  std::vector<Stretch> added = unrun_blocks_of_its_own(after, before);
  return added.empty() ? unrun_blocks_of_its_own(before, after) : added;
}

}  // namespace lanediff
