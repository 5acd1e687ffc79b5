#include <fmt/format.h>

#include "devices/probes.h"

namespace lanediff {
namespace {

// One probe's slots in one round.
struct Slots {
  const Probe& probe;
  unsigned lanes;
  const u8* bytes;

  u32 dword(size_t slot, unsigned lane) const {
    return load<u32>(bytes + (slot * lanes + lane) * sizeof(u32));
  }
  // The float that this slot is part of.
  double number(size_t slot, unsigned lane) const {
    const ProbeSlot& own = probe.slots[slot];
    const size_t low = own.type == Type::F64 ? slot - own.dword % 2 : slot;
    const std::array<u32, 2> dwords{dword(low, lane), own.type == Type::F64 ? dword(low + 1, lane) : 0};
    const ScalarType type = own.type == Type::F64   ? ScalarType::F64
                            : own.type == Type::F32 ? ScalarType::F32
                                                    : ScalarType::F16;
    return float_at(type, reinterpret_cast<const u8*>(dwords.data()));
  }
};

// The manuals leave a NaN's bits open, and bound an approximation's error only roughly.
bool are_alike(const Slots& emulated, const Slots& real, size_t slot, unsigned lane) {
  const ProbeSlot& own = emulated.probe.slots[slot];
  const u32 changed_bits = emulated.dword(slot, lane) ^ real.dword(slot, lane);
  if (changed_bits == 0) return true;
  if (!own.is_result || !OperandType{own.type}.is_float() ||
      (own.type == Type::F16 && changed_bits >> 16 != 0))
    return false;
  const double a = emulated.number(slot, lane);
  const double b = real.number(slot, lane);
  if (std::isnan(a) && std::isnan(b)) return true;
  const double tolerance = own.type == Type::F16 ? 0x1p-9 : 0x1p-20;
  return emulated.probe.is_approximate && std::isfinite(a) && std::fabs(a - b) <= tolerance * std::fabs(a);
}

std::optional<std::string> first_difference(const Slots& given, const Slots& emulated, const Slots& real) {
  const std::vector<ProbeSlot>& slots = given.probe.slots;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    for (unsigned lane = 0; lane < given.lanes; ++lane) {
      if (are_alike(emulated, real, slot, lane)) continue;
      std::string line =
          fmt::format("{}\n  lane {}, {}: {:#010x} on the emulator, {:#010x} on the GPU; before it:",
                      given.probe.instruction, lane, slots[slot].name, emulated.dword(slot, lane),
                      real.dword(slot, lane));
      for (size_t i = 0; i < slots.size(); ++i) {
        // Scalars are read from the first lane.
        const bool is_scalar = slots[i].name.starts_with("vcc") || slots[i].name.find_first_of("se") == 0;
        line += fmt::format(" {}={:#x}", slots[i].name, given.dword(i, is_scalar ? 0 : lane));
      }
      return line;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> differing_probes(const ProbeKernel& kernel, const Bytes& emulated,
                                          const Bytes& real) {
  const Bytes& given = kernel.launch.buffers.front().initial;
  const size_t round_bytes = given.size() / kernel.launch.grid[0];
  const unsigned lanes = kernel.launch.block[0];
  std::vector<std::string> lines;
  size_t start = 0;
  for (const Probe& probe : kernel.probes) {
    std::optional<std::string> line;
    for (size_t at = start; at < given.size() && !line; at += round_bytes)
      line = first_difference({probe, lanes, &given[at]}, {probe, lanes, &emulated[at]},
                              {probe, lanes, &real[at]});
    if (line) lines.push_back(*line);
    start += probe.slots.size() * lanes * sizeof(u32);
  }
  return lines;
}

}  // namespace lanediff
