#include "emulator/instruction_tests/bench.h"

#include <map>

#include "emulator/interpreter.h"
#include "emulator/testing.h"

namespace lanediff::oracle {
namespace {

constexpr u64 kFirstSlot = 256;
constexpr u64 kSlotBytes = 64;
constexpr unsigned kRunsWithListsChecked = 3;

TestKernel kernel_of(const Platform& platform, const std::vector<std::string>& snippets) {
  std::string body;
  for (size_t i = 0; i < snippets.size(); ++i) {
    body += fmt::format(".org k + {}\n{}\ns_endpgm\n", kFirstSlot + i * kSlotBytes, snippets[i]);
  }
  return {.body = body,
          .target = platform.target.id(),
          .lds = State::kMemoryBytes,
          .scratch = State::kScratchBytes,
          .vgprs = State::kVectors,
          .wave_size = platform.is_rdna() ? platform.lanes : kDefaultWaveSize,
          .names_halves = platform.has(Feature::GFX11Insts)};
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
  Machine(const Platform& platform, const std::vector<std::string>& snippets)
      : platform_(platform), kernel_(kernel_of(platform, snippets)) {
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
    // The emulator keeps these set, and an instruction that clears one shows as a change of MODE.
    const u32 implied = platform_.has(Feature::GFX12Insts) ? mode::kImpliedOnGfx12 & ~before.mode : 0;
    state.mode ^= implied;
    exchange(state, [](void* ours, void* theirs, size_t size) { std::memcpy(theirs, ours, size); });
    wave_.block = &kernel_.dispatch().program.block_at(address, platform_.lanes);
    wave_.state = Wave::State::Ready;
    try {
      while (wave_.state != Wave::State::Ended) interpreter_.run(wave_, 1000);
    } catch (const OutOfBounds& fault) {
      throw std::runtime_error(interpreter_.current()->text + ": " + fault.message);
    } catch (const Trap&) {
      throw std::runtime_error(interpreter_.current()->text + " traps");
    }
    exchange(state, [](void* ours, void* theirs, size_t size) { std::memcpy(ours, theirs, size); });
    state.mode ^= implied;
    return state;
  }

  void check_register_lists(u64 address, const State& before, const State& after) {
    const Instruction& instruction =
        kernel_.dispatch().program.block_at(address, platform_.lanes).instructions.front();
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

  struct Slot {
    u64 address = 0;
    unsigned runs = 0;
  };
  std::map<std::string, Slot> slots;

 private:
  // Every register is changed, but for those that the instruction says it reads.
  static State with_other_registers(const State& before, const Instruction& instruction) {
    static const State other = [] {
      State state = State::junk({});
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
    for (unsigned lane = 0; lane < platform_.lanes; ++lane) {
      for (u32 at = 0; at < State::kScratchBytes; at += 4)
        visit(&state.scratch[lane * State::kScratchBytes + at], &wave_.scratch.byte(lane, at), 4);
    }
  }

  Platform platform_;
  LoadedTestKernel kernel_;
  GlobalMemory global_;
  RunOptions options_;
  Observers observers_;
  MemoryPort port_{kernel_.dispatch(), global_, options_, observers_};
  std::deque<Wave> waves_;
  Wave& wave_ = waves_.emplace_back(0, platform_.lanes, State::kScratchBytes);
  Barrier barrier_{waves_};
  Interpreter interpreter_{port_, barrier_, observers_};
};

Bench::Bench(const Platform& platform, const std::vector<std::string>& snippets) : platform_(platform) {
  if (const std::vector<std::string> accepted = platform.accepted(snippets); !accepted.empty())
    machine_ = std::make_unique<Machine>(platform, accepted);
}

Bench::~Bench() = default;

bool Bench::has(const std::string& snippet) const { return machine_ && machine_->slots.contains(snippet); }

u64 Bench::address_of(const std::string& snippet) const {
  if (!has(snippet)) throw std::runtime_error(platform().name() + " cannot assemble " + snippet);
  return machine_->slots.at(snippet).address;
}

State Bench::run(const std::string& snippet, const State& before) {
  const u64 address = address_of(snippet);
  State after = machine_->run(address, before);
  const bool is_indexed = (before.mode & kIndexingModes) != 0 || snippet.find("_movrel") == 1 ||
                          snippet.starts_with("v_swaprel") || snippet.find("_block ") != std::string::npos;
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
  ADD_FAILURE() << fmt::format("{} `{}` with EXEC {:#x} and MODE {:#x}: {}", platform().name(), snippet,
                               before.pair(kExec), before.mode, problem);
  return false;
}

}  // namespace lanediff::oracle
