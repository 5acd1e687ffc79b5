#include "reference/machine/outcome.h"

#include "reference/machine/machine.h"

namespace lanediff::reference {
namespace {

using End = ReferenceRun::End;

constexpr unsigned kMaxRunsForOpenSets = 8;
constexpr size_t kMostNewStarts = 3;

ReferenceRun attempt(const Program& program, const Entry& entry, const Launch& launch,
                     const ReferenceOptions& options, Order order, OpenSets& open_sets,
                     FollowedObjects& followed, const SiteNamer& name_site, u64 stride = 1) {
  ReferenceRun run;
  std::optional<Machine> machine;
  try {
    machine.emplace(program, entry, launch, options, order, open_sets, followed);
    machine->run(stride);
  } catch (const NeedsHistory& need) {
    machine.reset();
    open_sets.abandon_run();
    followed.some.push_back(need.object);
    followed.all = followed.some.size() == kMostNewStarts;
    return attempt(program, entry, launch, options, order, open_sets, followed, name_site, stride);
  } catch (const Stop& stop) {
    end_with(run, stop, name_site);
  } catch (const std::bad_alloc&) {
    end_with(run, {End::Unknown, "how to run this in the memory that there is"}, name_site);
  }
  if (!machine) return run;
  machine->report(run);
  if (const auto& choice = machine->open_choice)
    run.open_choice = fmt::format("{}, at {}", choice->cause, name_site(choice->site));
  return run;
}

// A few orders show only that a buffer depends on them, not which of its bytes could.
void include_order(ReferenceRun& run, const ReferenceRun& other) {
  if (!run.open_choice) run.open_choice = other.open_choice;
  run.has_agent_scope |= other.has_agent_scope;
  for (size_t i = 0; i < run.buffers.size(); ++i) {
    std::vector<Sharing>& sharing = run.sharing.bytes[i];
    sharing.resize(std::max(sharing.size(), other.sharing.bytes[i].size()));
    for (size_t at = 0; at < other.sharing.bytes[i].size(); ++at)
      sharing[at] = std::max(sharing[at], other.sharing.bytes[i][at]);
    Bytes expected = run.buffers[i];
    const Bytes& found = other.buffers[i];
    for (const auto& [offset, type, error] : run.approximations[i]) {
      if (!(std::fabs(float_at(type, &expected[offset]) - float_at(type, &found[offset])) > error))
        std::copy_n(&found[offset], size_of(type), &expected[offset]);
    }
    for (const std::vector<bool>* flags : {&run.undefined[i], &run.unsettled[i]}) {
      for (size_t at = 0; at < flags->size(); ++at) {
        if ((*flags)[at]) expected[at] = found[at];
      }
    }
    if (expected != found || run.undefined[i] != other.undefined[i]) {
      run.unsettled[i].assign(expected.size(), true);
      run.undefined[i].clear();
    }
  }
}

}  // namespace

void end_with(ReferenceRun& run, const Stop& stop, const SiteNamer& name_site) {
  run.end = stop.end;
  run.fault = stop.fault;
  run.message = stop.end == End::Unknown ? "the IR interpreter does not know " + stop.message : stop.message;
  if (stop.site != 0 && stop.end != End::StepLimit) run.message += ", at " + name_site(stop.site);
  if (stop.other_site != 0 && stop.other_site != stop.site)
    run.message += " and " + name_site(stop.other_site);
}

ReferenceRun run_launch(const Program& program, const Entry& entry, const Launch& launch,
                        const ReferenceOptions& options, const SiteNamer& name_site) {
  OpenSets open_sets;
  // Memory is made up only once.
  FollowedObjects followed{.all = options.memory_maker != nullptr};
  ReferenceRun run = attempt(program, entry, launch, options, Order::Forward, open_sets, followed, name_site);
  if (run.sampled_workgroups > 1 && options.memory_maker == nullptr) {
    // Faults are likelier at a grid's far end than in its first few workgroups. This takes half as long.
    const u64 stride = 2 * volume(launch.grid) / run.sampled_workgroups;
    ReferenceRun spread =
        attempt(program, entry, launch, options, Order::Forward, open_sets, followed, name_site, stride);
    spread.message = run.message;
    if (spread.sampled_workgroups != 0) return spread;
    run.sampled_workgroups = 0;
  }
  for (unsigned runs = 1; run.finished() && !run.open_choice && open_sets.wants_another_run(); ++runs) {
    if (options.memory_maker != nullptr || runs == kMaxRunsForOpenSets) {
      run.open_choice = "the lanes that leave a loop on different trips may run an operation together";
    } else {
      run = attempt(program, entry, launch, options, Order::Forward, open_sets, followed, name_site);
    }
  }
  if (!run.finished() || !run.may_depend_on_order || run.open_choice) return run;
  if (options.memory_maker != nullptr) {
    run.open_choice = "the order of volatile or atomic accesses may matter";
    return run;
  }
  for (const Order order : {Order::Backward, Order::Interleaved}) {
    ReferenceRun other = attempt(program, entry, launch, options, order, open_sets, followed, name_site);
    if (other.end == End::Undefined) return other;
    if (!other.finished()) {
      run.open_choice = "in another order of volatile or atomic accesses, " + other.message;
      break;
    }
    include_order(run, other);
  }
  return run;
}

}  // namespace lanediff::reference
