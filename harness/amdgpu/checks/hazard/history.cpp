#include "checks/hazard/history.h"

#include <stdexcept>

namespace lanediff::hazard {
namespace {

using RowSet = Rulebook::RowSet;
using RowsOf = LanesOf;

bool replaces(const Instruction& instruction, RegisterRange range) {
  return std::ranges::any_of(instruction.writes, [&](RegisterRange written) {
    return written.first <= range.first && range.end() <= written.end();
  });
}

// Hardware orders the SALU behind the VALU, so an SGPR that the SALU has rewritten is no longer in flight.
RowSet rows_settled_by(const Step& salu, const Step& valu, RowSet open_rows, const Rulebook& rulebook) {
  RowSet settled = 0;
  for (const unsigned index : RowsOf(open_rows)) {
    const auto is_replaced = [&](RegisterRange range) { return replaces(*salu.instruction, range); };
    if (std::ranges::all_of(rulebook.rows[index]->earlier.of(valu), is_replaced))
      settled |= RowSet{1} << index;
  }
  return settled;
}

}  // namespace

Rulebook::Rulebook(const Subtarget& of) : subtarget(of) {
  for (const Row* row : all_rows()) {
    if (!row->subtargets.holds_for(subtarget)) continue;
    if (rows.size() == std::numeric_limits<RowSet>::digits) throw std::logic_error("too many hazard rules");
    unmet_.resize(std::max<size_t>(unmet_.size(), row->waits.advised()));
    for (unsigned elapsed = 0; elapsed < row->waits.advised(); ++elapsed)
      unmet_[elapsed] |= RowSet{1} << rows.size();
    auto opener =
        std::ranges::find(openers_, row->earlier.key(), [](const auto& one) { return one.first.key(); });
    if (opener == openers_.end()) opener = openers_.insert(opener, {row->earlier, 0});
    opener->second |= RowSet{1} << rows.size();
    rows.push_back(row);
  }
}

RowSet Rulebook::opened_by(const Step& step) const {
  RowSet opened = 0;
  for (const auto& [operands, own_rows] : openers_) {
    if (operands.concerns(step) && !operands.of(step).empty()) opened |= own_rows;
  }
  return opened;
}

// Only the latest instruction that touched the operand counts. Matrix instructions issue in order, so a short
// one cannot finish before a long one that precedes it.
std::optional<Clash> History::clash_in(RegisterRange operand, const Step& later, unsigned row_index,
                                       const Rulebook& rulebook) const {
  const Row& row = *rulebook.rows[row_index];
  for (auto recent = recent_.rbegin(); recent != recent_.rend(); ++recent) {
    if (!bit(recent->open_rows, row_index)) continue;
    for (const RegisterRange range : row.earlier.of(recent->step)) {
      if (!range.overlaps(operand)) continue;
      const Meeting meeting{rulebook.subtarget, recent->step,   later, operand,
                            recent->elapsed,    recent->between};
      const Waits waits = row.waits_for != nullptr ? row.waits_for(meeting) : row.waits;
      if (recent->elapsed >= waits.advised()) return std::nullopt;
      return Clash{&row, recent->step.instruction, std::max(range.first, operand.first), recent->elapsed,
                   waits};
    }
  }
  return std::nullopt;
}

std::vector<Clash> History::clashes_with(const Step& later, const Rulebook& rulebook) const {
  RowSet open_rows = 0;
  for (const Recent& recent : recent_) open_rows |= recent.open_rows;
  std::vector<Clash> clashes;
  for (const unsigned index : RowsOf(open_rows)) {
    const Operands& operands = rulebook.rows[index]->later;
    if (!operands.concerns(later)) continue;
    for (const RegisterRange operand : operands.of(later)) {
      if (const std::optional<Clash> clash = clash_in(operand, later, index, rulebook))
        clashes.push_back(*clash);
    }
  }
  return clashes;
}

void History::append(const Step& step, const Rulebook& rulebook) {
  const bool may_settle = step.is(kSalu) && !step.instruction->writes.empty();
  for (Recent& recent : recent_) {
    recent.elapsed += step.wait_states;
    recent.between |= step.kinds & (kMatrix | kAccVgprRead | kAccVgprWrite);
    recent.open_rows &= rulebook.unmet_after(recent.elapsed);
    if (may_settle && recent.step.is(kValu))
      recent.open_rows &= ~rows_settled_by(step, recent.step, recent.open_rows, rulebook);
  }
  std::erase_if(recent_, [](const Recent& recent) { return recent.open_rows == 0; });

  if (const RowSet opened = rulebook.opened_by(step)) recent_.push_back({step, 0, opened});
}

}  // namespace lanediff::hazard
