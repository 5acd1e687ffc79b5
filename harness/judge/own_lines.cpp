#include "judge/own_lines.h"

#include "support/shown_path.h"
#include "toolchain/cache.h"

namespace lanediff {

const text::Words& OwnLines::lines_of(const fs::path& file) {
  const auto [place, is_new] = lines_.try_emplace(file);
  if (!is_new || !fs::is_regular_file(file)) return place->second;
  const std::string content = read_text_file(file);
  for (std::string_view rest = content; !rest.empty();) place->second.emplace_back(take_line(rest));
  return place->second;
}

std::string OwnLines::cite(const std::string& text) {
  const std::string folder = shown_path(cache_root() / "files") + '/';
  std::string cited = text;
  for (size_t at = cited.find(folder); at != text::kNowhere; at = cited.find(folder, at + 1)) {
    const size_t colon = cited.find(':', at + folder.size());
    if (colon == text::kNowhere) break;
    const size_t index = text::leading_number(cited.substr(colon + 1)).value_or(0) - 1;
    const text::Words& copy = lines_of(cited.substr(at, colon - at));
    const text::Words& own = lines_of(original_);
    if (index < std::min(copy.size(), own.size()) && copy[index] == own[index])
      cited.replace(at, colon - at, shown_path(original_));
  }
  return cited;
}

}  // namespace lanediff
