#pragma once

// Holds each access against the earlier ones to its bytes, and against what the IR says of them.

#include "checks/order/ledger.h"
#include "checks/order/memory_order.h"

namespace lanediff::order {

// One lane's part in the access that is being made.
struct Touch {
  Site site;
  const View& view;
  unsigned lane;
  u64 address;
  std::span<const u8> content;
};

// A SequentialPair by its addresses, and the write once it is made.
struct SequentialAccesses {
  unsigned lane;
  u64 write;
  u64 read;
  Distance distance;
  bool updates;
  const Event* event = nullptr;
  bool is_checked = false;
};

class Conflicts {
 public:
  Conflicts(const Dispatch& dispatch, Ledger& ledger, const SourceOrder* source, Alarms& alarms);

  bool has_seen_flags() const { return has_seen_flags_; }
  bool has_source() const { return source_ != nullptr; }
  // Compilers widen an atomic on a byte to its dword, which leaves the other bytes as they were.
  bool is_beside_last_atomic(const Touch& touch, const Cell& cell) const {
    return ledger_.cell_bytes == 1 && touch.content[0] == cell.before_store[0];
  }
  // Those of that wave whose places other waves contend for, and at a scope that needs a wait.
  std::vector<SequentialAccesses> sequential_accesses(u64 workgroup, unsigned wave) const;
  void check_sequential_read(const Touch& touch, const SequentialAccesses& pair);
  void check_read(const Touch& touch, Cell& cell);
  void check_write(const Touch& touch, const Cell& cell);
  void raise(const Conflict& conflict, Alarm::Weight weight = Alarm::Weight::Finding);
  // Once the instruction has run, so that memory holds what it stored.
  void end_instruction() {
    if (!open_.empty()) keep_open_suspects();
  }
  std::vector<Suspect> take_suspects(bool is_whole_run);

 private:
  // Where the old value of a read may come from.
  struct Gap {
    const Rule* rule = nullptr;
    u8 caches = 0;
  };

  struct OpenSuspect {
    Suspect suspect;
    // Beside each byte of the reordering.
    std::vector<const u8*> content;
    bool takes_new_values = false;
  };

  std::optional<Sharing> sharing_at(u64 address) const;
  void check_collecting_update(const Touch& touch, const Cell& cell);
  Gap gap_to(const Event& store, const Touch& touch);
  Gap gap_to(u32 store, const Touch& touch);
  void check_read_of_data(const Touch& touch, u32 store, Sharing sharing);
  u8 caches_with_old_line(const Event& store, const Touch& touch, Gap gap);
  bool has_seen(const Touch& touch, const Cell& cell) const;
  void check_ordered_read(const Touch& touch, const Cell& cell, Gap gap);
  void check_unordered_read(const Touch& touch, Cell& cell, u8 caches);
  const u8* value_to_wait_on(const Touch& touch, const Cell& cell);
  void check_overwrite(const Touch& touch, u32 earlier, const Cell& cell);
  // `old` is the cell's content before the store. An earlier load that is reordered finds the new content.
  void suspect(Suspect suspect, const Touch& touch, const u8* old);
  void keep_open_suspects();

  const Dispatch& dispatch_;
  Ledger& ledger_;
  const SourceOrder* source_;
  Alarms& alarms_;
  // The buffers that the IR has waves share, by their ends.
  std::map<u64, const std::vector<Sharing>*> shared_buffers_;
  bool has_seen_flags_ = false;
  std::vector<OpenSuspect> open_;
  using Pair = std::tuple<std::string_view, u64, u64>;
  std::map<Pair, std::vector<Suspect>> suspects_;
  std::set<std::pair<Pair, Alarm::Weight>> raised_;
  // Flags that only a later write-back can save, by their stores, and when each was first seen.
  std::map<u32, std::pair<Conflict, Moment>> dirty_flags_;
  // Of the last update so far of each place that the IR collects, by its address.
  std::map<u64, Conflict> early_collectors_;
  // Most lanes meet the same store as their neighbours.
  struct {
    u32 store = 0;
    Site site;
    Gap gap;
  } last_read_;
};

}  // namespace lanediff::order
