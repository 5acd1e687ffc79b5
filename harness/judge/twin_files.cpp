#include "judge/twin_files.h"

#include "judge/listing.h"
#include "support/error.h"

namespace lanediff {
namespace {

using Code = std::shared_ptr<const CodeObject>;
using Files = std::vector<Code>;

// Those that are most like the model by their names.
Files twins_of(const CodeObject& model, const Files& files) {
  Files best;
  std::tuple<i64, i64, i64> most{1, 0, INT64_MIN};
  for (const Code& code : files) {
    const auto kernels = std::ranges::count_if(
        model.kernels(), [&](const Kernel& one) { return code->kernel(one.symbol) != nullptr; });
    if (kernels < std::get<0>(most)) continue;
    // clang gives each file a variable whose name is its own, as long as its command stays.
    const auto variables = std::ranges::count_if(model.variables(), [&](const Symbol& one) {
      return std::ranges::count(code->variables(), one.name, &Symbol::name) != 0;
    });
    const std::tuple<i64, i64, i64> likeness{kernels, variables, -std::ssize(code->kernels())};
    if (likeness > most) best.clear();
    if (likeness >= most) best.push_back(code);
    most = std::max(most, likeness);
  }
  return best;
}

bool are_alike(const Code& one, const Code& other) {
  return std::ranges::all_of(one->kernels(), [&](const Kernel& kernel) {
    const Kernel* same = other->kernel(kernel.symbol);
    return same == nullptr || has_same_code({one, &kernel}, {other, same});
  });
}

// Returns whether there was one.
bool remove_one_like(const Code& model, Files& files) {
  const auto found = std::ranges::find_if(files, [&](const Code& one) { return are_alike(model, one); });
  if (found == files.end()) return false;
  files.erase(found);
  return true;
}

Code only_code_in(const fs::path& source) try {
  const Files files = load_code_objects(source, std::nullopt);
  return files.size() == 1 ? files.front() : nullptr;
} catch (const InputError&) {
  // Builds that are already built do not need the source.
  return nullptr;
}

}  // namespace

bool prefer_files_like(const fs::path& source, std::vector<Compiled>& builds) {
  if (std::ranges::none_of(builds, [](const Compiled& one) { return one.code.size() > 1; })) return true;
  const Code model = only_code_in(source);
  if (!model) return true;
  // The model's siblings, if some build has the model itself. They rule out their like in the other build.
  std::optional<Files> siblings;
  for (const Compiled& build : builds) {
    Files twins = twins_of(*model, build.code);
    if (twins.size() == 1 && twins.front()->elf() == model->elf()) {
      twins = build.code;
      std::erase_if(twins, [&](const Code& one) { return one->kernels().size() != model->kernels().size(); });
      std::erase_if(twins, [&](const Code& one) { return twins_of(*model, {one}).empty(); });
    }
    if (!siblings && remove_one_like(model, twins)) siblings = std::move(twins);
  }
  bool is_clear = true;
  for (Compiled& build : builds) {
    Files twins = twins_of(*model, build.code);
    for (const Code& sibling : siblings.value_or(Files{})) {
      if (twins.size() > 1) remove_one_like(sibling, twins);
    }
    if (twins.empty()) continue;
    is_clear &= std::ranges::all_of(std::span(twins).subspan(1),
                                    [&](const Code& one) { return are_alike(twins.front(), one); });
    const auto best = std::ranges::find(build.code, twins.front());
    std::rotate(build.code.begin(), best, best + 1);
  }
  return is_clear;
}

}  // namespace lanediff
