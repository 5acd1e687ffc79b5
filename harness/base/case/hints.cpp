#include "case/hints.h"

#include <cmath>

#include "case/launch_reader.h"
#include "case/text.h"

namespace lanediff {
namespace {

double read_number(const Setting& entry) {
  // Elsewhere such a number gives a float's bits.
  const bool is_whole =
      entry.text.find_first_of(".eEpP") == std::string::npos || entry.text.starts_with("0x");
  const double number = is_whole ? static_cast<double>(static_cast<i64>(entry.as_element(ScalarType::I64)))
                                 : std::bit_cast<double>(entry.as_element(ScalarType::F64));
  if (!std::isfinite(number) || (is_whole && std::fabs(number) > 0x1p53))
    entry.fail("`{}` must be finite, and a whole number must be within 2^53", entry.key);
  return number;
}

ValueHint read_value_hint(const Setting& entry) {
  if (entry.kind != Setting::Kind::Table) return {read_number(entry), read_number(entry)};
  entry.allow_only({"min", "max", "multiple_of"}, "an argument's hint");
  ValueHint hint;
  if (const Setting* least = entry.find("min")) hint.least = read_number(*least);
  if (const Setting* most = entry.find("max")) hint.most = read_number(*most);
  if (const Setting* factor = entry.find("multiple_of"))
    hint.multiple_of = factor->as_integer(1, u64{1} << 32);
  if (hint.least && hint.most && hint.fitted(*hint.least, hint.multiple_of != 1) > *hint.most)
    entry.fail("no value fits the hint for `{}`", entry.key);
  return hint;
}

std::span<const Setting> entries_of(const Setting& table, std::string_view key, std::string_view example) {
  const Setting* found = table.find(key);
  if (found == nullptr) return {};
  if (found->kind != Setting::Kind::Table) found->fail("write `{}` as in {}", key, example);
  return found->items;
}

}  // namespace

double ValueHint::fitted(double number, bool is_whole) const {
  const auto step = static_cast<double>(multiple_of);
  const bool is_stepped = is_whole || multiple_of != 1;
  const auto rounded_up = [&](double x) { return is_stepped ? std::ceil(x / step) * step : x; };
  const double low = rounded_up(least.value_or(-HUGE_VAL));
  const double high = -rounded_up(-most.value_or(HUGE_VAL));
  if (std::isnan(number)) number = 0;
  if (const double near = rounded_up(number); near >= low && near <= high) return near;
  if (high <= low) return low;
  const double room = std::min(high - low, 64 * step);
  const double within =
      std::isfinite(number) ? std::min(rounded_up(std::fmod(std::fabs(number), room)), room) : 0;
  return least ? low + within : high - within;
}

void Hints::include(const Hints& later) {
  if (later.block) block = later.block;
  if (later.grid) grid = later.grid;
  if (later.lds) lds = later.lds;
  for (const auto& [name, hint] : later.arguments) arguments[name] = hint;
  for (const auto& [id, value] : later.constants) constants[id] = value;
}

Hints read_hints(const Setting& table, std::vector<std::string_view> other_keys) {
  other_keys.insert(other_keys.end(), {"block", "grid", "lds", "arg", "constant"});
  table.allow_only(other_keys, "a hint");
  Hints hints = shape_as_hints(table);
  for (const Setting& entry : entries_of(table, "arg", "arg.n = { multiple_of = 64 }"))
    hints.arguments[entry.key] = read_value_hint(entry);
  for (const Setting& entry : entries_of(table, "constant", "constant.0 = 64")) {
    const std::optional<int> id = text::leading_number(entry.key);
    if (!id || std::to_string(*id) != entry.key)
      entry.fail("a constant goes by its id, not by {}", shown(entry.key));
    hints.constants[*id] = entry.as_integer(0, UINT32_MAX);
  }
  return hints;
}

}  // namespace lanediff
