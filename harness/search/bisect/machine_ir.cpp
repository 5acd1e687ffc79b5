#include "bisect/machine_ir.h"

#include <regex>

namespace lanediff {

std::vector<MachineFunctionText> machine_functions_in(std::string_view file) {
  std::vector<MachineFunctionText> functions;
  for (std::string_view rest = text::after(file, "\nname:"); !rest.empty();
       rest = text::after(rest, "\nname:")) {
    const std::string_view body = text::after(text::after(rest, "\nbody:"), "\n");
    functions.push_back({text::trimmed(text::until(rest, "\n")), rest.substr(0, rest.find("\nbody:")),
                         body.substr(0, body.find("\n..."))});
  }
  return functions;
}

std::vector<std::string_view> instructions_in(std::string_view file) {
  std::vector<std::string_view> instructions;
  for (const MachineFunctionText& function : machine_functions_in(file)) {
    for (const std::string_view line : text::lines(function.body)) {
      if (text::trimmed(line).starts_with(';')) continue;
      // Flags, registers and labels start otherwise.
      for (const std::string_view word : text::split(line, " ")) {
        if (std::isupper(static_cast<unsigned char>(word[0])) == 0) continue;
        instructions.push_back(line.substr(word.data() - line.data()));
        break;
      }
    }
  }
  return instructions;
}

std::string ir_in_machine_ir(std::string_view file) {
  const std::string_view block = file.substr(0, file.find("\n..."));
  return text::replaced(text::after(block, "--- |"), "\n  ", "\n") + '\n';
}

std::string readable_again(const std::string& file) {
  static const std::regex kImplicitHalf(R"((implicit(-def)?( [a-z]+)* \$vcc)_lo)");
  return std::regex_replace(file, kImplicitHalf, "$1");
}

std::string without_key(std::string_view file, std::string_view key) {
  std::string kept;
  size_t dropped_indent = text::kNowhere;
  while (!file.empty()) {
    const std::string_view line = take_line(file);
    const size_t indent = std::min(line.find_first_not_of(' '), line.size());
    if (dropped_indent != text::kNowhere && indent > dropped_indent) continue;
    dropped_indent = text::until(line.substr(indent), ":") == key ? indent : text::kNowhere;
    if (dropped_indent != text::kNowhere) continue;
    // Or it ends an entry on one line, as in { id: 0, flags: [  ] }.
    const size_t inner = line.ends_with(" }") ? line.rfind(", " + std::string(key) + ':') : text::kNowhere;
    kept.append(line.substr(0, inner)) += inner == text::kNowhere ? "\n" : " }\n";
  }
  return kept;
}

}  // namespace lanediff
