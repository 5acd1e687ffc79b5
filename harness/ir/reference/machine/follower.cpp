#include "reference/machine/follower.h"

#include "reference/machine/machine.h"
#include "reference/machine/op_meanings.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/floats.h"
#include "reference/machine/operations/memory.h"
#include "support/scrambled.h"

namespace lanediff::reference {
namespace {

using solve::Kind;
using solve::Term;
using solve::TermId;

constexpr u64 kLongestCopy = 512;

Term typed(unsigned width, Format format, u64 value) {
  return {.width = static_cast<u8>(width),
          .mantissa_bits = static_cast<u8>(format != Format::None ? mantissa_bits(format) : 0),
          .value = value};
}

std::optional<u64> by_rule(const void* context, std::span<const u64> inputs) try {
  const Op& op = *static_cast<const Op*>(context);
  std::array<Scalar, Term::kMostInputs> scalars;
  for (size_t i = 0; i < inputs.size(); ++i) scalars[i].bits = inputs[i];
  const Scalar result = op.rule(op, scalars.data());
  return result.is_poison() ? std::nullopt : std::optional(result.bits);
} catch (const Stop&) {
  return std::nullopt;
}

std::optional<solve::Place> place_of(Machine& machine, u64 address) {
  for (u32 i = 0; const Entry::Parameter& parameter : machine.entry.parameters) {
    if (const u64 offset = address - kArgumentsAddress - parameter.offset; offset < parameter.size)
      return solve::Place{i, offset};
    ++i;
  }
  const Region* page = machine.memory.made_page(address);
  if (page == nullptr || page->history.last_storer(address - page->base) != 0) return std::nullopt;
  return solve::Place{.offset = address};
}

u64 key_of(const Wave& wave, const Op& op) {
  return scrambled(std::bit_cast<std::uintptr_t>(&op)) + wave.calls();
}

// The width of one of an operation's inputs that is a constant.
unsigned width_of_input(const Op& op, Kind kind, size_t index) {
  if (kind == Kind::Select) return index == 0 ? 1 : op.width;
  return op.input_width != 0 && (kind != Kind::Opaque || index == 0) ? op.input_width : 64;
}

}  // namespace

Follower::Follower(Following& following) : following_(following) {
  following.traces.assign(std::popcount(following.followed.lanes), {});
  for (const unsigned lane : Each{following.followed.lanes})
    lanes_.push_back({lane, lanes_.size(), following.traces[lanes_.size()]});
}

void Follower::start(Wave& wave) {
  Slot slot = 0;
  for (u32 i = 0; const Entry::Parameter& parameter : wave.machine.entry.parameters) {
    slot -= parameter.is_by_reference ? 1 : 0;
    for (const Field& field : parameter.fields) {
      const Register& value = wave[{.slot = --slot}];
      if (field.is_pointer) continue;
      for (Lane& lane : lanes_) {
        terms_[&value][lane.seat] = lane.trace.variable({i, field.offset, static_cast<u8>(field.size())},
                                                        typed(field.width, field.format, value.value(0)));
      }
    }
    ++i;
  }
}

TermId Follower::term_of(const Lane& lane, const Register& value) const {
  const auto found = terms_.find(&value);
  const TermId term = found != terms_.end() ? found->second[lane.seat] : 0;
  return lane.trace.formula[term].value == value.value(lane.number) ? term : 0;
}

void Follower::moved(const Register& to, const Register& from, LaneMask lanes) {
  const auto found = terms_.find(&from);
  if (found == terms_.end() && !terms_.contains(&to)) return;
  const Terms taken = found != terms_.end() ? found->second : Terms{};
  Terms& terms = terms_[&to];
  for (const Lane& lane : lanes_) {
    if (bit(lanes, lane.number)) terms[lane.seat] = taken[lane.seat];
  }
}

void Follower::entered(u32 block, LaneMask lanes) {
  if ((lanes & following_.followed.lanes) != 0) following_.blocks.insert(block);
}

void Follower::step(Wave& wave, const Op& op) {
  // A guard runs the operation after it.
  const Op& acting = op.run == run_guard ? (&op)[1] : op;
  LaneMask active = wave.active;
  if (op.run == run_guard) active = wave[op.inputs[0]].lanes_with(1, active);
  const bool is_branch = op.run == run_branch || op.run == run_switch;
  const bool leaves_block = is_branch || op.run == run_jump || op.run == run_call || op.run == run_return ||
                            op.run == run_end_of_program;
  const bool is_move = op.run == run_keep || op.run == run_copy;
  for (Lane& lane : lanes_) {
    if (is_branch && bit(active, lane.number)) note_branch(wave, op, lane);
  }
  if (is_move) moved(wave.result(op), wave[op.inputs[0]], active);
  if (op.run == run_call) terms_.erase(&wave.result(op));
  op.run(wave, op);
  if (wave.state == Wave::State::Ended) throw Stop{ReferenceRun::End::StepLimit};
  if (leaves_block || is_move || (active & following_.followed.lanes) == 0) return;

  const auto is_known = [&](const Operand& input) { return terms_.contains(&wave[input]); };
  const bool is_access = acting.run == run_load || acting.run == run_store || acting.run == run_copy_memory;
  Terms made{};
  if (is_access || std::ranges::any_of(acting.inputs, is_known)) {
    for (Lane& lane : lanes_) {
      if (bit(active, lane.number) && !lane.trace.is_full()) made[lane.seat] = follow(wave, acting, lane);
    }
  }
  if (made == Terms{}) {
    terms_.erase(&wave.result(acting));
  } else {
    terms_[&wave.result(acting)] = made;
  }
}

void Follower::note_branch(const Wave& wave, const Op& op, Lane& lane) {
  const TermId condition = lane.trace.is_full() ? 0 : term_of(lane, wave[op.inputs[0]]);
  if (condition == 0) return;
  const Term own = lane.trace.formula[condition];
  const auto add_way = [&](u64 edge, u64 value) {
    if (value == own.value) return;
    lane.trace.add({.key = key_of(wave, op) + edge,
                    .a = condition,
                    .b = lane.trace.formula.constant(value, own.width),
                    .block = wave.block_behind(op.immediate + edge)});
  };
  u64 past_all_cases = 0;
  for (size_t i = 1; i < op.inputs.size(); ++i) {
    add_way(i, op.inputs[i].constant->values[0]);
    past_all_cases = std::max(past_all_cases, op.inputs[i].constant->values[0] + 1);
  }
  add_way(0, op.run == run_switch ? past_all_cases : 1);
  if (op.run == run_branch) add_way(1, 0);
  lane.trace.conditions.push_back(condition);
}

u64 Follower::address_in(const Wave& wave, const Operand& pointer, Space space, Lane& lane) {
  if (const TermId term = term_of(lane, wave[pointer])) lane.trace.addresses.push_back(term);
  return wave[pointer].value(lane.number) + (is_segment(space) ? window_of(space) : 0);
}

TermId Follower::follow(Wave& wave, const Op& op, Lane& lane) {
  const auto inputs = [&](u64 address) { return place_of(wave.machine, address); };
  const auto address = [&] { return address_in(wave, op.inputs[0], op.space, lane); };
  if (op.run == run_store) {
    lane.memory.store(address() + op.immediate, (op.width + 7) / 8, term_of(lane, wave[op.inputs[1]]));
  } else if (op.run == run_copy_memory) {
    lane.memory.copy(address(), address_in(wave, op.inputs[1], static_cast<Space>(op.immediate), lane),
                     std::min(wave[op.inputs[2]].value(lane.number), kLongestCopy), inputs);
  } else if (op.run == run_load || op.run == run_atomic) {
    const u64 at = address() + op.immediate;
    if (op.run == run_load && !op.has(kPointer))
      return lane.memory.load(lane.trace, at, typed(op.width, op.format, wave.result(op).value(lane.number)),
                              inputs);
  } else if (op.run == run_buffer_address) {
    for (const Operand& offset : std::span(op.inputs).last(3)) address_in(wave, offset, Space::Global, lane);
  } else if (op.rule != nullptr) {
    return follow_rule(wave, op, lane);
  } else if (op.width != 0) {
    // Such as readfirstlane of a value that is uniform anyway.
    const TermId first = term_of(lane, wave[op.inputs[0]]);
    const Term& own = lane.trace.formula[first];
    if (own.width == op.width && own.value == wave.result(op).value(lane.number)) return first;
  }
  return 0;
}

TermId Follower::follow_rule(Wave& wave, const Op& op, Lane& lane) {
  const Register& result = wave.result(op);
  if (op.inputs.size() > Term::kMostInputs || bit(result.poisoned | result.blank, lane.number)) return 0;
  solve::Formula& formula = lane.trace.formula;
  Term term = typed(op.width, op.format, result.value(lane.number));
  std::array<u64, Term::kMostInputs> values{};
  for (const Operand& input : op.inputs) {
    values[term.input_count] = wave[input].value(lane.number);
    term.input_room[term.input_count++] = term_of(lane, wave[input]);
  }
  if (op.rule == exclude_classes_rule) return term.input_room[0];
  if (term.input_room == decltype(term.input_room){} ||
      by_rule(&op, std::span(values).first(term.input_count)) != term.value)
    return 0;

  const OpMeaning meaning = meaning_of(op);
  for (size_t i = 0; i < term.input_count; ++i) {
    TermId& input = term.input_room[i];
    const bool is_operand = i == 0 || (i == meaning.second && meaning.role);
    if (input == 0) {
      input =
          formula.add(typed(is_operand && meaning.role ? op.input_width : width_of_input(op, meaning.kind, i),
                            is_operand ? op.input_format : Format::None, values[i]));
    } else if (is_operand && op.input_format != Format::None && formula[input].mantissa_bits == 0) {
      // A cast between integers and floats is no operation.
      Term as_float = formula[formula.apply(Kind::Resize, formula[input].width, {input})];
      as_float.mantissa_bits = mantissa_bits(op.input_format);
      input = formula.add(as_float);
    }
  }
  if (meaning.role && formula[term.input_room[0]].width > 1) {
    lane.trace.add({.role = *meaning.role,
                    .key = key_of(wave, op),
                    .a = term.input_room[0],
                    .b = term.input_room[meaning.second],
                    .is_signed = meaning.is_signed,
                    .detail = mantissa_bits(op.format)});
  }
  term.kind = meaning.kind;
  term.never_wraps_signed = op.has(kNoSignedWrap);
  term.never_wraps_unsigned = op.has(kNoUnsignedWrap);
  term.compute = by_rule;
  term.context = &op;
  return formula.add(term);
}

}  // namespace lanediff::reference
