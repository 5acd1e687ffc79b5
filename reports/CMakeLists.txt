lanediff_library(reports USES lanediff_result PRIVATE nlohmann_json::nlohmann_json)

lanediff_embed(lanediff_reports body.inc kBody page/body.html)
lanediff_embed(lanediff_reports style.inc kStyle page/style.css)
lanediff_embed(lanediff_reports script.inc kScript page/common.js page/disassembly.js page/stepper.js page/detail.js
               page/trend.js page/matrix.js page/main.js)
