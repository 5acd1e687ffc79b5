// Measures the checkers of timing and memory order: takes out each executed wait, nop, cache instruction and
// scope bit of clang 22's -O3 code in turn, and counts the mutants that they catch, with XNACK taken to be
// on. It fails if they miss one that is needed, or object to the loss of one that is not. The scan must catch
// each that they catch with no address, and is also given the waits and nops that never run.
//   mutate TARGET [-FLAG...] PATH...

#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "case/case.h"
#include "emulator/address_map.h"
#include "judge/disassembly.h"
#include "judge/examine.h"
#include "reference/reference.h"
#include "scan/scan.h"
#include "support/error.h"
#include "support/process.h"
#include "tests/mutants/purposes.h"
#include "toolchain/build.h"

namespace lanediff {
namespace {

constexpr u32 kNop = 0xbf800000;

// A wait gets the highest counts, and RDNA 1's `s_mov_b32 null, 0` becomes a nop.
void disarm(u8* code) {
  constexpr u32 kSop1 = 0x17d;
  const u32 word = load<u32>(code);
  store(code, bits(word, 31, 23) == kSop1 ? kNop : word | 0xffff);
}

using Lines = std::vector<std::string>;

enum Fate : u8 { kCaught, kNoted, kSilent, kFateCount };

struct Tally {
  std::array<size_t, kFateCount> by_run{};
  std::array<size_t, kFateCount> by_scan{};
};

using Tallies = std::map<Purpose, Tally>;

constexpr Purpose kNeverRuns{Purpose::Need::Unknown, 0, "a wait or nop that never runs"};

struct Objections {
  std::set<std::string> findings;
  size_t notes = 0;
  // A finding that needs no address.
  bool is_in_the_code = false;
  std::set<std::pair<std::string, u64>> scan_findings;
  size_t scan_notes = 0;
};

class Mutator {
 public:
  Mutator(const fs::path& file, const Target& target, const std::string& flags)
      : case_(load_case(file)), target_(target) {
    const Module module = Build::resolve("clang-22 -O3" + flags)
                              ->compile({.source = case_.source, .target = target, .flags = case_.flags});
    if (module.failure) throw InputError("{}", module.failure->message);
    const LoadedKernel built = find_kernel(load_code_objects(module.code, target_), case_.kernel);
    const unsigned wave_size = built.kernel->wave_size;
    ReferenceRun of_ir =
        ReferenceModule::load(*module.ir)
            ->run(built.kernel->symbol, *case_.launch, {.target = target, .wave_size = wave_size});
    settings_.source.spans_agents = of_ir.spans_agents();
    if (of_ir.finished() && !of_ir.open_choice) reference_ = std::move(of_ir);
    wave_flag_ = fmt::format("-mattr=+wavefrontsize{}", wave_size);
    const fs::path assembly = folder_.path() / "original.s";
    const ProcessResult llc =
        run_process({{LANEDIFF_LLC, "-O3", "-relocation-model=pic", "-mtriple=amdgcn-amd-amdhsa",
                      "-mcpu=" + target.processor, wave_flag_, *module.ir, "-o", assembly}});
    if (!llc.succeeded()) throw InputError("{}", llc.output);
    std::istringstream text(read_file(assembly));
    for (std::string line; std::getline(text, line);) lines_.push_back(line);
  }

  // Returns false where the checkers and the purposes disagree.
  bool run(Tallies& tallies) const {
    const LoadedKernel kernel = assemble(lines_);
    const CheckedRun original(kernel, *case_.launch, settings_, sharing());
    const Objections own = objections_to(original);
    for (const std::string& finding : own.findings)
      fmt::print("unchanged  {}  {}\n", case_name(case_.file), finding);
    Purposes purposes = purposes_of_memory_waits(original.dispatch());
    // On RDNA 1, a wait for memory may also mend a hazard.
    for (const auto& [address, purpose] : purposes_of_alu_waits(original.dispatch()))
      purposes[address] = std::max(purposes[address], purpose);
    const std::map<u64, size_t> nops = lines_of_nops();
    const auto instruction_at = [&](u64 address) -> const Instruction& {
      return original.dispatch().program.block_at(address, kernel.kernel->wave_size).instructions[0];
    };
    bool agrees = true;
    const auto tally = [&](u64 address, const Purpose& purpose, const Objections& found) {
      const Fate fate = !std::ranges::includes(own.findings, found.findings) ? kCaught
                        : found.notes > own.notes                            ? kNoted
                                                                             : kSilent;
      const Fate by_scan = found.scan_findings.size() > own.scan_findings.size() ? kCaught
                           : found.scan_notes > own.scan_notes                   ? kNoted
                                                                                 : kSilent;
      ++tallies[purpose].by_run[fate];
      ++tallies[purpose].by_scan[by_scan];
      if (fate == kCaught && found.is_in_the_code && by_scan != kCaught) {
        agrees = false;
        fmt::print("missed by the scan  {}  +{:#x}  {}\n", case_name(case_.file), address - kImageBase,
                   instruction_at(address).text);
      }
      if (purpose.need != (fate == kSilent ? Purpose::Need::Needed : Purpose::Need::Redundant)) return;
      agrees = false;
      fmt::print("{}  {}  +{:#x}  {}  ({})\n", fate == kSilent ? "missed" : "needless", case_name(case_.file),
                 address - kImageBase, instruction_at(address).text, purpose.text);
    };
    for (const auto& [address, purpose] : purposes) {
      if (purpose.need != Purpose::Need::Unknown) {
        // It waits for nothing, and stays in its place, where it may also serve as a wait state.
        tally(address, purpose, patched(kernel, address, disarm));
      } else if (nops.contains(address)) {
        // Padding has no line.
        tally(address, purpose, without_line(nops.at(address)));
      }
    }
    for (const auto& [address, line] : nops) {
      if (!purposes.contains(address)) tally(address, kNeverRuns, without_line(line));
    }
    for (const Symbol& function : kernel.code->functions()) {
      const Decoder decoder(target_, kernel.kernel->wave_size);
      for (const Instruction& wait : disassemble(original.dispatch().program, function, decoder)) {
        const u64 address = kImageBase + wait.address;
        if (wait.opcode != nullptr && !purposes.contains(address) &&
            (wait.opcode->control == Control::Wait || wait.opcode->control == Control::DependencyWait))
          tally(address, kNeverRuns, patched(kernel, address, disarm));
      }
    }
    for (const auto& [address, purpose] : purposes_of_cache_instructions(original.dispatch())) {
      Objections found = patched(kernel, address, [&](u8* code) {
        for (unsigned offset = 0; offset < instruction_at(address).size; offset += 4)
          store(code + offset, kNop);
      });
      // On RDNA 1 it may also stand between two accesses that would be a hazard.
      std::erase_if(found.findings, [](const std::string& one) { return one.starts_with("hazard/"); });
      tally(address, purpose, found);
    }
    for (const auto& [place, purpose] : purposes_of_scope_bits(original.dispatch())) {
      tally(place.first, purpose, patched(kernel, place.first, [&](u8* code) {
              code[place.second / 8] &= ~(1U << place.second % 8);
            }));
    }
    return agrees;
  }

 private:
  LoadedKernel assemble(const Lines& lines) const {
    const fs::path source = folder_.write("mutant.s", fmt::format("{}\n", fmt::join(lines, "\n")));
    const Module module = assembler_->compile({.source = source, .target = target_, .flags = {wave_flag_}});
    if (module.failure) throw InputError("{}", module.failure->message);
    return find_kernel(load_code_objects(module.code, target_), case_.kernel);
  }

  const SourceOrder* sharing() const { return reference_ ? &reference_->sharing : nullptr; }

  Objections objections_to(const CheckedRun& subject) const {
    if (!subject.run().finished()) throw InputError("{}", subject.run().stop.message);
    const Examination evidence = examine(subject, Xnack::On, reference_ ? &*reference_ : nullptr);
    Objections objections{.notes = evidence.notes.size()};
    for (const Finding& finding : evidence.findings) {
      objections.findings.insert(finding.signature());
      objections.is_in_the_code |= finding.kind != FindingKind::MemoryOrder && !finding.register_name.empty();
    }
    const Scan scan = scan_kernel(subject.dispatch(), {.xnack = true});
    if (scan.obstacle) throw InputError("{}", *scan.obstacle);
    for (const Scan::Fault& fault : scan.faults)
      objections.scan_findings.emplace(fault.finding.rule, fault.later);
    objections.scan_notes = scan.notes.size();
    return objections;
  }

  Objections patched(const LoadedKernel& kernel, u64 address, const std::function<void(u8*)>& patch) const {
    auto image = std::make_shared<Bytes>(kernel.code->image(kImageBase));
    patch(&image->at(address - kImageBase));
    return objections_to({std::make_shared<Program>(kernel.code, kImageBase, image), *kernel.kernel,
                          *case_.launch, settings_, sharing()});
  }

  Objections without_line(size_t line) const {
    Lines mutant = lines_;
    mutant[line].clear();
    return objections_to({assemble(mutant), *case_.launch, settings_, sharing()});
  }

  // A copy of the code in which each nop carries its number ties addresses to lines.
  std::map<u64, size_t> lines_of_nops() const {
    constexpr u32 kMarker = 0xbfff0000;
    std::vector<size_t> candidates;
    Lines numbered = lines_;
    for (size_t line = 0; line < lines_.size(); ++line) {
      if (!lines_[line].starts_with("\ts_nop") && !lines_[line].starts_with("\tv_nop")) continue;
      numbered[line] = fmt::format("\t.long {}", kMarker + candidates.size());
      candidates.push_back(line);
    }
    std::map<u64, size_t> lines;
    const Bytes image = candidates.empty() ? Bytes() : assemble(numbered).code->image(kImageBase);
    for (size_t offset = 0; offset + 4 <= image.size(); offset += 4) {
      if (const u32 number = load<u32>(&image[offset]) - kMarker; number < candidates.size())
        lines[kImageBase + offset] = candidates[number];
    }
    return lines;
  }

  Case case_;
  Target target_;
  std::optional<ReferenceRun> reference_;
  // No wait bears on these, and they cost reruns.
  RunSettings settings_{.ignored_rules = {"unwritten-state", "lds-race"}};
  TemporaryFolder folder_;
  std::shared_ptr<const Build> assembler_ = Build::resolve("llc-22");
  std::string wave_flag_;
  Lines lines_;
};

void print(const Tallies& tallies) {
  constexpr std::array kNeeds{"redundant", "unobserved", "not judged", "needed"};
  fmt::print("{:^21}{:^23}\nfinding   note  silent  finding   note  silent\n", "by a run", "by the scan");
  for (const auto& [purpose, tally] : tallies) {
    const auto& [run, scan] = tally;
    fmt::print("{:>7}{:>7}{:>8}{:>9}{:>7}{:>8}  {}: {}\n", run[kCaught], run[kNoted], run[kSilent],
               scan[kCaught], scan[kNoted], scan[kSilent], kNeeds[static_cast<size_t>(purpose.need)],
               purpose.text);
  }
}

}  // namespace
}  // namespace lanediff

int main(int argc, char** argv) try {
  using namespace lanediff;
  if (argc < 3) throw InputError("usage: mutate TARGET [-FLAG...] PATH...");
  std::string flags;
  char** paths = argv + 2;
  for (; paths != argv + argc && **paths == '-'; ++paths) flags += fmt::format(" {}", *paths);
  Tallies tallies;
  bool agrees = true;
  for (const fs::path& file : find_cases({paths, argv + argc}))
    agrees &= Mutator(file, Target::parse(argv[1]), flags).run(tallies);
  print(tallies);
  return agrees ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "mutate: %s\n", error.what());
  return 2;
}
