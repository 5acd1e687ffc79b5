#include "reference/machine/memory.h"

#include "code_object/source_name.h"
#include "support/error.h"

namespace lanediff::reference {
namespace {

// The history of an object takes some ten times its size.
constexpr u64 kMaxBytes = u64{128} << 20;

void check_size(u64 bytes) {
  if (bytes > kMaxBytes)
    stop_unknown(fmt::format("how to follow more than {} MiB of memory", kMaxBytes >> 20));
}

}  // namespace

GlobalMemory::GlobalMemory(const Program& program, const Launch& launch, MemoryMaker* maker)
    : program_(program), maker_(maker) {
  u64 total = 0;
  for (const Buffer& buffer : launch.buffers) total += buffer.initial.size();
  check_size(total);
  for (const Buffer& buffer : launch.buffers) {
    Region& region = buffer.is_variable
                         ? add_launch_variable(buffer)
                         : add({Region::Kind::Buffer, buffer.name, buffer.address, buffer.initial.size()});
    if (buffer.has_initial) {
      std::ranges::copy(buffer.initial, region.data());
      if (buffer.is_variable) region.mark(0, region.size, 0);
    }
    buffers_.push_back(&region);
  }
  for (size_t i = 0; i < buffers_.size(); ++i)
    move_variable_pointers(launch, Towards::Loaded, {buffers_[i]->data(), buffers_[i]->size},
                           launch.buffers[i].pointer_offsets);
}

void GlobalMemory::move_variable_pointers(const Launch& launch, Towards towards, std::span<u8> bytes,
                                          std::span<const u64> offsets) const {
  if (offsets.empty()) return;
  std::vector<u64> addresses(buffers_.size());
  std::ranges::transform(buffers_, addresses.begin(), &Region::base);
  lanediff::move_variable_pointers(launch, addresses, towards, bytes, offsets);
}

Region& GlobalMemory::add(Region region) {
  const u64 base = region.base;
  const auto [place, is_new] = regions_.emplace(base, std::move(region));
  if (!is_new) stop_unknown(fmt::format("two objects at the address {:#x}", base));
  return place->second;
}

Region& GlobalMemory::add_constant(std::string name, u64 address, u64 size) {
  return add({Region::Kind::Constant, std::move(name), address, size});
}

Region& GlobalMemory::add_variable(size_t index) {
  const Variable& variable = program_.global_variables()[index];
  if (!variable.is_defined) stop_unknown(fmt::format("the external variable `{}`", variable.name));
  check_size(variable.size);
  Region& region = add({variable.is_constant ? Region::Kind::Constant : Region::Kind::Variable, variable.name,
                        variable_address(index), variable.size});
  program_.initialise(
      index, [&](u64 offset, unsigned size, const Scalar& value) { region.write(offset, size, value); });
  return region;
}

Region& GlobalMemory::add_launch_variable(const Buffer& buffer) {
  const std::span<const Variable> variables = program_.global_variables();
  const auto found = std::ranges::find_if(variables, [&](const Variable& variable) {
    return variable.name == buffer.name || source_name(variable.name) == buffer.name;
  });
  if (found == variables.end()) throw InputError("the IR has no device variable `{}`", buffer.name);
  if (found->size != buffer.initial.size()) {
    throw InputError("the device variable `{}` has {} bytes, but the case gives it {}", buffer.name,
                     found->size, buffer.initial.size());
  }
  Region& region = add_variable(found - variables.begin());
  if (!found->is_constant) region.kind = Region::Kind::Buffer;
  return region;
}

Region* GlobalMemory::near(u64 address) {
  constexpr u64 kFarthest = u64{1} << 33;
  if (const u64 index = variable_at(address); index < program_.global_variables().size()) {
    const auto found = regions_.find(variable_address(index));
    return found != regions_.end() ? &found->second : &add_variable(index);
  }
  const auto above = regions_.upper_bound(address);
  Region* nearest = nullptr;
  u64 distance = kFarthest;
  if (above != regions_.begin()) {
    Region& below = std::prev(above)->second;
    if (address - below.base < below.size) return &below;
    if (const u64 past = address - below.base - below.size; past < distance) {
      nearest = &below;
      distance = past;
    }
  }
  return above != regions_.end() && above->first - address < distance ? &above->second : nearest;
}

Region* GlobalMemory::find(u64 address, u64 size) {
  if (Region* region = near(address); region != nullptr && region->holds(address, size)) return region;
  if (address >> 32 == kServicesAddress >> 32) stop_unknown("the runtime's printf, hostcalls and heap");
  if (maker_ == nullptr || !maker_->allows(address, size)) return nullptr;
  const u64 base = address / kPageBytes * kPageBytes;
  auto page = pages_.find(base);
  if (page == pages_.end()) {
    check_size(pages_.size() * kPageBytes * 8);
    page = pages_.try_emplace(base, Region::Kind::Made, "", base, kPageBytes, Region::kFresh).first;
  }
  if (!page->second.holds(address, size)) stop_unknown("an unaligned access across pages of made-up memory");
  return &page->second;
}

bool GlobalMemory::take_over(const GlobalMemory& later) {
  for (const auto& [base, theirs] : later.regions_) {
    if (!theirs.is_shared()) continue;
    Region& ours = *near(base);
    if (ours.uses.may_hide_meeting(theirs.uses) || theirs.uses.may_hide_meeting(ours.uses) ||
        ours.history.meets(theirs.history))
      return false;
  }
  for (const auto& [base, theirs] : later.regions_) {
    if (!theirs.is_shared()) continue;
    Region& ours = *near(base);
    ours.uses.include(theirs.uses);
    ours.history.take_over(theirs.history,
                           [&](u64 offset, u64 bytes) { ours.copy(offset, theirs, offset, bytes); });
  }
  return true;
}

const Region* GlobalMemory::made_page(u64 address) const {
  const auto found = pages_.find(address / kPageBytes * kPageBytes);
  return found != pages_.end() ? &found->second : nullptr;
}

void GlobalMemory::make(Region& page, u64 offset, unsigned size, MemoryMaker::Element element) {
  const auto is_fresh = [&](unsigned at) {
    return at < size && page.doubts_at(offset + at) == Region::kFresh;
  };
  for (unsigned start = 0; start < size; ++start) {
    unsigned end = start;
    while (is_fresh(end)) ++end;
    if (end == start) continue;
    maker_->make(page.base + offset + start, end - start == size ? element : MemoryMaker::Element::Integer,
                 {page.data() + offset + start, end - start});
    page.mark(offset + start, end - start, 0);
    start = end;
  }
}

}  // namespace lanediff::reference
