#include "reports/json.h"

#include <nlohmann/json.hpp>

#include "reports/json_fields.h"

namespace lanediff {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostDisassembledOnPage = 500;

template <class T>
Json to_json(const T& value);

struct Writer {
  void operator()(const char* key, const auto& value) { object[key] = to_json(value); }
  void or_null(const char* key, const std::string& text) { object[key] = text.empty() ? Json() : Json(text); }
  void as(const char* key, const auto& value, auto write, auto) { (*this)(key, write(value)); }

  template <class T>
  void flattened(const std::optional<T>& value) {
    const Json part = to_json(value.value_or(T{}));
    for (const auto& [key, field] : part.items()) object[key] = value ? field : Json();
  }

  Json object;
};

template <class T>
Json to_json(const T& value) {
  if constexpr (json::Plain<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (json::Optional<T>) {
    return value ? to_json(*value) : Json();
  } else if constexpr (json::List<T>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(to_json(item));
    return array;
  } else {
    Writer writer;
    json::fields(writer, value);
    return std::move(writer.object);
  }
}

// File names and compilers' messages need not be UTF-8.
std::string dumped(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// A night's new failures come first.
std::set<size_t> results_to_trace(std::span<const Result> results, const std::optional<Night>& night) {
  std::set<size_t> chosen;
  for (const bool wants_new : {true, false}) {
    for (size_t i = 0; i < results.size() && chosen.size() < kMostWaveTraces; ++i) {
      if (results[i].wave_trace && (!wants_new || !night || night->tracks[i].standing == Standing::New))
        chosen.insert(i);
    }
  }
  return chosen;
}

// A trace has a number for each lane, and a line for each would be unreadable.
std::string result_text(Json object, int indent) {
  const Json trace = std::exchange(object["wave_trace"], Json());
  std::string text = dumped(object, indent);
  return text.replace(text.rfind("null"), 4, dumped(trace, -1));
}

// A result at a time, since a tree of them all takes ten times the memory of their text.
std::string report_text(std::span<const Result> results, const Report& about, int indent,
                        size_t most_disassembled) {
  std::string text = fmt::format("{{\"format\": {},\n", kJsonFormat);
  if (!about.started.empty()) text += "\"started\": " + dumped(about.started, -1) + ",\n";
  if (about.shard) text += "\"shard\": " + dumped(to_json(*about.shard), -1) + ",\n";
  if (about.night) text += "\"night\": " + dumped(to_json(*about.night), indent) + ",\n";
  text += "\"results\": [";
  size_t disassembled = 0;
  const std::set<size_t> traced = results_to_trace(results, about.night);
  for (size_t i = 0; i < results.size(); ++i) {
    Json object = to_json(results[i]);
    if (!results[i].disassemblies.empty() && disassembled++ >= most_disassembled)
      object["disassemblies"] = Json();
    Json trace = traced.contains(i) ? std::move(object["wave_trace"]) : Json();
    object.erase("wave_trace");
    if (about.night) object["history"] = to_json(about.night->tracks[i]);
    object["wave_trace"] = std::move(trace);
    text += (i == 0 ? "\n" : ",\n") + result_text(std::move(object), indent);
  }
  text += "\n]}\n";
  return text;
}

}  // namespace

std::string json_report(std::span<const Result> results) { return report_text(results, {}, 1, SIZE_MAX); }

std::string json_report(const Report& report) { return report_text(report.results, report, 1, SIZE_MAX); }

std::string json_line(const Result& result) { return dumped(to_json(result), -1); }

std::string json_line(const WaveStep& step) { return dumped(to_json(step), -1); }

std::string page_json(const Report& report) {
  return report_text(report.results, report, -1, kMostDisassembledOnPage);
}

}  // namespace lanediff
