#include <cstdio>
#include <exception>

#include "cli/options.h"
#include "reports/terminal.h"

int main(int argc, char** argv) try {
  return std::visit([](const auto& options) { return lanediff::execute(options); },
                    lanediff::parse_command_line(argc, argv));
} catch (const std::exception& error) {
  std::fprintf(stderr, "lanediff: %s\n", lanediff::printable(error.what()).c_str());
  return 2;
}
