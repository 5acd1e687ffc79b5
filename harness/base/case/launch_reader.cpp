#include "case/launch_reader.h"

#include <algorithm>
#include <map>

#include "case/argument_reader.h"
#include "case/buffer_reader.h"
#include "case/text.h"

namespace lanediff {
namespace {

const std::vector<std::string_view> kBufferKeys{"name",         "type",    "count",     "fill",
                                                "data",         "expect",  "tolerance", "absolute_tolerance",
                                                "guessed_type", "pointers"};

Dim3 read_size(const Setting& entry, u64 most) {
  const std::span<const Setting> extents = entry.one_or_many();
  Dim3 size{1, 1, 1};
  if (extents.size() > size.size())
    entry.fail("`{}` takes up to three numbers, not {}", entry.key, extents.size());
  for (size_t i = 0; i < extents.size(); ++i) size[i] = extents[i].as_integer(1, most);
  return size;
}

void read_shape(const Setting& top, Launch& launch) {
  if (const Setting* block = top.find("block")) {
    launch.block = read_size(*block, kMaxBlockVolume);
    if (volume(launch.block) > kMaxBlockVolume) {
      block->fail("`block` has {} work-items, over the limit of {}", volume(launch.block), kMaxBlockVolume);
    }
  }
  if (const Setting* grid = top.find("grid")) {
    launch.grid = read_size(*grid, UINT32_MAX);
    u64 total = 1;
    for (size_t i = 0; i < launch.grid.size(); ++i) {
      const u64 items = u64{launch.grid[i]} * launch.block[i];
      if (items > UINT32_MAX)
        grid->fail("`grid` times `block` is {} in {}; it must be below 2^32", items, "xyz"[i]);
      if (__builtin_mul_overflow(total, items, &total)) grid->fail("`grid` has 2^64 work-items or more");
    }
  }
  if (const Setting* lds = top.find("lds")) launch.dynamic_lds = lds->as_integer(0, kMaxLdsBytes);
  if (const Setting* stack = top.find("stack")) launch.stack_bytes = stack->as_integer(0, kMaxStackBytes);
}

void check_argument_keys(const Setting& table) {
  std::vector<std::string_view> keys = kBufferKeys;
  keys.insert(keys.end(), {"value", "fields", "size", "local"});
  for (const Setting& entry : table.items) {
    if (std::ranges::count(kCaseKeys, entry.key) != 0 && std::ranges::count(keys, entry.key) == 0) {
      entry.fail("`{}` is a key of the whole case; move it above the first [[arg]]", entry.key);
    }
  }
  table.allow_only(keys, "an [[arg]]");
  if (const Setting* size = table.find("size"); size != nullptr && is_buffer_argument(table))
    size->fail("`size` is for a struct; a buffer takes `count`");
  if (is_buffer_argument(table) && !table.find("count") && !table.find("data") && !table.find("expect")) {
    table.fail(
        "an [[arg]] needs `value` if it is a scalar, or `count`, `data` or `expect` if it is a buffer");
  }
}

class LaunchReader {
 public:
  // Everything is named before anything is filled, because a pointer may lead to a later buffer.
  Launch read(const Setting& top) && {
    read_shape(top, launch_);
    for (const Setting& table : top.tables("arg")) declare_argument(table);
    for (const std::string_view key : {"buffer", "variable"}) {
      const std::string owner = fmt::format("a [[{}]]", key);
      for (const Setting& table : top.tables(key)) {
        table.allow_only(kBufferKeys, owner);
        declare_buffer(table, claim_name(table.require("name", owner).as_string(), table), key == "variable");
      }
    }

    ElementReader elements(launch_.buffers);
    read_buffers(read_tolerances(top), elements);
    read_value_arguments(top.tables("arg"), elements);
    elements.check_pointers();
    return std::move(launch_);
  }

 private:
  std::string claim_name(const std::string& name, const Setting& table) {
    const Setting& place = table.find("name") != nullptr ? *table.find("name") : table;
    if (lower_case(name) == "null" || name.find('+') != std::string::npos) {
      place.fail("{} cannot be a name, because it would read as a pointer", shown(name));
    }
    const auto [earlier, is_new] = line_of_name_.emplace(name, place.line);
    if (!is_new) place.fail("the name `{}` is already used on line {}", name, earlier->second);
    return name;
  }

  void declare_argument(const Setting& table) {
    check_argument_keys(table);
    const Setting* stated = table.find("name");
    const std::string name = claim_name(
        stated != nullptr ? stated->as_string() : fmt::format("arg{}", launch_.arguments.size()), table);
    Argument& argument = launch_.arguments.emplace_back();
    if (is_buffer_argument(table)) argument = pointer_argument(declare_buffer(table, name, false));
    argument.name = name;
  }

  u64 declare_buffer(const Setting& table, const std::string& name, bool is_variable) {
    if (launch_.buffers.size() == kMaxBuffers) table.fail("a case can have at most {} buffers", kMaxBuffers);
    add_bytes(stated_bytes(table), table);
    const u64 address = is_variable ? 0 : buffer_address(launch_.buffers.size());
    launch_.buffers.push_back({.name = name, .is_variable = is_variable, .address = address});
    buffer_tables_.push_back(&table);
    return address;
  }

  void add_bytes(u64 bytes, const Setting& table) {
    total_bytes_ += bytes;
    if (total_bytes_ > kMaxLaunchBytes) {
      table.fail("the buffers come to {} bytes here, over a case's limit of {} MiB", total_bytes_,
                 kMaxLaunchBytes >> 20);
    }
  }

  void read_buffers(const Tolerances& tolerances, ElementReader& elements) {
    for (size_t i = 0; i < buffer_tables_.size(); ++i) {
      const Setting& table = *buffer_tables_[i];
      read_buffer(table, tolerances, elements, launch_.buffers[i]);
      add_bytes(launch_.buffers[i].initial.size() - stated_bytes(table), table);
    }
  }

  void read_value_arguments(std::span<const Setting> tables, ElementReader& elements) {
    for (size_t i = 0; i < tables.size(); ++i) {
      if (is_buffer_argument(tables[i])) continue;
      Argument argument = read_value_argument(tables[i], elements);
      argument.name = launch_.arguments[i].name;
      launch_.arguments[i] = std::move(argument);
    }
  }

  Launch launch_;
  std::vector<const Setting*> buffer_tables_;
  std::map<std::string, unsigned> line_of_name_;
  u64 total_bytes_ = 0;
};

}  // namespace

Hints shape_as_hints(const Setting& table) {
  Launch launch;
  read_shape(table, launch);
  const auto if_stated = [&](std::string_view key, auto value) {
    return table.find(key) != nullptr ? std::optional(value) : std::nullopt;
  };
  return {if_stated("block", launch.block), if_stated("grid", launch.grid),
          if_stated("lds", launch.dynamic_lds)};
}

Launch read_launch(const Setting& top) { return LaunchReader().read(top); }

}  // namespace lanediff
