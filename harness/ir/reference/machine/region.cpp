#include "reference/machine/region.h"

namespace lanediff::reference {

Region::Region(Kind object_kind, std::string object_name, u64 address, u64 bytes, Doubts first)
    : kind(object_kind),
      name(std::move(object_name)),
      base(address),
      size(bytes),
      history(bytes),
      uses(kind == Kind::Lds) {
  allocate(kind == Kind::Private ? bytes * kMaxLanes : bytes);
  if (first != 0) mark(0, capacity_, first);
}

void Region::allocate(u64 bytes) {
  capacity_ = bytes;
  // Scalars are moved as whole words.
  bytes_ = Zeroed<u8>(bytes + sizeof(u64));
  doubts_ = Zeroed<Doubts>(bytes + sizeof(u64));
  details_ = {};
}

void Region::renew(u64 bytes) {
  size = bytes;
  if (bytes * kMaxLanes > capacity_) allocate(bytes * kMaxLanes);
  mark(0, bytes * kMaxLanes, kUndef);
}

void Region::mark(u64 offset, u64 bytes, Doubts doubts) {
  has_had_doubts_ |= doubts != 0;
  std::memset(&doubts_[offset], doubts, bytes);
}

Region::Detail& Region::detail(u64 offset) {
  if (!details_) details_ = Zeroed<Detail>(capacity_);
  return details_[offset];
}

std::optional<Scalar> Region::approximation_at(u64 offset) const {
  if ((doubts_[offset] & kApproximate) == 0) return std::nullopt;
  const Detail& first = details_[offset];
  const unsigned bytes = width_of(first.format) / 8;
  for (unsigned i = 0; i < bytes; ++i) {
    if ((doubts_[offset + i] & kApproximate) == 0) return std::nullopt;
    const Detail& next = details_[offset + i];
    if (next.position != i || next.format != first.format || next.error != first.error) return std::nullopt;
  }
  Scalar whole = Scalar::approximate(load<u64>(&bytes_[offset]) & low_bits(8 * bytes), first.format,
                                     std::bit_cast<double>(u64{first.error} << 32));
  whole.is_plain_product = first.is_plain_product;
  return whole;
}

Scalar Region::read_doubtful(u64 offset, unsigned bytes, u64 bits) const {
  if (const std::optional<Scalar> whole = approximation_at(offset);
      whole && width_of(whole->format) == 8 * bytes)
    return *whole;
  Doubts doubts = 0;
  u64 unknown = 0;
  for (unsigned i = 0; i < bytes; ++i) {
    const Doubts here = doubts_[offset + i];
    if (here == 0) continue;
    unknown |= u64{(here & kDetailed) != 0 ? details_[offset + i].unknown : u8{0xff}} << (8 * i);
    doubts |= (here & kApproximate) != 0 ? kUnsettled : here & ~kDetailed;
  }
  if (doubts == kUndef && unknown == low_bits(8 * bytes)) return Scalar::undef();
  return Scalar::partly(bits, unknown, doubts);
}

void Region::write_doubts(u64 offset, unsigned bytes, const Scalar& value) {
  has_had_doubts_ = true;
  u64 unknown = value.as_bits().unknown;
  for (unsigned i = 0; i < bytes; ++i, unknown >>= 8) {
    const auto open = static_cast<u8>(unknown);
    if (value.doubts != kApproximate && (open == 0 || open == 0xff)) {
      doubts_[offset + i] = open == 0 ? 0 : value.doubts;
    } else {
      doubts_[offset + i] = value.doubts | kDetailed;
      detail(offset + i) = {open, value.format, static_cast<u8>(i), value.is_plain_product,
                            upper_half_of(value.error)};
    }
  }
}

bool Region::copy(u64 offset, const Region& from, u64 from_offset, u64 bytes) {
  const bool changes = std::memcmp(&bytes_[offset], &from.bytes_[from_offset], bytes) != 0 ||
                       std::memcmp(&doubts_[offset], &from.doubts_[from_offset], bytes) != 0;
  has_had_doubts_ |= from.has_had_doubts_;
  std::memmove(&bytes_[offset], &from.bytes_[from_offset], bytes);
  std::memmove(&doubts_[offset], &from.doubts_[from_offset], bytes);
  if (from.details_) std::memmove(&detail(offset), &from.details_[from_offset], bytes * sizeof(Detail));
  return changes;
}

}  // namespace lanediff::reference
