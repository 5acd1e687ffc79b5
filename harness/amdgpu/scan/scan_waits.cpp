// Keeps, for the start of each block, every access that may be in flight on some path to it.

#include <fmt/core.h>
#include "checks/block_footprints.h"
#include "checks/order/rules.h"
#include "checks/wait_rules.h"
#include "scan/exec_changes.h"
#include "scan/sightings.h"

namespace lanediff::scan {
namespace {

using Weight = Alarm::Weight;

// What it matters for. All but the first need addresses, and give notes.
enum class Role : u8 { Load, LdsStore, LdsCopy, GlobalStore, WriteBack };

struct Flight {
  const Instruction* instruction;
  Role role;
  // EXEC may have left all the lanes that it had.
  bool is_apart = false;
  RegisterRange result;
  PendingAccess pending;
  // How many conditions EXEC has entered since. An `else` of one of those stays within its lanes.
  u8 nesting = 0;

  auto identity() const { return std::tuple(instruction, role, is_apart); }
  auto key() const { return std::tuple(identity(), pending.order, pending.age, nesting); }
  bool operator==(const Flight& other) const { return key() == other.key(); }
  auto operator<=>(const Flight& other) const { return key() <=> other.key(); }
};

using Flights = std::vector<Flight>;

struct Objection {
  const Rule* rule;
  Weight weight;
  Flight flight;
  const Instruction* later;
};

void change_lanes(Flight& flight, ExecChange change, const Instruction& writer) {
  constexpr u8 kMostNesting = 8;
  if (change == ExecChange::Narrows) flight.nesting += flight.nesting < kMostNesting;
  if (change == ExecChange::Moves) flight.is_apart |= flight.nesting == 0 || !writer.opcode->writes_flag;
  if (change != ExecChange::Widens) return;
  flight.is_apart = false;
  // One that saves the mask is the first half of an `else`.
  flight.nesting -= flight.nesting != 0 && !writer.opcode->has(Trait::WritesExec);
}

// More than any one path has. Past that, one access stands for its like on other paths.
constexpr size_t kManyFlights = 192;

// For an access, those that it stands for.
using StandIns = std::map<const Instruction*, std::set<const Instruction*>>;

// Returns whether `known`, which is sorted, has grown.
bool join(Flights& known, const Flights& arriving, StandIns& stand_ins) {
  bool has_grown = false;
  for (const Flight& flight : arriving) {
    const auto next = std::ranges::lower_bound(known, flight.identity(), {}, &Flight::identity);
    auto place = next != known.end() && next->identity() == flight.identity() ? next : known.end();
    if (place == known.end() && known.size() >= kManyFlights) {
      place = std::ranges::find_if(known, [&](const Flight& other) {
        return other.instruction->opcode == flight.instruction->opcode &&
               other.result.first == flight.result.first && other.is_apart == flight.is_apart;
      });
      if (place != known.end()) stand_ins[place->instruction].insert(flight.instruction);
    }
    if (place == known.end()) {
      known.insert(next, flight);
      has_grown = true;
    } else {
      const PendingAccess before = place->pending;
      place->pending.join(flight.pending);
      has_grown |= place->pending != before || flight.nesting < place->nesting;
      place->nesting = std::min(place->nesting, flight.nesting);
    }
  }
  return has_grown;
}

class WaitScanner {
 public:
  WaitScanner(const KernelContext& context, const FlowGraph& graph, Sightings& sightings)
      : context_(context),
        graph_(graph),
        sightings_(sightings),
        counters_(context),
        caches_(context, /*spans_agents=*/true) {}

  void run() {
    std::vector<std::optional<Flights>> arrivals(graph_.blocks.size());
    std::vector<Objection> objections;
    Worklist work(graph_);
    arrivals[0].emplace();
    work.add(0);
    Flights flights;
    while (const std::optional<BlockId> id = work.take()) {
      flights = *arrivals[*id];
      for (const Instruction& instruction : graph_.instructions_of(graph_.blocks[*id])) {
        follow(flights, instruction, [&](const Objection& objection) {
          // A load is reported once, with its nearest use.
          if (sightings_.claim(*objection.rule, objection.weight, objection.flight.instruction, nullptr))
            objections.push_back(objection);
        });
      }
      for (const BlockId next : graph_.blocks[*id].successors) {
        const bool is_first = !arrivals[next];
        if (join(is_first ? arrivals[next].emplace() : *arrivals[next], flights, stand_ins_) || is_first)
          work.add(next);
      }
    }
    for (const Objection& objection : objections) report(objection);
    check_invalidations();
  }

 private:
  void follow(Flights& flights, const Instruction& instruction, const auto& object) const {
    if (instruction.opcode == nullptr) return;
    const bool is_access = is_memory(instruction.format);
    if (flights.empty() && !is_access) return;
    const PendingAccess issued = is_access ? counters_.issue(instruction) : PendingAccess{};
    check_registers(flights, instruction, issued, object);
    if (is_access || instruction.opcode->arrives_at_barrier()) check_memory(flights, instruction, object);
    if (instruction.opcode->control == Control::Wait) {
      const Counts counts = counters_.counts_of(instruction);
      for (Flight& flight : flights) flight.pending.wait(counts);
      std::erase_if(flights, [](const Flight& flight) { return flight.pending.is_done(); });
    } else if (is_access) {
      issue(flights, instruction, issued);
    } else if (!counters_.loads_hold_all_lanes && instruction.writes_exec()) {
      const ExecChange change = exec_change_of(graph_.code, instruction);
      for (Flight& flight : flights) {
        if (is_vector(flight.result.first)) change_lanes(flight, change, instruction);
      }
    }
  }

  void check_registers(Flights& flights, const Instruction& instruction, const PendingAccess& issued,
                       const auto& object) const {
    u64 touched = 0;
    for (const RegisterRange range : instruction.reads) touched |= footprint_of(range);
    for (const RegisterRange range : instruction.writes) touched |= footprint_of(range);
    if (touched == 0) return;
    std::erase_if(flights, [&](const Flight& flight) {
      if ((footprint_of(flight.result) & touched) == 0) return false;
      const Instruction& load = *flight.instruction;
      const Rule* rule = waits::rule_broken(counters_, load, flight.pending, instruction, issued);
      if (rule == nullptr) return false;
      // M0 says which registers a relative move means.
      const bool is_sure = !(flight.is_apart && instruction.opcode->lanes == LaneUse::Active) &&
                           !is_relative_move(instruction) && !is_relative_move(load);
      object({rule, is_sure ? Weight::Finding : Weight::Note, flight, &instruction});
      return is_sure;
    });
  }

  void check_memory(const Flights& flights, const Instruction& later, const auto& object) const {
    const bool is_barrier = later.opcode->arrives_at_barrier();
    const bool may_be_flag = is_vmem(later.format) && later.sources[kData] && later.is_coherent();
    for (const Flight& flight : flights) {
      const Rule* rule = nullptr;
      switch (flight.role) {
        case Role::Load: break;
        case Role::LdsStore: rule = is_barrier ? &waits::kBarrier : nullptr; break;
        case Role::LdsCopy: rule = later.format == Format::Ds ? &waits::kLdsCopy : nullptr; break;
        case Role::GlobalStore: rule = is_barrier ? &order::kAtBarrier : nullptr; break;
        case Role::WriteBack: rule = may_be_flag ? &order::kWriteBackInFlight : nullptr; break;
      }
      if (rule != nullptr) object({rule, Weight::Note, flight, &later});
    }
  }

  std::optional<Role> role_of(const Instruction& access) const {
    if (access.result) return Role::Load;
    if (access.addressing.to_lds) return Role::LdsCopy;
    if (is_vmem(access.format) && access.opcode->cache.writes_back) return Role::WriteBack;
    if (!access.sources[kData]) return {};
    if (access.format == Format::Ds) return Role::LdsStore;
    return access.format == Format::Global && !caches_.passes_stores_on() ? std::optional(Role::GlobalStore)
                                                                          : std::nullopt;
  }

  // An access stands for an earlier one of its role that returns before it, and has no other register.
  void issue(Flights& flights, const Instruction& access, const PendingAccess& issued) const {
    const std::optional<Role> role = role_of(access);
    const RegisterRange result = access.result.registers();
    for (Flight& flight : flights) flight.pending.grow_older(issued, counters_.limits);
    std::erase_if(flights, [&](const Flight& flight) {
      const bool is_covered =
          flight.role == role && result.first <= flight.result.first && flight.result.end() <= result.end() &&
          (role != Role::Load ||
           (!access.keeps_part_of_result() && counters_.returns_before(flight.pending, issued)));
      return is_covered || flight.pending.is_done();
    });
    if (role && !issued.is_done()) flights.push_back({&access, *role, false, result, issued});
  }

  // The shortest from `earlier` to an objection like this one, which it then replaces.
  std::optional<Path> find_path(const Instruction& earlier, Objection& objection) const {
    const auto advance = [&](Flights& flights, const Instruction& instruction) {
      bool has_arrived = false;
      follow(flights, instruction, [&](const Objection& other) {
        if (other.flight.instruction != &earlier || other.rule != objection.rule ||
            other.weight != objection.weight)
          return;
        objection = other;
        has_arrived = true;
      });
      std::erase_if(flights, [&](const Flight& flight) { return flight.instruction != &earlier; });
      return has_arrived ? Progress::Broken : flights.empty() ? Progress::Met : Progress::Open;
    };
    return shortest_path<Flights>(graph_, earlier, [](BlockId) { return std::array<Flights, 1>(); }, advance);
  }

  // Where an access has no possible path, one that it stands for may. The last are the likeliest.
  std::optional<Path> find_possible_path(Objection& objection) const {
    const Instruction* first = objection.flight.instruction;
    std::optional<Path> path = find_path(*first, objection);
    std::set<const Instruction*> seen{first};
    std::set<const Instruction*> waiting;
    const auto add_those_behind = [&](const Instruction* stand_in) {
      const auto behind = stand_ins_.find(stand_in);
      if (behind == stand_ins_.end()) return;
      std::ranges::copy_if(behind->second, std::inserter(waiting, waiting.end()),
                           [&](const Instruction* one) { return seen.insert(one).second; });
    };
    for (add_those_behind(first); path && path->is_ruled_out && !waiting.empty();) {
      const Instruction* other = waiting.extract(std::prev(waiting.end())).value();
      add_those_behind(other);
      Objection own = objection;
      if (std::optional<Path> its = find_path(*other, own); its && !its->is_ruled_out) {
        objection = own;
        return its;
      }
    }
    return path;
  }

  void report(Objection objection) {
    if (sightings_.is_full(*objection.rule)) return;
    const std::optional<Path> path = find_possible_path(objection);
    const Instruction& earlier = *objection.flight.instruction;
    const Site site{.instruction = objection.later};
    const std::string wait = counters_.needed_wait(objection.flight.pending);
    Alarm alarm = objection.flight.role == Role::Load
                      ? waits::explain(*objection.rule, earlier, site, wait, context_.subtarget())
                      : Alarm{.rule = objection.rule,
                              .site = site,
                              .earlier = &earlier,
                              .message = std::string(warning_of(objection.flight.role)),
                              .citation = waits::citation(earlier, context_.subtarget()),
                              .mend = fmt::format("put `{}` before the second instruction", wait)};
    alarm.weight = objection.weight;
    if (objection.flight.role == Role::Load && alarm.weight == Weight::Note)
      alarm.message += objection.flight.is_apart ? ", though perhaps in other lanes"
                                                 : ", unless M0 picks another register";
    sightings_.add(alarm, path);
  }

  static std::string_view warning_of(Role role) {
    switch (role) {
      case Role::LdsStore:
        return "a store to LDS is in flight at a barrier, and another wave may use its bytes";
      case Role::LdsCopy: return "LDS is used while a load into it is in flight, perhaps to the same bytes";
      case Role::GlobalStore: return "a store is in flight at a barrier, and another wave may use its bytes";
      default: return "a write-back is in flight at an access that may set a flag";
    }
  }

  void check_invalidations() {
    for (const FlowGraph::Block& block : graph_.blocks) {
      for (Index index = block.first; index < block.end && index + 1 < graph_.code.size(); ++index) {
        const Instruction& near = graph_.code[index];
        const Instruction& far = graph_.code[index + 1];
        if (!is_vmem(near.format) || !is_vmem(far.format) || caches_.invalidated_by(near) != kNearCache ||
            caches_.invalidated_by(far) != kFarCache ||
            !sightings_.claim(order::kInvalidationOrder, Weight::Note, &near, &far))
          continue;
        sightings_.add({.rule = &order::kInvalidationOrder,
                        .weight = Weight::Note,
                        .site = {.instruction = &far},
                        .earlier = &near,
                        .message = std::string(order::kInvalidationOrder.summary),
                        .mend = "exchange the two"});
      }
    }
  }

  const KernelContext& context_;
  const FlowGraph& graph_;
  Sightings& sightings_;
  const WaitCounters counters_;
  const CacheHierarchy caches_;
  StandIns stand_ins_;
};

}  // namespace

void scan_waits(const KernelContext& context, const FlowGraph& graph, Sightings& sightings) {
  WaitScanner(context, graph, sightings).run();
}

}  // namespace lanediff::scan
