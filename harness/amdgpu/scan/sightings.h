#pragma once

#include "checks/alarm.h"
#include "scan/scan.h"
#include "scan/shortest_path.h"

namespace lanediff::scan {

// What the scanners of one kernel have seen: the first findings of each rule, and one note.
class Sightings {
 public:
  Sightings(const KernelContext& context, const ScanSettings& settings)
      : context_(context), settings_(settings) {}

  // Whether it is new, and worth a search for its path.
  bool claim(const Rule& rule, Alarm::Weight weight, const Instruction* earlier, const Instruction* later);
  bool is_full(const Rule& rule) const;
  void add(Alarm alarm, const std::optional<Path>& path = {});
  void give_up(std::string why);

  Scan finish() &&;

 private:
  struct Tally {
    size_t findings = 0;
    bool is_ignored = false;
    bool has_claimed_note = false;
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
