#include "devices/hip/launch/settings.h"

#include <nlohmann/json.hpp>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<T>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

namespace lanediff {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, processor, sramecc, xnack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaptureSettings, folder, filter, most_for_a_kernel, saves_expected,
                                   keeps_idle_launches, is_queue)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostedSettings, journal, target, workgroup_steps, launch_steps,
                                   ignored_rules, threads, capture, own_code)

namespace {

using Json = nlohmann::json;

const char* variable_of(HostedLibrary library) {
  return library == HostedLibrary::StandIn ? "LANEDIFF_STAND_IN" : "LANEDIFF_RECORDER";
}

// File names need not be UTF-8.
std::string line_of(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string HostedSettings::as_environment(HostedLibrary library) const {
  return std::string(variable_of(library)) + '=' + line_of(*this);
}

HostedSettings HostedSettings::from_environment(HostedLibrary library) {
  const char* text = std::getenv(variable_of(library));
  return text == nullptr ? HostedSettings{} : Json::parse(text).get<HostedSettings>();
}

}  // namespace lanediff
