#include "case/element_reader.h"

#include <algorithm>

#include "case/npy_file.h"
#include "case/number.h"
#include "case/number_file.h"
#include "case/text.h"

namespace lanediff {

ElementType ElementType::read(const Setting& type) {
  const std::string name = lower_case(trimmed(type.as_string()));
  if (const std::optional<ScalarType> scalar = scalar_type_named(name)) return {*scalar};
  if (name == "ptr") return {ScalarType::U64, Pointer::Whole};
  if (name == "ptr_lo") return {ScalarType::U32, Pointer::LowHalf};
  if (name == "ptr_hi") return {ScalarType::U32, Pointer::HighHalf};
  type.fail(
      "unknown type {}; the types are i8 to i64, u8 to u64, f16, bf16, f32, f64, ptr, ptr_lo and ptr_hi",
      shown(type.text));
}

u64 ElementReader::element(ElementType type, const Setting& value) {
  if (type.pointer == ElementType::Pointer::No) return value.as_element(type.stored);
  return pointer(value) >> (type.pointer == ElementType::Pointer::HighHalf ? 32 : 0);
}

Bytes ElementReader::values(ElementType type, const Setting& values) {
  Bytes bytes;
  for (const Setting& item : values.one_or_many()) {
    if (item.kind == Setting::Kind::Array) {
      const Bytes row = this->values(type, item);
      bytes.insert(bytes.end(), row.begin(), row.end());
    } else {
      append_element(bytes, element(type, item), type.size());
    }
  }
  return bytes;
}

Bytes ElementReader::contents(ElementType type, const Setting& source, std::optional<u64> count) {
  if (source.kind == Setting::Kind::Array) return values(type, source);
  if (type.pointer != ElementType::Pointer::No) source.fail("`{}` needs an array of pointers", source.key);
  if (source.kind != Setting::Kind::String) source.fail("`{}` needs an array or a file's name", source.key);
  const fs::path file = source.as_path();
  try {
    if (lower_case(file.extension().string()) == ".npy") return read_npy_file(file, type.stored);
    return read_number_file(file, type.stored, count);
  } catch (const InputError& error) {
    source.fail("`{}`: {}", source.key, error.what());
  }
}

u64 ElementReader::pointer(const Setting& value) {
  if (value.kind != Setting::Kind::String) {
    value.fail(R"(`{}` needs a pointer, written "a", "a+16" or "null")", value.key);
  }
  const std::string_view text = value.text;
  const size_t plus = text.find('+');
  const std::string_view name = trimmed(text.substr(0, plus));
  if (lower_case(trimmed(text)) == "null") return 0;

  const auto buffer = std::ranges::find(buffers_, name, &Buffer::name);
  if (buffer == buffers_.end()) {
    std::vector<std::string_view> names;
    for (const Buffer& other : buffers_) {
      if (!other.is_variable) names.push_back(other.name);
    }
    value.fail("no buffer is named {}; {}", shown(name), suggestion(name, names));
  }
  if (buffer->is_variable) value.fail("a pointer cannot lead to `{}`, which is a device variable", name);
  if (plus == std::string_view::npos) return buffer->address;

  Setting offset = value;
  offset.text = text.substr(plus + 1);
  uses_.push_back({&value, &*buffer, offset.as_element(ScalarType::U64)});
  return buffer->address + uses_.back().offset;
}

void ElementReader::check_pointers() const {
  for (const auto& [value, buffer, offset] : uses_) {
    if (offset > buffer->initial.size()) {
      value->fail("{} lies past the end of `{}`, which has {} bytes", shown(value->text), buffer->name,
                  buffer->initial.size());
    }
  }
}

}  // namespace lanediff
