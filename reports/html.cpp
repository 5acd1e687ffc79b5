#include <fmt/ranges.h>

#include "reports/escape.h"
#include "reports/formats.h"
#include "reports/json.h"
#include "reports/outline.h"

namespace lanediff {
namespace {

// The files of page/, as kBody, kStyle and kScript.
#include "body.inc"
#include "script.inc"
#include "style.inc"

// With no `<` in it, nothing can end the element or open a comment.
std::string data_element(const char* id, std::string_view json) {
  std::string text = fmt::format(R"(<script type="application/json" id="{}">)", id);
  text.reserve(json.size() + json.size() / 8);
  for (size_t at = json.find('<'); at != std::string_view::npos; at = json.find('<')) {
    text.append(json.substr(0, at)).append("\\u003c");
    json.remove_prefix(at + 1);
  }
  return text.append(json).append("</script>\n");
}

std::string outline_json(const Report& report) {
  std::vector<std::string> sections;
  for (const Section& section : sections_of(report)) {
    sections.push_back(
        fmt::format(R"({{"title":"{}","results":[{}]}})", section.title, fmt::join(section.results, ",")));
  }
  return fmt::format("[{}]", fmt::join(sections, ","));
}

}  // namespace

std::string html_report(const Report& report) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>lanediff: {0}</title>
<style>{1}</style>
</head>
<body>
<h1>lanediff: {0}</h1>
{2}{3}{4}<script>{5}</script>
</body>
</html>
)",
                     xml_text(headline_of(report)), kStyle, kBody, data_element("report", page_json(report)),
                     data_element("outline", outline_json(report)), kScript);
}

}  // namespace lanediff
