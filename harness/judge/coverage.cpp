#include "judge/coverage.h"

#include <algorithm>

#include "case/text.h"
#include "infer/own_code.h"
#include "judge/reference.h"

namespace lanediff {
namespace {

// In machine instructions. Like a device library, it is not the kernel's own code.
constexpr size_t kLongDivision = 120;

// `excused` instructions that did not run are left out.
double machine_coverage(const RanCode& code, size_t excused) {
  size_t total = 0;
  size_t ran = 0;
  for (const Listing::BasicBlock& block : code.listing.blocks()) {
    if (is_library_symbol(block.function->name)) continue;
    total += block.lines.size();
    ran += std::ranges::upper_bound(code.executed, block.last_address) -
           std::ranges::lower_bound(code.executed, block.address);
  }
  total -= std::min(excused, total - std::min(ran, total));
  return total == 0 ? 1 : std::min(1.0, static_cast<double>(ran) / static_cast<double>(total));
}

bool is_unoptimised(const CompiledCase& compiled_case) {
  return std::ranges::count(compiled_case.request().flags, "-O0") != 0 ||
         std::ranges::count(text::split(compiled_case.settings().builds.back()->word(), " \t"), "-O0") != 0;
}

}  // namespace

double coverage_of(const RanCode& code, const CompiledCase& compiled_case, const std::string& symbol,
                   const std::set<u32>& ir_blocks, double enough) {
  const double share = machine_coverage(code, 0);
  const OwnCode* own_code = share < enough && !ir_blocks.empty() ? own_code_of(compiled_case) : nullptr;
  if (own_code == nullptr) return share;
  const OwnCode::Reach reach = own_code->reach(symbol, ir_blocks);
  if (reach.misses_library_code || is_unoptimised(compiled_case)) return std::max(share, reach.share);
  // Nothing says which machine code came of the IR that cannot run, so each instruction of it excuses a few.
  constexpr double kExpansion = 4;
  const double excused = kExpansion * reach.unreachable / (1 - reach.unreachable);
  return std::max(share, std::min(reach.share, machine_coverage(code, kLongDivision * reach.wide_divisions) *
                                                   (1 + excused)));
}

}  // namespace lanediff
