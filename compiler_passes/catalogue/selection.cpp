#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "compiler_passes/catalogue/catalogue.h"

namespace lanediff::gcn {
namespace {

template <class Named>
const Named& find_named(const std::vector<Named>& all, std::string_view name, const std::string& what) {
  std::vector<std::string_view> names;
  for (const Named& one : all) {
    if (one.name == name) return one;
    names.push_back(one.name);
  }
  throw std::invalid_argument(
      fmt::format("'{}' is not {}: choose from {}", name, what, fmt::join(names, ", ")));
}

Choice choose(std::string_view transformation_name, std::string_view variant_name) {
  const Transformation& transformation = find_named(catalogue(), transformation_name, "a transformation");
  return {&transformation, &find_named(transformation.variants, variant_name,
                                       fmt::format("a variant of {}", transformation.name))};
}

}  // namespace

std::vector<Choice> parse_selection(std::string_view list) {
  std::vector<Choice> choices;
  for (const Transformation& transformation : catalogue())
    choices.push_back(choose(transformation.name, "on"));
  std::set<std::string_view> named;
  for (size_t start = 0; !list.empty() && start <= list.size();) {
    const std::string_view item = list.substr(start, list.find(',', start) - start);
    start += item.size() + 1;
    const std::string_view name = item.substr(0, item.find('='));
    const Choice choice = choose(name, item.substr(std::min(name.size() + 1, item.size())));
    if (!named.insert(name).second) throw std::invalid_argument(fmt::format("{} is named twice", name));
    choices[choice.transformation - catalogue().data()] = choice;
  }
  return choices;
}

std::string catalogue_table() {
  constexpr const char* kRow = "{:<25} {:<9} {:<28} {}\n";
  std::string table = fmt::format(kRow, "variant", "fault", "in pass", "what happens");
  const auto or_dash = [](std::string_view text) { return text.empty() ? "-" : text; };
  for (const Transformation& transformation : catalogue()) {
    for (const Variant& variant : transformation.variants) {
      table += fmt::format(kRow, fmt::format("{}={}", transformation.name, variant.name),
                           or_dash(variant.label), or_dash(variant.culprit), variant.summary);
    }
  }
  return table;
}

}  // namespace lanediff::gcn
