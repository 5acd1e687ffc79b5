// Measures the timing checkers: deletes each executed s_waitcnt and s_nop of clang 22's -O3 code in turn, and
// counts the mutants that they catch, with XNACK taken to be on.
//   mutate TARGET PATH...

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "case/case.h"
#include "emulator/address_map.h"
#include "judge/examine.h"
#include "support/error.h"
#include "support/process.h"
#include "tests/mutants/survivors.h"
#include "toolchain/build.h"

namespace lanediff {
namespace {

using Lines = std::vector<std::string>;

struct Tally {
  size_t mutants = 0;
  size_t caught = 0;
};

class Mutator {
 public:
  Mutator(const fs::path& file, const Target& target) : case_(load_case(file)), target_(target) {
    const Module module = Build::resolve("clang-22 -O3")
                              ->compile({.source = case_.source, .target = target, .flags = case_.flags});
    if (module.failure) throw InputError("{}", module.failure->message);
    const fs::path assembly = folder_.path() / "original.s";
    const ProcessResult llc = run_process({{LANEDIFF_LLC, "-O3", "-relocation-model=pic",
                                            "-mcpu=" + target.processor, *module.ir, "-o", assembly}});
    if (!llc.succeeded()) throw InputError("{}", llc.output);
    std::istringstream text(read_file(assembly));
    for (std::string line; std::getline(text, line);) lines_.push_back(line);
  }

  void run(std::map<std::string, Tally>& tallies) {
    const std::set<std::string> own_faults = faults_of(lines_);
    for (const auto& [line, reason] : executed_candidates()) {
      Lines mutant = lines_;
      mutant[line].clear();
      const bool is_caught = !std::ranges::includes(own_faults, faults_of(mutant));
      ++tallies[reason].mutants;
      tallies[reason].caught += is_caught;
      if (!is_caught) fmt::print("survives  {}  {}  ({})\n", case_name(case_.file), context_of(line), reason);
    }
  }

 private:
  static bool is_instruction(const std::string& line) {
    return line.size() > 1 && line[0] == '\t' && std::islower(line[1]) != 0;
  }

  std::string context_of(size_t line) const {
    size_t before = line - 1;
    size_t after = line + 1;
    while (before > 0 && !is_instruction(lines_[before])) --before;
    while (after + 1 < lines_.size() && !is_instruction(lines_[after])) ++after;
    const auto bare = [&](size_t index) { return lines_[index].substr(1, lines_[index].find("  ") - 1); };
    return fmt::format("{} / [{}] / {}", bare(before), bare(line), bare(after));
  }

  LoadedKernel assemble(const Lines& lines) const {
    const fs::path source = folder_.write("mutant.s", fmt::format("{}\n", fmt::join(lines, "\n")));
    const Module module = assembler_->compile({.source = source, .target = target_});
    if (module.failure) throw InputError("{}", module.failure->message);
    return find_kernel(load_code_objects(module.code, target_), case_.kernel);
  }

  std::set<std::string> faults_of(const Lines& lines) const {
    const Subject subject(assemble(lines), *case_.launch, settings_);
    if (!subject.run().finished()) throw InputError("{}", subject.run().stop.message);
    std::set<std::string> signatures;
    for (const Finding& finding : examine(subject, true).findings) signatures.insert(finding.signature());
    return signatures;
  }

  // A copy of the code in which each candidate is an s_nop that carries its number ties lines to addresses.
  std::map<size_t, std::string> executed_candidates() const {
    std::vector<size_t> candidates;
    Lines numbered = lines_;
    for (size_t line = 0; line < lines_.size(); ++line) {
      if (!lines_[line].starts_with("\ts_waitcnt") && !lines_[line].starts_with("\ts_nop")) continue;
      candidates.push_back(line);
      numbered[line] = fmt::format("\ts_nop {}", candidates.size());
    }
    const Bytes numbers = assemble(numbered).code->image(kImageBase);
    const Subject original(assemble(lines_), *case_.launch, settings_);
    std::map<size_t, std::string> executed;
    for (const auto& [address, reason] : reasons_to_survive(original.dispatch())) {
      // Padding has no number.
      if (const u16 number = load<u16>(&numbers.at(address - kImageBase)))
        executed[candidates.at(number - 1)] = reason;
    }
    return executed;
  }

  Case case_;
  Target target_;
  RunSettings settings_;
  TemporaryFolder folder_;
  std::shared_ptr<const Build> assembler_ = Build::resolve("llc-22");
  Lines lines_;
};

}  // namespace
}  // namespace lanediff

int main(int argc, char** argv) try {
  using namespace lanediff;
  if (argc < 3) throw InputError("usage: mutate TARGET PATH...");
  std::map<std::string, Tally> tallies;
  for (const fs::path& file : find_cases({argv + 2, argv + argc}))
    Mutator(file, Target::parse(argv[1])).run(tallies);
  Tally total;
  for (const auto& [reason, tally] : tallies) {
    fmt::print("{:>5} of {:>5} caught  {}\n", tally.caught, tally.mutants, reason);
    total = {total.mutants + tally.mutants, total.caught + tally.caught};
  }
  fmt::print("{:>5} of {:>5} caught  in all, on {}\n", total.caught, total.mutants, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "mutate: %s\n", error.what());
  return 2;
}
