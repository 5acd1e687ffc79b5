#include <nlohmann/json.hpp>

#include "reports/json.h"
#include "reports/json_fields.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Json = nlohmann::json;

// Null where the writer left it empty, or did not know the field yet.
const Json* field(const Json& object, const char* key) {
  if (!object.is_object())
    throw InputError("expected an object with \"{}\", and found {}", key, object.type_name());
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

template <class T>
void read(const Json& from, const char* key, T& value);

struct Reader {
  template <class T>
  void operator()(const char* key, T& value) const {
    if (const Json* found = field(object, key)) return read(*found, key, value);
    // A default would stand for something, as `pass` does.
    if constexpr (std::is_enum_v<T>) throw InputError(R"("{}" is missing)", key);
  }
  void or_null(const char* key, std::string& text) const { (*this)(key, text); }

  void as(const char* key, auto& value, auto write, auto convert) const {
    if (field(object, key) == nullptr) return;
    std::remove_cvref_t<decltype(write(value))> written{};
    (*this)(key, written);
    value = convert(written);
  }

  void flattened(std::optional<Location>& location) const {
    if (field(object, "pc") != nullptr) json::fields(*this, location.emplace());
  }

  const Json& object;
};

template <class T>
void read(const Json& from, const char* key, T& value) {
  if constexpr (json::Plain<T>) {
    value = from.get<T>();
  } else if constexpr (std::is_same_v<T, std::optional<Reason>>) {
    // A later release may have more.
    value = enum_named(from.get<std::string>(), json::last_of(Reason{}));
  } else if constexpr (std::is_enum_v<T>) {
    const std::optional<T> named = enum_named(from.get<std::string>(), json::last_of(value));
    if (!named) throw InputError(R"("{}" cannot be "{:.40}")", key, from.get<std::string>());
    value = *named;
  } else if constexpr (json::Optional<T>) {
    read(from, key, value.emplace());
  } else if constexpr (json::List<T>) {
    if (!from.is_array()) throw InputError("\"{}\" is no array", key);
    for (const Json& item : from) read(item, key, value.emplace_back());
  } else {
    const Reader reader{from};
    json::fields(reader, value);
  }
}

Report read_report(const Json& top) {
  if (!top.is_object() || !top.contains("format") || field(top, "results") == nullptr)
    throw InputError(R"(it lacks "format" or "results")");
  if (top["format"] != kJsonFormat)
    throw InputError("it has format {}, and this release reads {}", top["format"].dump(), kJsonFormat);
  Report report;
  Reader{top}("results", report.results);
  Reader{top}("shard", report.shard);
  Reader{top}("started", report.started);
  for (Result& result : report.results) {
    if (result.name.empty()) result.name = result.case_file;
  }
  if (!report.shard) return report;
  const Shard& shard = *report.shard;
  if (shard.index == 0 || shard.index > shard.count)
    throw InputError("there is no shard {} of {}", shard.index, shard.count);
  if (shard.places.size() != report.results.size())
    throw InputError("its shard had {} results, and it holds {}", shard.places.size(), report.results.size());
  return report;
}

}  // namespace

std::optional<Result> read_json_line(std::string_view line) {
  const Json value = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  std::optional<Result> result;
  if (value.is_object()) read(value, "result", result);
  return result;
}

Report read_json_report(std::string_view text, const std::string& origin) {
  try {
    if (text.empty()) throw InputError("it is empty, as a shard that did not finish leaves it");
    return read_report(Json::parse(text));
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.")) cause.remove_prefix(cause.find(' ') + 1);
    throw InputError("{}: is no whole JSON report of lanediff's: {:.300}", origin, cause);
  }
}

}  // namespace lanediff
