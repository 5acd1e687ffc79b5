#include "reference/machine/lookahead.h"

namespace lanediff::reference {
namespace {

constexpr u64 kMostBytesCopied = u64{256} << 20;

}  // namespace

Lookahead::Lookahead(const Machine& main, const ReferenceOptions& options, u64 next) {
  u64 bytes = 1;
  for (const Region* buffer : main.memory.buffers()) bytes += buffer->size;
  const u64 left = volume(main.launch.grid) - next;
  const u64 count = std::min({u64{options.threads}, left, 1 + kMostBytesCopied / bytes});
  for (u64 i = 1; i < count; ++i) {
    Share& share = shares_.emplace_back();
    share.first = next + left * i / count;
    share.end = next + left * (i + 1) / count;
    share.has_ended = std::async(std::launch::async, [&] {
      // Whatever stops a share will stop the main run too, which reports it.
      try {
        share.machine.emplace(main.program, main.entry, main.launch, options, main.order, share.open_sets,
                              main.followed);
        return share.machine->run_apart(share.first, share.end, is_over_);
      } catch (const Stop&) {
        return false;
      } catch (const NeedsHistory&) {
        return false;
      } catch (const std::bad_alloc&) {
        return false;
      }
    });
  }
}

u64 Lookahead::catch_up(Machine& main, u64 next) {
  while (!shares_.empty() && shares_.front().first <= next) {
    Share& share = shares_.front();
    if (share.first == next && share.has_ended.get() && main.take_over(*share.machine)) next = share.end;
    shares_.pop_front();
  }
  return next;
}

}  // namespace lanediff::reference
