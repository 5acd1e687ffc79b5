#include "case/pointers.h"
#include <algorithm>

namespace lanediff {
namespace {

// A stated pointer may lie outside its buffer, and still be nearer to it than to any other.
constexpr u64 kStatedPointerSlack = u64{1} << 32;

// Nothing for a pointer that is over `slack` bytes away from every buffer.
std::optional<Relocation> relocation_at(std::span<const u8> bytes, u64 at, std::span<const Buffer> buffers,
                                        std::span<const u64> addresses, u64 slack) {
  const auto pointer = load<u64>(&bytes[at]);
  std::optional<Relocation> nearest;
  for (size_t i = 0; i < buffers.size(); ++i) {
    // A variable that no pointer leads to has no address of the launch's own.
    if (buffers[i].address == 0) continue;
    const u64 end = addresses[i] + buffers[i].initial.size();
    const u64 distance = pointer < addresses[i] ? addresses[i] - pointer : pointer - std::min(pointer, end);
    if (distance > slack) continue;
    slack = distance;
    nearest = {at, Relocation::Part::Whole, i, pointer - addresses[i]};
  }
  return nearest;
}

// A launch does not say where halves lie, only which buffers have them. So they are known by their values.
std::vector<Relocation> find_halves(std::span<const u8> bytes, std::span<const Buffer> buffers,
                                    std::span<const u64> addresses) {
  std::vector<Relocation> halves;
  if (std::ranges::none_of(buffers, &Buffer::has_split_pointer)) return halves;
  for (size_t at = 0; at + sizeof(u32) <= bytes.size(); at += sizeof(u32)) {
    const auto word = load<u32>(&bytes[at]);
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (!buffers[i].has_split_pointer) continue;
      const u32 offset = word - static_cast<u32>(addresses[i]);
      if (word == addresses[i] >> 32) halves.push_back({at, Relocation::Part::High, i});
      if (offset <= buffers[i].initial.size()) halves.push_back({at, Relocation::Part::Low, i, offset});
    }
  }
  return halves;
}

}  // namespace

void move_variable_pointers(const Launch& launch, std::span<const u64> addresses, Towards towards,
                            std::span<u8> bytes, std::span<const u64> offsets) {
  if (offsets.empty()) return;
  for (size_t i = 0; i < launch.buffers.size(); ++i) {
    const Buffer& variable = launch.buffers[i];
    if (!variable.is_variable || variable.address == 0) continue;
    const bool is_loading = towards == Towards::Loaded;
    const u64 from = is_loading ? variable.address : addresses[i];
    const u64 to = is_loading ? addresses[i] : variable.address;
    // Loaded variables lie end to end, so there the end of one is the start of the next.
    const u64 reach = variable.initial.size() + (is_loading ? 1 : 0);
    for (const u64 offset : offsets) {
      const u64 within = load<u64>(&bytes[offset]) - from;
      if (within < reach) store(&bytes[offset], to + within);
    }
  }
}

std::vector<Relocation> find_relocations(std::span<const u8> bytes, std::span<const u64> offsets,
                                         std::span<const Buffer> buffers, std::span<const u64> addresses) {
  std::vector<Relocation> found = find_halves(bytes, buffers, addresses);
  for (const u64 at : offsets) {
    if (const auto whole = relocation_at(bytes, at, buffers, addresses, kStatedPointerSlack))
      found.push_back(*whole);
  }
  return found;
}

std::vector<Relocation> find_relocations_in_output(std::span<const u8> bytes, std::span<const u64> offsets,
                                                   std::span<const Buffer> buffers,
                                                   std::span<const u64> addresses) {
  std::vector<Relocation> found = find_relocations(bytes, offsets, buffers, addresses);
  if (addresses.empty()) return found;
  const auto [lowest, highest] = std::ranges::minmax(addresses);
  for (u64 at = 0; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) {
    const auto word = load<u64>(&bytes[at]);
    if (word < lowest || word > highest + kMaxBufferBytes || std::ranges::binary_search(offsets, at))
      continue;
    if (const auto whole = relocation_at(bytes, at, buffers, addresses, 0)) found.push_back(*whole);
  }
  return found;
}

void relocate(std::span<u8> bytes, std::span<const Relocation> relocations, std::span<const u64> addresses) {
  for (const auto& [at, part, buffer, offset] : relocations) {
    const u64 pointer = addresses[buffer] + offset;
    if (part == Relocation::Part::Whole) {
      store(&bytes[at], pointer);
    } else {
      store<u32>(&bytes[at], part == Relocation::Part::High ? pointer >> 32 : pointer);
    }
  }
}

std::vector<u64> own_addresses(std::span<const Buffer> buffers) {
  std::vector<u64> addresses(buffers.size());
  std::ranges::transform(buffers, addresses.begin(), &Buffer::address);
  return addresses;
}

}  // namespace lanediff
