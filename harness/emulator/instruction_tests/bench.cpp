#include "emulator/instruction_tests/bench.h"

#include <map>
#include <set>
#include <sstream>

#include "emulator/interpreter.h"
#include "emulator/testing.h"
#include "isa/opcode_survey.h"
#include "support/process.h"

namespace lanediff::oracle {
namespace {

constexpr u64 kFirstSlot = 256;
constexpr u64 kSlotBytes = 64;
constexpr unsigned kRunsWithListsChecked = 3;

std::vector<std::string> accepted(const std::string& target, const std::vector<std::string>& snippets) {
  std::set<std::string> kept(snippets.begin(), snippets.end());
  std::string source;
  std::vector<std::string> snippet_of_line{""};
  for (const std::string& snippet : kept) {
    source += snippet + '\n';
    snippet_of_line.insert(snippet_of_line.end(), std::ranges::count(snippet, '\n') + 1, snippet);
  }
  const TemporaryFolder folder;
  const std::string file = folder.write("snippets.s", source);
  std::istringstream output(run_process({{"llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=null",
                                          "-mcpu=" + Target::parse(target).processor, file}})
                                .output);
  for (std::string line; std::getline(output, line);) {
    if (line.starts_with(file)) kept.erase(snippet_of_line.at(std::stoul(line.substr(file.size() + 1))));
  }
  return {kept.begin(), kept.end()};
}

TestKernel kernel_of(const std::string& target, const std::vector<std::string>& snippets) {
  std::string body;
  for (size_t i = 0; i < snippets.size(); ++i) {
    body += fmt::format(".org k + {}\n{}\ns_endpgm\n", kFirstSlot + i * kSlotBytes, snippets[i]);
  }
  return {.body = body,
          .target = target,
          .lds = State::kMemoryBytes,
          .scratch = State::kScratchBytes,
          .vgprs = State::kVectors};
}

std::span<u32> words_of(State& state, Reg reg) {
  if (!is_vector(reg)) return {&state.s[reg], 1};
  return state.v[reg >= kAgpr0 ? reg - kAgpr0 + State::kVectors : reg - kVgpr0];
}

void copy_registers(State& to, State from, const std::vector<RegisterRange>& ranges) {
  for (const RegisterRange range : ranges) {
    for (Reg reg = range.first; reg < range.end(); ++reg) {
      std::ranges::copy(words_of(from, reg), words_of(to, reg).begin());
    }
  }
}

}  // namespace

class Bench::Machine {
 public:
  Machine(const std::string& target, const std::vector<std::string>& snippets)
      : target_(target), kernel_(kernel_of(target, snippets)) {
    global_.add({.address = State::global_address(),
                 .size = State::kMemoryBytes,
                 .bytes = Bytes(State::kMemoryBytes),
                 .writable = true},
                {});
    wave_.scratch.prepare(State::kScratchBytes);
    u64 address = kImageBase + kernel_.dispatch().kernel.entry + kFirstSlot;
    for (const std::string& snippet : snippets) {
      slots[snippet].address = std::exchange(address, address + kSlotBytes);
    }
  }

  State run(u64 address, const State& before) {
    State state = before;
    exchange(state, [](void* ours, void* theirs, size_t size) { std::memcpy(theirs, ours, size); });
    wave_.block = &kernel_.dispatch().program.block_at(address);
    wave_.state = Wave::State::Ready;
    try {
      while (wave_.state != Wave::State::Ended) interpreter_.run(wave_, 1000);
    } catch (const OutOfBounds& fault) {
      throw std::runtime_error(interpreter_.current()->text + ": " + fault.message);
    }
    exchange(state, [](void* ours, void* theirs, size_t size) { std::memcpy(ours, theirs, size); });
    return state;
  }

  void check_register_lists(u64 address, const State& before, const State& after) {
    const Instruction& instruction = kernel_.dispatch().program.block_at(address).instructions.front();
    State allowed = before;
    copy_registers(allowed, after, instruction.writes);
    State changed = after;
    changed.mode = before.mode;
    changed.global = before.global;
    changed.lds = before.lds;
    changed.scratch = before.scratch;
    EXPECT_EQ(difference(changed, allowed), "") << instruction.text << " writes more than it lists";

    State disturbed = with_other_registers(before, instruction);
    State again = run(address, disturbed);
    const u64 lanes = lanes_written(instruction, before);
    State expected = disturbed;
    expected.mode = after.mode;
    expected.global = after.global;
    expected.lds = after.lds;
    expected.scratch = after.scratch;
    copy_registers(expected, after, instruction.writes);
    for (const RegisterRange range : instruction.writes) {
      for (Reg reg = range.first; is_vector(reg) && reg < range.end(); ++reg) {
        for (const unsigned lane : LanesOf(~lanes))
          words_of(expected, reg)[lane] = words_of(disturbed, reg)[lane];
      }
    }
    EXPECT_EQ(difference(again, expected), "") << instruction.text << " reads more than it lists";
  }

  const std::string& target() const { return target_; }

  struct Slot {
    u64 address = 0;
    unsigned runs = 0;
  };
  std::map<std::string, Slot> slots;

 private:
  // Every register is changed, but for those that the instruction says it reads.
  static State with_other_registers(const State& before, const Instruction& instruction) {
    static const State other = [] {
      State state = State::junk();
      for (auto& lanes : state.v) {
        for (u32& word : lanes) word = ~word;
      }
      return state;
    }();
    State state = before;
    std::memcpy(state.v, other.v, sizeof state.v);
    for (u32& word : state.s) word = ~word;
    state.s[kScc] &= 1;
    copy_registers(state, before, instruction.reads);
    const bool is_masked = !is_salu(instruction.format) && instruction.format != Format::Smem;
    if (is_masked) state.set_pair(kExec, before.pair(kExec));
    // A wrong FLAT_SCRATCH is a fault of its own, so the lists leave it out.
    if (instruction.format == Format::Flat || instruction.format == Format::Scratch)
      copy_registers(state, before, {{kFlatScratch, 2}});
    return state;
  }

  u64 lanes_written(const Instruction& instruction, const State& before) {
    std::ranges::copy(before.s, wave_.registers.scalars.begin());
    return instruction.lanes_written(wave_.registers);
  }

  // Visits each part of `state` together with the emulator's own.
  void exchange(State& state, void (*visit)(void* ours, void* theirs, size_t size)) {
    Registers& registers = wave_.registers;
    visit(state.s, registers.scalars.data(), sizeof state.s);
    visit(&state.mode, &registers.mode, sizeof state.mode);
    visit(state.v, &registers.vector(kVgpr0), sizeof state.v / 2);
    visit(state.v + State::kVectors, &registers.vector(kAgpr0), sizeof state.v / 2);
    if (state.global.empty()) return;
    visit(state.global.data(), global_.find(State::global_address())->bytes.data(), State::kMemoryBytes);
    visit(state.lds.data(), const_cast<u8*>(port_.lds().data()), State::kMemoryBytes);
    for (unsigned lane = 0; lane < kMaxLanes; ++lane) {
      visit(&state.scratch[lane * State::kScratchBytes], wave_.scratch.lane(lane), State::kScratchBytes);
    }
  }

  std::string target_;
  LoadedTestKernel kernel_;
  GlobalMemory global_;
  RunOptions options_;
  Observers observers_;
  MemoryPort port_{kernel_.dispatch(), global_, options_, observers_};
  Interpreter interpreter_{port_, observers_};
  Wave wave_{0, kMaxLanes, State::kScratchBytes};
};

Bench::Bench(const std::string& target, const std::vector<std::string>& snippets)
    : machine_(std::make_unique<Machine>(target, accepted(target, snippets))) {}

Bench::~Bench() = default;

const Processor& Bench::processor() const { return processor_of(Target::parse(machine_->target())); }

bool Bench::has(const std::string& snippet) const { return machine_->slots.contains(snippet); }

u64 Bench::address_of(const std::string& snippet) const {
  if (!has(snippet)) throw std::runtime_error(machine_->target() + " cannot assemble " + snippet);
  return machine_->slots.at(snippet).address;
}

State Bench::run(const std::string& snippet, const State& before) {
  const u64 address = address_of(snippet);
  State after = machine_->run(address, before);
  const bool is_indexed = (before.mode & kIndexingModes) != 0 || snippet.starts_with("s_movrel");
  const bool is_single = snippet.find('\n') == std::string::npos;
  if (is_single && !is_indexed && machine_->slots[snippet].runs++ < kRunsWithListsChecked) {
    machine_->check_register_lists(address, before, after);
  }
  return after;
}

bool Bench::expect(const std::string& snippet, const State& before, const State& expected) {
  std::string problem;
  try {
    problem = difference(run(snippet, before), expected);
  } catch (const std::exception& error) {
    problem = error.what();
  }
  if (problem.empty()) return true;
  ADD_FAILURE() << fmt::format("{} `{}` with EXEC {:#x} and MODE {:#x}: {}", machine_->target(), snippet,
                               before.pair(kExec), before.mode, problem);
  return false;
}

std::vector<std::string> all_targets() {
  std::vector<std::string> names;
  for (const Processor& processor : emulated_processors()) names.emplace_back(processor.name);
  return names;
}

bool supports(const std::string& target, const std::string& name) {
  static std::map<std::string, std::set<std::string>> names_by_target;
  const auto [names, is_new] = names_by_target.try_emplace(target);
  if (is_new) {
    for (const SurveyedOpcode& opcode : survey_opcodes(Target::parse(target))) {
      if (opcode.support != SurveyedOpcode::Support::Unsupported) names->second.insert(opcode.name);
    }
  }
  return names->second.contains(name);
}

}  // namespace lanediff::oracle
