#include "checks/order/sharing_map.h"

#include <algorithm>
#include <thread>

#include "support/simd.h"

namespace lanediff::order {
namespace {

// A mark has these in its low bits, and the wave's number above them.
enum Use : u32 { kLoad = 1, kStore = 2, kAtomic = 4, kScalarLoad = 8, kUses = 15 };
constexpr u32 kManyWaves = ~u32{kUses};

// For each region and thread. A region that is written after more loads than this needs another run.
constexpr size_t kMostEarlyLoads = 1 << 14;

bool is_of_many(u32 mark) { return (mark & kManyWaves) == kManyWaves; }

// A vector store leaves even its own wave's scalar cache stale.
bool is_handed_over(u32 mark) {
  return ((mark & (kStore | kAtomic)) != 0) &
         ((is_of_many(mark) & ((mark & kUses) != kAtomic)) | ((mark & kScalarLoad) != 0));
}

u32 with_mark(u32 old, u32 mark) {
  const bool is_alone = (old == 0) | ((old ^ mark) <= kUses);
  return old | mark | (is_alone ? 0 : kManyWaves);
}

[[gnu::always_inline]] inline bool add_mark(u32* marks, u64 count, u32 mark) {
  for (u64 i = 0; i < count; ++i) marks[i] = with_mark(marks[i], mark);
  return true;
}

}  // namespace

class SharingMap::Recorder final : public Observer {
 public:
  explicit Recorder(SharingMap& map) : map_(map), early_loads_(map.regions_.size()) {}

  ~Recorder() override {
    const std::scoped_lock lock(map_.early_loads_mutex_);
    for (size_t i = 0; i < early_loads_.size(); ++i)
      map_.regions_[i].early_loads.insert(map_.regions_[i].early_loads.end(), early_loads_[i].begin(),
                                          early_loads_[i].end());
  }

  bool watches_block(const DecodedBlock&) const override { return false; }
  bool watches_space(Access::Space space) const override { return space == Access::Space::Global; }

  void accessing(const Wave& wave, const Instruction& instruction, const Access& access) override {
    const u64 first = access.addresses[std::countr_zero(access.lanes)];
    if (!access.writes() && !access.is_scattered) {
      for (const auto [address, size] : unmarked_) {
        if (first - address < size) return;
      }
    }
    const std::optional<size_t> region = map_.region_at(first);
    if (!access.is_scattered && (!region || !is_wanted(*region, access))) return;
    const u32 use = access.writes()                      ? (access.reads() ? kAtomic : kStore)
                    : instruction.format == Format::Smem ? kScalarLoad
                                                         : kLoad;
    const u64 number = wave.workgroup * map_.dispatch_.waves_per_workgroup + wave.index;
    Span span{first, 0, static_cast<u32>(number % ((kManyWaves >> 4) - 1) + 1) << 4 | use};

    const Survey& survey = *access.survey;
    if (!access.is_scattered && survey.pattern != Survey::Pattern::Near)
      return add(*region,
                 {survey.extent.first, static_cast<u32>(survey.extent.end - survey.extent.first), span.mark});
    if (!access.is_scattered && access.bytes == 4 && survey.set_bits % 4 == 0 &&
        map_.regions_[*region].is_written && map_.regions_[*region].log_marked_bytes == 2)
      return mark_dwords(map_.regions_[*region], access, span.mark);
    const auto flush = [&] {
      const std::optional<size_t> own = access.is_scattered ? map_.region_at(span.address) : region;
      if (own && is_wanted(*own, access)) add(*own, span);
    };
    for (const unsigned lane : LanesOf(access.lanes)) {
      const u64 offset = access.addresses[lane] - span.address;
      if (offset <= span.bytes && !(access.is_scattered && span.bytes != 0)) {
        span.bytes = std::max<u32>(span.bytes, offset + access.bytes);
      } else {
        flush();
        span = {access.addresses[lane], access.bytes, span.mark};
      }
    }
    flush();
  }

 private:
  static void set(std::atomic<bool>& flag) {
    if (!flag.load(std::memory_order_relaxed)) flag = true;
  }

  // Scattered dwords, with the lock of each page taken only where a mark changes.
  void mark_dwords(Region& region, const Access& access, u32 mark) {
    known_.resize(kKnownMarks);
    for (const unsigned lane : LanesOf(access.lanes)) {
      const u64 address = access.survey->origin + access.survey->offsets[lane];
      auto& [known_address, known_mark] = known_[address / 4 % kKnownMarks];
      if (known_address == address && with_mark(known_mark, mark) == known_mark) continue;
      Page& page = open_page(region, address, 4);
      u32& own = page.marks[address % kPageBytes / 4];
      known_address = address;
      known_mark = own = with_mark(own, mark);
      page.is_busy.clear(std::memory_order_release);
    }
  }

  bool is_wanted(size_t index, const Access& access) {
    Region& region = map_.regions_[index];
    if (access.bytes % 4 != 0) set(region.has_narrow_access);
    if (access.writes()) set(region.is_written);
    if (region.is_written || early_loads_[index].size() < kMostEarlyLoads) return true;
    set(region.has_lost_loads);
    if (!access.is_scattered) unmarked_.emplace_back(region.address, region.size);
    return false;
  }

  void add(size_t index, Span span) {
    Region& region = map_.regions_[index];
    if (span.address % 4 != 0) set(region.has_narrow_access);
    if (region.is_written) return mark(region, span);
    early_loads_[index].push_back(span);
  }

  static constexpr size_t kKnownMarks = 1 << 13;

  SharingMap& map_;
  // Of some dwords, as this thread last saw them. Marks only ever gain bits.
  std::vector<std::pair<u64, u32>> known_;
  // The regions that have lost loads, so that more of them tell nothing.
  std::vector<std::pair<u64, u64>> unmarked_;
  // For each region.
  std::vector<std::vector<Span>> early_loads_;
};

SharingMap::Region::Region(u64 first, u64 bytes) : address(first), size(bytes) {}

SharingMap::SharingMap(const Dispatch& dispatch) : dispatch_(dispatch) {
  std::vector<std::pair<u64, u64>> extents;
  for (const Segment& segment : dispatch.program.code().segments()) {
    if (segment.writable) extents.emplace_back(dispatch.program.base() + segment.address, segment.size);
  }
  for (const Buffer& buffer : dispatch.launch.buffers) {
    if (!buffer.is_variable) extents.emplace_back(buffer.address, buffer.initial.size());
  }
  std::ranges::sort(extents);
  for (const auto& [address, size] : extents) regions_.emplace_back(address, size);
}

std::unique_ptr<Observer> SharingMap::make_observer() { return std::make_unique<Recorder>(*this); }

MakeObservers SharingMap::recorders() { return one_observer<Recorder>(*this); }

std::optional<size_t> SharingMap::region_at(u64 address) const {
  const size_t after = std::ranges::upper_bound(regions_, address, {}, &Region::address) - regions_.begin();
  if (after == 0 || address - regions_[after - 1].address >= regions_[after - 1].size) return std::nullopt;
  return after - 1;
}

SharingMap::Page& SharingMap::open_page(Region& region, u64 address, u64 alignment) {
  std::call_once(region.makes_pages, [&] { region.pages = std::vector<Page>(region.size / kPageBytes + 2); });
  Page& page = region.pages[address / kPageBytes - region.address / kPageBytes];
  while (page.is_busy.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
  const unsigned shift =
      std::max<unsigned>(std::countr_zero(alignment | kPageBytes), region.log_marked_bytes);
  if (page.marks.empty() || shift < page.log_piece_bytes) {
    std::vector<u32> finer(kPageBytes >> shift);
    for (size_t i = 0; i < finer.size() && !page.marks.empty(); ++i)
      finer[i] = page.marks[i >> (page.log_piece_bytes - shift)];
    page.marks = std::move(finer);
    page.log_piece_bytes = shift;
  }
  return page;
}

void SharingMap::mark(Region& region, Span span) {
  static const auto add = SimdVersions<add_mark>::best();
  const u64 end = std::min(span.address + span.bytes, region.address + region.size);
  for (u64 at = span.address, next = 0; at < end; at = next) {
    next = std::min(end, align_up(at + 1, kPageBytes));
    Page& page = open_page(region, at, at | next);
    const unsigned shift = page.log_piece_bytes;
    add(&page.marks[at % kPageBytes >> shift], ((next - 1) >> shift) - (at >> shift) + 1, span.mark);
    page.is_busy.clear(std::memory_order_release);
  }
}

void SharingMap::refine() {
  for (Region& region : regions_) {
    if (region.has_narrow_access) region.log_marked_bytes = 0;
    region.has_lost_loads = false;
    region.early_loads.clear();
    for (Page& page : region.pages) page.marks.clear();
  }
}

SharingMap::Pages SharingMap::shared_pages(bool atomics_count) {
  Pages found;
  bool hands_over = false;
  for (Region& region : regions_) {
    if (!region.is_written) continue;
    for (const Span span : region.early_loads) mark(region, span);
    for (size_t i = 0; i < region.pages.size(); ++i) {
      if (region.pages[i].marks.empty()) continue;
      u32 has_data = region.has_lost_loads;
      u32 has_atomics = 0;
      for (const u32 mark : region.pages[i].marks) {
        has_data |= is_handed_over(mark);
        has_atomics |= mark == (kManyWaves | kAtomic);
      }
      if ((has_data | has_atomics) == 0) continue;
      hands_over |= has_data != 0 || atomics_count;
      found.is_rough |= region.has_lost_loads || (region.has_narrow_access && region.log_marked_bytes != 0);
      found.shared.push_back(region.address / kPageBytes + i);
      found.has_narrow_access |= region.has_narrow_access;
    }
  }
  return hands_over ? found : Pages{};
}

}  // namespace lanediff::order
