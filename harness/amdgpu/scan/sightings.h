#pragma once

#include "checks/alarm.h"
#include "scan/scan.h"
#include "scan/shortest_path.h"

namespace lanediff::scan {

// What the scanners of one kernel have seen: a finding for each rule and pair of instructions, and one note
// for each rule.
class Sightings {
 public:
  Sightings(const KernelContext& context, const ScanSettings& settings)
      : context_(context), settings_(settings) {}

  // Whether it is new and worth explaining. If so, `add` must follow.
  bool claim(const Rule& rule, Alarm::Weight weight, const Instruction* earlier, const Instruction& later);
  void add(const Alarm& alarm, const std::optional<Path>& path = {});
  void give_up(std::string why);

  Scan finish() &&;

 private:
  struct Tally {
    size_t findings = 0;
    bool has_note = false;
  };

  const KernelContext& context_;
  const ScanSettings& settings_;
  std::map<const Rule*, Tally> tallies_;
  std::set<std::tuple<const Rule*, const Instruction*, const Instruction*>> pairs_;
  Scan scan_;
};

// One file each.
void scan_waits(const KernelContext& context, const FlowGraph& graph, Sightings& sightings);
void scan_hazards(const KernelContext& context, const FlowGraph& graph, Sightings& sightings);
void scan_clauses(const KernelContext& context, const FlowGraph& graph, std::optional<bool> xnack,
                  Sightings& sightings);

}  // namespace lanediff::scan
