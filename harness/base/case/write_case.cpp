#include "case/write_case.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "case/data_writer.h"
#include "case/pointers.h"
#include "case/setting.h"
#include "case/text.h"
#include "case/wave_size.h"
#include "support/replace_file.h"

namespace lanediff {
namespace {

constexpr u64 kPointerBytes = 8;

// The widest unsigned type, up to `most` bytes, of which `bytes` are a whole number.
ScalarType unsigned_type_for(size_t bytes, size_t most) {
  if (most >= 8 && bytes % 8 == 0) return ScalarType::U64;
  return bytes % 4 == 0 ? ScalarType::U32 : bytes % 2 == 0 ? ScalarType::U16 : ScalarType::U8;
}

std::string number_keys(std::span<const u8> bytes, size_t widest, std::string_view separator) {
  const ScalarType type = unsigned_type_for(bytes.size(), bytes.size() == widest ? widest : 4);
  return fmt::format(
      "type = \"{}\"{}value = {}", name_of(type), separator,
      bytes.size() == size_of(type) ? toml_element(type, bytes.data()) : toml_array(type, bytes));
}

class LaunchWriter {
 public:
  LaunchWriter(const Launch& launch, const ShaderCase& shader, fs::path folder)
      : launch_(launch), shader_(shader), folder_(std::move(folder)), is_written_(launch.buffers.size()) {
    // A variable's name is its symbol, so the others give way.
    for (const Buffer& buffer : launch.buffers) {
      if (buffer.is_variable) taken_.insert(buffer.name);
    }
    for (const Buffer& buffer : launch.buffers)
      names_.push_back(buffer.is_variable ? buffer.name : claim(buffer.name, "buffer"));
  }

  std::string write() && {
    text_ = fmt::format("grid = [{}]\nblock = [{}]\n", fmt::join(launch_.grid, ", "),
                        fmt::join(launch_.block, ", "));
    if (launch_.dynamic_lds != 0) text_ += fmt::format("lds = {}\n", launch_.dynamic_lds);
    if (launch_.stack_bytes) text_ += fmt::format("stack = {}\n", *launch_.stack_bytes);
    if (shader_.subgroup_size != ShaderCase().subgroup_size)
      text_ += fmt::format("subgroup_size = {}\n", shader_.subgroup_size);
    for (size_t i = 0; i < launch_.arguments.size(); ++i) {
      add_argument(i);
      if (const auto slot = shader_.slots.find(i); slot != shader_.slots.end())
        text_ += fmt::format("set = {}\nbinding = {}\n", slot->second.set, slot->second.binding);
    }
    for (const auto& [id, value] : shader_.specialization.constants)
      text_ += fmt::format("\n[[constant]]\nid = {}\n{}\n", id, value_keys(value, 8, "\n"));
    for (size_t i = 0; i < launch_.buffers.size(); ++i) {
      if (!is_written_[i]) add_buffer(i, launch_.buffers[i].is_variable ? "variable" : "buffer");
    }
    return std::move(text_);
  }

 private:
  std::string claim(std::string name, const std::string& fallback) {
    name = text::trimmed(name);
    std::ranges::replace(name, '+', '_');
    if (name.empty() || lower_case(name) == "null") name = fallback;
    std::string unique = name;
    for (int count = 2; !taken_.insert(unique).second; ++count) unique = fmt::format("{}_{}", name, count);
    return unique;
  }

  std::string pointer(const u8* at) const {
    const u64 address = load<u64>(at);
    if (address == 0) return "\"null\"";
    // A pointer to the start of one buffer may also be one to the end of another.
    for (const u64 past_end : {0, 1}) {
      for (size_t i = 0; i < launch_.buffers.size(); ++i) {
        const Buffer& buffer = launch_.buffers[i];
        const u64 offset = address - buffer.address;
        if (buffer.address == 0 || offset >= buffer.initial.size() + past_end) continue;
        return toml_string(offset == 0 ? names_[i] : fmt::format("{}+{}", names_[i], offset));
      }
    }
    for (size_t i = 0; i < launch_.buffers.size(); ++i) {
      const u64 before = launch_.buffers[i].address - address;
      if (before <= kMaxBytesBeforeBuffer) return toml_string(fmt::format("{}+-{}", names_[i], before));
    }
    return fmt::format("\"{:#x}\"", address);
  }

  // A launch does not say where the halves of a pointer lie, so they are known by their values.
  std::string value_keys(std::span<const u8> bytes, size_t widest, std::string_view separator) const {
    for (size_t i = 0; bytes.size() == 4 && i < launch_.buffers.size(); ++i) {
      const Buffer& buffer = launch_.buffers[i];
      const u32 offset = load<u32>(bytes.data()) - static_cast<u32>(buffer.address);
      const bool is_high = load<u32>(bytes.data()) == buffer.address >> 32;
      if (!buffer.has_split_pointer || (!is_high && offset > buffer.initial.size())) continue;
      return fmt::format("type = \"ptr_{}\"{}value = {}", is_high ? "hi" : "lo", separator,
                         toml_string(is_high ? names_[i] : fmt::format("{}+{}", names_[i], offset)));
    }
    return number_keys(bytes, widest, separator);
  }

  std::optional<size_t> own_buffer(const Argument& argument) const {
    for (size_t i = 0; argument.kind == Argument::Kind::Pointer && i < launch_.buffers.size(); ++i) {
      const Buffer& buffer = launch_.buffers[i];
      if (!is_written_[i] && !buffer.is_variable && buffer.name == argument.name &&
          buffer.address == load<u64>(argument.bytes.data()))
        return i;
    }
    return std::nullopt;
  }

  void add_argument(size_t index) {
    const Argument& argument = launch_.arguments[index];
    if (const std::optional<size_t> buffer = own_buffer(argument)) return add_buffer(*buffer, "arg");
    text_ +=
        fmt::format("\n[[arg]]\nname = {}\n", toml_string(claim(argument.name, fmt::format("arg{}", index))));
    if (argument.kind == Argument::Kind::Local) {
      text_ += fmt::format("local = {}\n", argument.lds_bytes);
    } else if (argument.kind == Argument::Kind::Pointer) {
      text_ += fmt::format("type = \"ptr\"\nvalue = {}\n", pointer(argument.bytes.data()));
    } else if (argument.kind == Argument::Kind::Scalar && argument.pointer_offsets.empty()) {
      text_ += value_keys(argument.bytes, 8, "\n") + '\n';
    } else {
      add_fields(argument);
    }
  }

  void add_fields(const Argument& argument) {
    const std::span<const u8> bytes = argument.bytes;
    text_ += fmt::format("size = {}\nfields = [\n", bytes.size());
    u64 done = 0;
    const auto add_values_up_to = [&](u64 end) {
      const bool may_have_halves = std::ranges::any_of(launch_.buffers, &Buffer::has_split_pointer);
      while (done < end) {
        const u64 size = may_have_halves ? std::min(end - done, 4 - done % 4) : end - done;
        text_ +=
            fmt::format("  {{ offset = {}, {} }},\n", done, value_keys(bytes.subspan(done, size), 4, ", "));
        done += size;
      }
    };
    for (const u64 offset : std::set(argument.pointer_offsets.begin(), argument.pointer_offsets.end())) {
      add_values_up_to(offset);
      text_ +=
          fmt::format("  {{ offset = {}, type = \"ptr\", value = {} }},\n", offset, pointer(&bytes[offset]));
      done = offset + kPointerBytes;
    }
    add_values_up_to(bytes.size());
    text_ += "]\n";
  }

  void add_buffer(size_t index, std::string_view table) {
    is_written_[index] = true;
    const Buffer& buffer = launch_.buffers[index];
    const Bytes& initial = buffer.initial;
    const ScalarType type = initial.size() % size_of(buffer.type) == 0 ? buffer.type : ScalarType::U8;
    text_ +=
        fmt::format("\n[[{}]]\nname = {}\ntype = \"{}\"\n", table, toml_string(names_[index]), name_of(type));
    if (!initial.empty()) text_ += fmt::format("count = {}\n", initial.size() / size_of(type));
    const auto add_tolerance = [&](std::string_view key, const double& value) {
      text_ +=
          fmt::format("{} = {}\n", key, toml_element(ScalarType::F64, reinterpret_cast<const u8*>(&value)));
    };
    if (is_float(type)) {
      if (buffer.is_type_guessed) text_ += "guessed_type = true\n";
      if (buffer.tolerance) add_tolerance("tolerance", *buffer.tolerance);
      if (buffer.absolute_tolerance != 0) add_tolerance("absolute_tolerance", buffer.absolute_tolerance);
    }

    // By number, because a name need not suit a file.
    const auto add_elements = [&](std::string_view key, const Bytes& content) {
      // `pointers` says what they are, wherever the buffers lay.
      Bytes blanked = buffer.pointer_offsets.empty() ? Bytes() : content;
      for (const u64 offset : buffer.pointer_offsets) store<u64>(&blanked[offset], 0);
      text_ += fmt::format("{} = {}\n", key,
                           write_elements(type, blanked.empty() ? content : blanked,
                                          folder_ / fmt::format("{}{}", key, index)));
    };
    const bool is_default = !initial.empty() && std::ranges::count(initial, 0) == std::ssize(initial);
    if (buffer.is_variable ? buffer.has_initial : !is_default) add_elements("data", initial);
    if (buffer.expected) add_elements("expect", *buffer.expected);
    if (buffer.has_initial && !buffer.pointer_offsets.empty()) add_pointers(buffer);
  }

  void add_pointers(const Buffer& buffer) {
    text_ += "pointers = [\n";
    for (const u64 offset : buffer.pointer_offsets) {
      const std::string to = pointer(&buffer.initial[offset]);
      const std::string expected = buffer.expected ? pointer(&(*buffer.expected)[offset]) : to;
      text_ += fmt::format("  {{ offset = {}, to = {}{} }},\n", offset, to,
                           expected == to ? "" : ", expect = " + expected);
    }
    text_ += "]\n";
  }

  const Launch& launch_;
  const ShaderCase& shader_;
  fs::path folder_;
  std::vector<bool> is_written_;
  std::set<std::string> taken_;
  std::vector<std::string> names_;
  std::string text_;
};

// Relative where the two are likely to be moved together.
fs::path source_path(const fs::path& source, const fs::path& folder) {
  const fs::path whole = fs::weakly_canonical(fs::absolute(source).parent_path()) / source.filename();
  const fs::path relative = whole.lexically_relative(fs::canonical(folder));
  return std::ranges::count(relative, "..") <= 1 ? relative : whole;
}

}  // namespace

fs::path write_case(const Case& subject, const fs::path& folder) {
  make_folder(folder);

  std::string text = fmt::format("source = {}\n", toml_string(source_path(subject.source, folder).string()));
  if (subject.kernel) text += fmt::format("kernel = {}\n", toml_string(*subject.kernel));
  if (subject.target) text += fmt::format("target = \"{}\"\n", subject.target->id());
  if (const std::optional<unsigned> size = required_wave_size(subject.flags))
    text += fmt::format("wave_size = {}\n", *size);
  std::vector<std::string> flags;
  for (const std::string& flag : subject.flags) {
    if (!wave_size_required_by(flag)) flags.push_back(toml_string(flag));
  }
  if (!flags.empty()) text += fmt::format("flags = [{}]\n", fmt::join(flags, ", "));
  if (subject.launch) text += LaunchWriter(*subject.launch, subject.shader, folder).write();

  fs::path file = folder / "case.toml";
  if (text.size() > kMaxCaseFileBytes)
    throw InputError("{}: would be over a case file's limit of {} MiB", file.string(),
                     kMaxCaseFileBytes >> 20);
  write_file(file, text);
  return file;
}

}  // namespace lanediff
