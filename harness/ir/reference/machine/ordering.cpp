#include "reference/machine/ordering.h"

#include <algorithm>

namespace lanediff::reference {
namespace {

constexpr auto kNumber = [](const auto& entry) { return entry.first; };

}  // namespace

bool Knowledge::pages_cover(u32 wave, u32 epoch) const {
  const auto found = std::ranges::lower_bound(pages_, wave / kPageWaves, {}, kNumber);
  return found != pages_.end() && found->first == wave / kPageWaves &&
         (*found->second)[wave % kPageWaves] >= epoch;
}

void Knowledge::add(u32 first, u32 wave, u32 epoch) {
  Near epochs{};
  epochs[wave - first] = epoch;
  add_near(first, epochs);
}

void Knowledge::add_near(u32 first, const Near& epochs) {
  if (first_near_ == 0) first_near_ = first;
  if (first_near_ == first) {
    for (u32 i = 0; i < kNearWaves; ++i) near_[i] = std::max(near_[i], epochs[i]);
    return;
  }
  Page* own = nullptr;
  for (u32 wave = first; wave < first + kNearWaves; ++wave) {
    if (wave % kPageWaves == 0) own = nullptr;
    if (epochs[wave - first] == 0 || covers(wave, epochs[wave - first])) continue;
    if (own == nullptr) {
      auto found = std::ranges::lower_bound(pages_, wave / kPageWaves, {}, kNumber);
      if (found == pages_.end() || found->first != wave / kPageWaves)
        found = pages_.insert(found, {wave / kPageWaves, nullptr});
      auto page = found->second ? std::make_shared<Page>(*found->second) : std::make_shared<Page>();
      own = page.get();
      found->second = std::move(page);
    }
    (*own)[wave % kPageWaves] = epochs[wave - first];
  }
}

void Knowledge::join(const Knowledge& other) {
  if (other.is_empty()) return;
  add_near(other.first_near_, other.near_);
  auto own = pages_.begin();
  for (const auto& [number, page] : other.pages_) {
    while (own != pages_.end() && own->first < number) ++own;
    if (own == pages_.end() || own->first != number) own = pages_.insert(own, {number, page});
    if (own->second == page) continue;
    Page both;
    for (u32 i = 0; i < kPageWaves; ++i) both[i] = std::max((*own->second)[i], (*page)[i]);
    if (both == *page) {
      own->second = page;
    } else if (both != *own->second) {
      own->second = std::make_shared<Page>(both);
    }
  }
}

void Ordering::release(Scope widest, bool orders_global) {
  Known& offer = offered[kWorkgroupScope];
  (offer.lax = known.lax).add(first_wave, wave, epoch);
  if (orders_global) (offer.strict = known.strict).add(first_wave, wave, epoch);
  if (widest == kDeviceScope) offered[widest].lax = offer.lax;
  if (widest == kDeviceScope && orders_global) offered[widest].strict = offer.strict;
  ++epoch;
}

void Ordering::acquire(Scope widest, bool orders_global) {
  for (unsigned scope = 0; scope <= widest; ++scope) {
    known.lax.join(received[scope].lax);
    received[scope].lax.clear();
    if (!orders_global) continue;
    known.strict.join(received[scope].strict);
    received[scope].strict.clear();
  }
  ++epoch;
}

}  // namespace lanediff::reference
