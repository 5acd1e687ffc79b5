#include "explain/last_writers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "emulator/address_map.h"
#include "explain/location.h"

namespace lanediff {
namespace {

constexpr size_t kMaxVisited = 80;
constexpr size_t kNearestShown = 6;
constexpr size_t kRemarksShown = 2;

// One execution of an instruction in the history.
struct Position {
  size_t moment;
  size_t index;

  auto operator<=>(const Position&) const = default;
};

// In rising order of interest.
enum class Interest : u8 { None, Skipped, OneLaneForAll, ChangedWhileOff, Unwritten };

struct Node {
  Position position;
  unsigned lane;
  // The node that reads its result.
  size_t reader;
  Reg reg = 0;
  Interest interest = Interest::None;
  std::string remark;
  bool is_skipped_write = false;
};

bool contains(const std::vector<RegisterRange>& ranges, Reg reg) {
  return std::ranges::any_of(ranges, [&](RegisterRange range) { return range.contains(reg); });
}

// Both halves of a 64-bit result, and else the register alone.
RegisterRange value_holding(Reg reg, const Instruction& writer) {
  for (const RegisterRange range : writer.writes) {
    if (range.count == 2 && range.contains(reg)) return range;
  }
  return {reg, 1};
}

// A widened load reaches into padding with its last words only.
bool is_given_word(const Dispatch& dispatch, u64 address) {
  const auto is_within = [&](u64 start, u64 size) { return start <= address && address + 4 <= start + size; };
  for (size_t i = 0; i < dispatch.buffer_addresses.size(); ++i) {
    if (is_within(dispatch.buffer_addresses[i], dispatch.launch.buffers[i].initial.size())) return true;
  }
  return is_within(kKernargBase, dispatch.kernargs.size());
}

class Walk {
 public:
  Walk(const Dispatch& dispatch, const History& history, const std::vector<RegisterRange>& registers,
       unsigned lane)
      : dispatch_(dispatch), history_(history) {
    const size_t last = history.moments.size() - 1;
    nodes_.push_back({{last, history.moments[last].block->instructions.size() - 1}, lane, 0});
    follow_all(0, registers, lane);
    for (size_t next = 1; next < nodes_.size() && nodes_.size() < kMaxVisited; ++next) {
      if (!nodes_[next].is_skipped_write) follow_sources(next);
    }
  }

  // In the order found, which is nearest first. The first is the instruction that the walk starts from.
  const std::vector<Node>& nodes() const { return nodes_; }
  const Moment& moment(Position at) const { return history_.moments[at.moment]; }
  const Instruction& instruction(Position at) const { return moment(at).block->instructions[at.index]; }
  u64 step(Position at) const { return moment(at).clock - (moment(at).block->length - 1 - at.index); }

 private:
  bool is_last(Position at) const { return at.index + 1 == moment(at).block->instructions.size(); }

  bool step_back(Position& at) const {
    if (at.index == 0 && at.moment == 0) return false;
    if (at.index == 0) at.index = history_.moments[--at.moment].block->instructions.size();
    --at.index;
    return true;
  }

  // A loop's instructions are shown once.
  void add(Node node) {
    const bool is_known = std::any_of(nodes_.begin() + 1, nodes_.end(), [&](const Node& known) {
      return instruction(known.position).address == instruction(node.position).address &&
             known.interest >= node.interest && (!known.is_skipped_write || node.is_skipped_write);
    });
    if (!is_known) nodes_.push_back(std::move(node));
  }

  void mark_unwritten(size_t node, std::string remark) {
    if (nodes_[node].interest == Interest::Unwritten) return;
    nodes_[node].interest = Interest::Unwritten;
    nodes_[node].remark = std::move(remark);
  }

  void follow_all(size_t reader, const std::vector<RegisterRange>& ranges, unsigned lane) {
    for (const RegisterRange range : ranges) {
      for (Reg reg = range.first; reg < range.end(); ++reg) follow(reader, reg, lane);
    }
  }

  void follow(size_t reader, Reg reg, unsigned lane) {
    const Instruction& reading = instruction(nodes_[reader].position);
    bool has_skipped = false;
    for (Position at = nodes_[reader].position; step_back(at);) {
      if (!contains(instruction(at).writes, reg)) continue;
      const bool is_on =
          bit(is_last(at) && is_vector(reg) ? moment(at).lanes_written : moment(at).exec, lane);
      if (is_vector(reg) && !is_on) {
        if (!has_skipped && instruction(at).opcode->lanes == LaneUse::Active) {
          add({at, lane, reader, reg, Interest::Skipped,
               fmt::format("lane {} is off, and keeps its older {}", lane, register_name(reg)), true});
          has_skipped = true;
        }
        continue;
      }
      Node node{at, lane, reader, reg};
      if (!is_on && !is_salu(reading.format) && reg != kExec && reg != kExec + 1) {
        node.interest = Interest::ChangedWhileOff;
        node.remark = fmt::format("{} changes while lane {} is off", register_name(reg), lane);
      }
      return add(std::move(node));
    }
    const bool is_preset = std::ranges::any_of(
        history_.preset, [&](PresetRegister preset) { return preset.reg == reg && bit(preset.lanes, lane); });
    if (is_preset || !history_.is_complete) return;
    mark_unwritten(reader,
                   register_name(reg) + (is_vector(reg) ? fmt::format(" was never written in lane {}", lane)
                                                        : " was never written"));
  }

  void follow_sources(size_t index) {
    const Node node = nodes_[index];
    const Instruction& writer = instruction(node.position).writer_of(node.reg);
    const Moment& when = moment(node.position);
    if (!is_last(node.position)) return follow_all(index, writer.reads, node.lane);
    if (writer.opcode->memory.kind == MemoryOperation::Kind::Store) return follow(index, node.reg, node.lane);
    if (follow_memory(index)) return;
    // A register that is two of the sources is read in the other lane only once.
    bool is_routed = !when.routing;
    for (const RegisterRange range : writer.reads) {
      unsigned lane = node.lane;
      if (!is_routed && range.first == when.routing->data) {
        lane = when.routing->source_lane[lane];
        is_routed = true;
      }
      if (writer.opcode->has(Trait::ScalarResult) && is_vector(range.first)) {
        lane = std::countr_zero(when.lanes_used);
        if (lane != node.lane && when.lanes_used != 0 && node.interest < Interest::OneLaneForAll) {
          nodes_[index].interest = Interest::OneLaneForAll;
          nodes_[index].remark =
              fmt::format("lane {} gets lane {}'s {}", node.lane, lane, register_name(range.first));
        }
      }
      if (lane != Dpp::kNoLane) follow_all(index, {range}, lane);
    }
  }

  // From a load of scratch or LDS to the wave's own store of those bytes. Returns false if there is none.
  bool follow_memory(size_t index) {
    const Node node = nodes_[index];
    const unsigned lane = is_vector(node.reg) ? node.lane : 0;
    const std::vector<RecordedAccess>& accesses = moment(node.position).accesses;
    const auto load = std::ranges::find_if(accesses, [&](const RecordedAccess& access) {
      return access.data.contains(node.reg) && bit(access.lanes, lane);
    });
    if (load == accesses.end()) return false;
    const u64 address = load->addresses[lane] + 4 * (node.reg - load->data.first);
    if (load->reads_padding && (load->space != Access::Space::Global || !is_given_word(dispatch_, address)))
      mark_unwritten(index, "it loads past the end, into padding that was never written");
    if (bit(load->unwritten_lanes, lane))
      mark_unwritten(index, fmt::format("LDS byte {} was never written", load->addresses[lane]));
    if (load->space == Access::Space::Global) return false;
    const bool is_scratch = load->space == Access::Space::Scratch;
    for (size_t earlier = node.position.moment; earlier-- > 0;) {
      const Moment& then = history_.moments[earlier];
      for (const RecordedAccess& store : then.accesses) {
        if (store.space != load->space || store.kind != MemoryOperation::Kind::Store || store.data.count == 0)
          continue;
        for (const unsigned storing : LanesOf(store.lanes & (is_scratch ? lane_bit(lane) : ~u64{0}))) {
          const u64 offset = address - store.addresses[storing];
          if (offset >= store.bytes) continue;
          add({{earlier, then.block->instructions.size() - 1},
               storing,
               index,
               static_cast<Reg>(store.data.first + offset / 4)});
          return true;
        }
      }
    }
    if (is_scratch && history_.is_complete)
      mark_unwritten(index, fmt::format("scratch byte {} was never written in lane {}", address, lane));
    return false;
  }

  const Dispatch& dispatch_;
  const History& history_;
  std::vector<Node> nodes_;
};

}  // namespace

Chain follow_last_writers(const Dispatch& dispatch, const History& history,
                          const std::vector<RegisterRange>& registers, unsigned lane) {
  const Walk walk(dispatch, history, registers, lane);
  const std::vector<Node>& nodes = walk.nodes();
  std::vector<bool> is_shown(nodes.size());
  std::fill_n(is_shown.begin(), std::min(nodes.size(), kNearestShown + 1), true);
  size_t remarks = 0;
  for (const Interest interest :
       {Interest::Unwritten, Interest::ChangedWhileOff, Interest::OneLaneForAll, Interest::Skipped}) {
    for (size_t i = 0; i < nodes.size() && remarks < kRemarksShown; ++i) {
      if (nodes[i].interest != interest) continue;
      ++remarks;
      for (size_t on_the_way = i; !is_shown[on_the_way]; on_the_way = nodes[on_the_way].reader)
        is_shown[on_the_way] = true;
    }
  }

  std::map<Position, const Node*, std::greater<>> shown;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!is_shown[i]) continue;
    const Node*& slot = shown[nodes[i].position];
    if (slot == nullptr || slot->interest < nodes[i].interest) slot = &nodes[i];
  }
  Chain chain;
  for (const auto& [position, node] : shown) {
    const bool needs_lane =
        node->lane != lane && node->remark.empty() && !is_salu(walk.instruction(position).format);
    chain.steps.push_back({node->is_skipped_write ? "skipped" : "from",
                           locate(dispatch, walk.instruction(position)), walk.moment(position).exec,
                           needs_lane ? fmt::format("in lane {}", node->lane) : node->remark,
                           walk.step(position)});
    // The first step reads the registers, and each other has written one.
    chain.probes.push_back(node == nodes.data()
                               ? Probe{walk.step(position), lane, registers}
                               : Probe{walk.step(position) + 1,
                                       node->lane,
                                       {value_holding(node->reg, walk.instruction(position))}});
    chain.reaches_unwritten |= node->interest == Interest::Unwritten;
  }
  return chain;
}

}  // namespace lanediff
