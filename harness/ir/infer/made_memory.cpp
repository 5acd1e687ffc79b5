#include "infer/made_memory.h"

#include <fmt/core.h>

namespace lanediff {
namespace {

constexpr i64 kFarthestOffset = i64{16} << 20;
constexpr u64 kMostBytes = u64{32} << 20;
// Leaves room for variables.
constexpr u64 kMostRegions = kMaxBuffers / 2;
// Chains of pointers end here, in null.
constexpr unsigned kDeepestRegion = 4;
// Beyond what is touched, so that a load which only unoptimised code makes may still be in bounds.
constexpr u64 kMargin = 64;
// Of a buffer resource's length in bytes, which its format follows.
constexpr u64 kRecordsOffset = 8;
constexpr u64 kRegionSpacing = buffer_address(1) - buffer_address(0);

u64 region_at(u64 address) { return (address - buffer_address(0) + kRegionSpacing / 2) / kRegionSpacing; }

ScalarType type_of(MemoryMaker::Element element, size_t size) {
  switch (element) {
    case MemoryMaker::Element::Half: return ScalarType::F16;
    case MemoryMaker::Element::BFloat: return ScalarType::BF16;
    case MemoryMaker::Element::Float: return ScalarType::F32;
    case MemoryMaker::Element::Double: return ScalarType::F64;
    default:
      return size == 1   ? ScalarType::U8
             : size == 2 ? ScalarType::U16
             : size <= 4 ? ScalarType::U32
                         : ScalarType::U64;
  }
}

}  // namespace

MadeMemory::MadeMemory(const Profile& profile, const Plan& plan)
    : profile_(profile),
      choices_(resolved_choices(profile, plan)),
      patches_(plan.patches),
      seed_(plan.seed),
      local_bytes_(plan.lds),
      has_plain_floats_(plan.has_plain_floats),
      open_{.grid = plan.grid,
            .block = plan.block,
            .dynamic_lds = profile.required_lds.value_or(profile.has_dynamic_lds ? plan.lds : 0)} {
  for (const Parameter& parameter : profile.parameters) {
    const bool overlaps = plan.overlap && plan.overlap->second == open_.arguments.size();
    open_.arguments.push_back(overlaps ? open_.arguments[plan.overlap->first] : argument_for(parameter));
    open_.arguments.back().name = parameter.name;
  }
  for (const Variable& variable : profile.variables) {
    Buffer& buffer = open_.buffers.emplace_back(filled_buffer(variable.memory, 0, variable.size));
    buffer.is_variable = true;
    buffer.has_initial = !variable.keeps_initialiser;
    if (variable.keeps_initialiser) std::ranges::fill(buffer.initial, 0);
  }
}

Values MadeMemory::values_of(InputId input, u64 instance) const {
  return {profile_.inputs[input], choices_[input], scrambled(scrambled(scrambled(seed_) + input) + instance),
          has_plain_floats_};
}

u64 MadeMemory::new_region(InputId input, unsigned depth) {
  if (regions_.size() == kMostRegions || depth > kDeepestRegion) return 0;
  regions_.push_back({input, depth});
  return buffer_address(regions_.size() - 1);
}

void MadeMemory::patch(const solve::Place& first, std::span<u8> bytes) const {
  const auto end = patches_.lower_bound({first.argument, first.offset + bytes.size()});
  for (auto next = patches_.lower_bound({first.argument, std::max<u64>(first.offset, 7) - 7}); next != end;
       ++next) {
    for (unsigned i = 0; i < next->first.bytes; ++i) {
      if (const u64 at = next->first.offset + i - first.offset; at < bytes.size())
        bytes[at] = next->second >> 8 * i;
    }
  }
}

const Input* MadeMemory::input_at(const solve::Place& place) const {
  if (!place.argument) return &profile_.inputs[regions_.at(region_at(place.offset)).input];
  for (const InputId id : profile_.parameters[*place.argument].inputs) {
    const Input& input = profile_.inputs[id];
    if (place.offset - input.offset < size_of(input.type)) return &input;
  }
  return nullptr;
}

solve::Place MadeMemory::opened(solve::Place place) const {
  if (!place.argument) place.offset -= regions_.at(region_at(place.offset)).lead();
  return place;
}

Argument MadeMemory::argument_for(const Parameter& parameter) {
  Argument argument{.name = parameter.name, .kind = parameter.kind};
  if (parameter.kind == Argument::Kind::Local) {
    argument.lds_bytes = local_bytes_;
    return argument;
  }
  argument.bytes.resize(parameter.size);
  for (const InputId id : parameter.inputs) {
    const Input& input = profile_.inputs[id];
    u8* place = &argument.bytes[input.offset];
    if (input.pointee) {
      store(place, new_region(*input.pointee, 1));
      argument.pointer_offsets.push_back(input.offset);
      if (argument.kind == Argument::Kind::Scalar) argument.kind = Argument::Kind::Struct;
      if (input.is_descriptor)
        store(place + kRecordsOffset, std::array<u32, 2>{kFarthestOffset, profile_.descriptor_format});
    } else {
      const Values values = values_of(id, 0);
      const std::span bytes(place, size_of(input.type));
      values.fill(input.type, 0, bytes);
      patch({open_.arguments.size(), input.offset}, bytes);
      values.fit(input.type, bytes);
      if (input.bits < 8) *place &= low_bits(input.bits);
    }
  }
  if (parameter.grid_offset) store(&argument.bytes[*parameter.grid_offset], open_.grid);
  return argument;
}

bool MadeMemory::allows(u64 address, u64 size) {
  const u64 index = region_at(address);
  if (index >= regions_.size() || size > kFarthestOffset) return false;
  Region& region = regions_[index];
  const auto offset = static_cast<i64>(address - buffer_address(index));
  const i64 low = std::min(region.low, offset);
  const i64 high = std::max(region.high, offset + static_cast<i64>(size));
  const u64 growth = (high - low) - (region.high - region.low);
  if (high - low > kFarthestOffset || touched_bytes_ + growth > kMostBytes) return false;
  touched_bytes_ += growth;
  region.low = low;
  region.high = high;
  return true;
}

void MadeMemory::make(u64 address, Element element, std::span<u8> bytes) {
  const u64 index = region_at(address);
  const auto offset = static_cast<i64>(address - buffer_address(index));
  const InputId id = regions_[index].input;
  const Input& input = profile_.inputs[id];
  const bool is_pointer =
      bytes.size() == sizeof(u64) && offset % 8 == 0 &&
      (element == Element::Pointer || (element == Element::Integer && input.hides_pointers));
  if (is_pointer) {
    store(bytes.data(), new_region(input.pointee.value_or(id), regions_[index].depth + 1));
  } else {
    const Values values = values_of(id, index);
    values.fill(type_of(element, bytes.size()), offset, bytes);
    patch({.offset = address}, bytes);
    values.fit(type_of(element, bytes.size()), bytes);
  }
  for (size_t at = 0; at < bytes.size(); at += sizeof(u64)) {
    Made made{offset + static_cast<i64>(at), 0, static_cast<u8>(std::min(sizeof(u64), bytes.size() - at))};
    std::memcpy(&made.bits, &bytes[at], made.size);
    made.is_pointer = is_pointer && made.bits != 0;
    regions_[index].made.push_back(made);
  }
}

void MadeMemory::assume_lengths() {
  constexpr u64 kLength = u64{256} << 10;
  constexpr u64 kPointers = 4;
  // By index, because pointers add to the list.
  for (size_t index = 0; index != regions_.size(); ++index) {
    allows(buffer_address(index), kLength);
    if (!profile_.inputs[regions_[index].input].pointee || !regions_[index].made.empty()) continue;
    std::array<u8, sizeof(u64)> unused{};
    for (u64 i = 0; i < kPointers; ++i)
      make(buffer_address(index) + i * sizeof(u64), Element::Pointer, unused);
  }
}

// Most of a long buffer is never read, so a short stretch is repeated.
Buffer MadeMemory::filled_buffer(InputId input, u64 instance, u64 size) const {
  constexpr u64 kPeriod = 8 * 1021;
  const Input& memory = profile_.inputs[input];
  Buffer buffer{.name = memory.name,
                .type = size % size_of(memory.type) == 0 ? memory.type : ScalarType::U8,
                .initial = Bytes(size),
                .is_type_guessed = true};
  values_of(input, instance).fill(buffer.type, 0, std::span(buffer.initial).first(std::min(size, kPeriod)));
  for (u64 at = kPeriod; at < size; at += kPeriod)
    std::copy_n(buffer.initial.begin(), std::min(kPeriod, size - at), &buffer.initial[at]);
  return buffer;
}

u64 MadeMemory::moved(u64 pointer) const {
  return pointer == 0 ? 0 : pointer + regions_[region_at(pointer)].lead();
}

Launch MadeMemory::closed_launch() const {
  Launch launch = open_;
  launch.buffers.clear();
  std::set<std::string> names;
  for (const Argument& argument : launch.arguments) names.insert(argument.name);
  for (const Buffer& variable : open_.buffers) names.insert(variable.name);
  for (size_t index = 0; index < regions_.size(); ++index) {
    const Region& region = regions_[index];
    Buffer buffer =
        filled_buffer(region.input, index, region.lead() + align_up(region.high, kMargin) + kMargin);
    buffer.address = buffer_address(index);
    const auto is_its_argument = [&](const Argument& argument) {
      return argument.kind == Argument::Kind::Pointer && load<u64>(argument.bytes.data()) == buffer.address;
    };
    // A case file names a buffer after its argument only where that points to its start.
    if (region.lead() != 0 || std::ranges::none_of(launch.arguments, is_its_argument)) {
      const std::string owner = buffer.name;
      for (size_t number = index; !names.insert(buffer.name = fmt::format("{}_{}", owner, number)).second;)
        ++number;
    }
    for (const Made& made : region.made) {
      const u64 bits = made.is_pointer ? moved(made.bits) : made.bits;
      std::memcpy(&buffer.initial[region.lead() + made.offset], &bits, made.size);
      if (made.is_pointer) buffer.pointer_offsets.push_back(region.lead() + made.offset);
    }
    std::ranges::sort(buffer.pointer_offsets);
    launch.buffers.push_back(std::move(buffer));
  }
  for (size_t i = 0; Argument& argument : launch.arguments) {
    for (const InputId id : profile_.parameters[i++].inputs) {
      if (!profile_.inputs[id].is_descriptor) continue;
      u8* descriptor = &argument.bytes[profile_.inputs[id].offset];
      if (const u64 address = load<u64>(descriptor); address != 0)
        store<u32>(descriptor + kRecordsOffset,
                   launch.buffers[region_at(address)].initial.size() - regions_[region_at(address)].lead());
    }
    for (const u64 offset : argument.pointer_offsets)
      store(&argument.bytes[offset], moved(load<u64>(&argument.bytes[offset])));
  }
  launch.buffers.insert(launch.buffers.end(), open_.buffers.begin(), open_.buffers.end());
  return launch;
}

}  // namespace lanediff
