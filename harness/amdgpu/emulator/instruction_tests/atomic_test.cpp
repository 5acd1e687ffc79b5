#include <gtest/gtest.h>

#include "emulator/instruction_tests/atomic_rules.h"
#include "emulator/instruction_tests/bit_loops.h"
#include "emulator/instruction_tests/memory_routes.h"

namespace lanediff::oracle {
namespace {

struct Operands {
  u64 old, data, second;
};

Operands pointed_operands(const AtomicRule& rule, Random& random) {
  const Kind& kind = rule.kind;
  const auto value = [&] {
    return kind.width == 16 ? pointed_value(kind, random) << 16 | pointed_value(kind, random)
                            : pointed_value(kind, random);
  };
  Operands operands{value(), value(), value()};
  if (random.one_in(3)) (random.one_in(2) ? operands.data : operands.second) = operands.old;
  // The sign of the NaN that opposite infinities give is not stated.
  for (unsigned low = 0; kind.is_float() && low < 32; low += kind.width) {
    if (kind.format.is_infinite(operands.old >> low) && kind.format.is_infinite(operands.data >> low))
      operands.data = operands.old;
  }
  return operands;
}

// CDNA4, section 9.2.2, but for f32 in global memory on CDNA3 and later (docs/errata.md). RDNA 1 to 3 obey
// MODE everywhere (docs/errata.md), and RDNA 4 only in DS instructions (RDNA4, section 13.2).
u64 updated(const AtomicRule& rule, const Operands& operands, const State& state, Space space, bool is_ds) {
  const Kind& kind = rule.kind;
  const u32 denormal_mode = state.mode >> (kind.width == 32 ? 4 : 6);
  const bool always_flushes =
      kind.width == 32 && !state.platform.subtarget->has(Feature::GFX940Insts) && !state.platform.is_rdna();
  const bool is_rdna4 = state.platform.has(Feature::GFX12Insts);
  const bool obeys_mode = is_rdna4 ? is_ds : space == Space::Lds || state.platform.is_rdna();
  u64 result = 0;
  for (unsigned low = 0; low < 32; low += kind.width) {
    const AtomicInputs inputs{kind.wrapped(operands.old >> low),
                              kind.wrapped(operands.data >> low),
                              kind.wrapped(operands.second >> low),
                              obeys_mode ? !bit(denormal_mode, 0) : always_flushes,
                              obeys_mode ? !bit(denormal_mode, 1) : always_flushes,
                              is_rdna4};
    result |= field(rule.update(inputs), 0, kind.width) << low;
  }
  return result;
}

// The data is in v4 and up. Buffer atomics return over it, and the others in v12.
Script vector_atomic(const std::string& code, const AtomicRule& rule, const MemoryRoute& route, bool returns,
                     unsigned round) {
  const unsigned dwords = rule.dwords();
  // In some rounds lanes collide, and take their turns from the lowest up.
  const auto place = [=, &route](unsigned lane) {
    return route.place_of(round == 1 && !rule.kind.is_float() ? lane % 5 : lane, 8);
  };
  const auto prepare = [=, &rule, &route](State& x) {
    Random random(code + std::to_string(round));
    if (round > 0) x.set_pair(kExec, random() | 1);
    if (round > 0) x.mode = random.below(16) | round % 4 << 4 | (round + 1) / 2 % 4 << 6;
    for (const unsigned lane : LanesOf(x.exec())) {
      const Operands operands = pointed_operands(rule, random);
      route.aim(x, lane, place(lane));
      std::memcpy(route.memory(x, lane, place(lane)), &operands.old, 4 * dwords);
      x.set_vector(4, lane, dwords, operands.data);
      x.set_vector(4 + dwords, lane, dwords, operands.second);
    }
  };
  const auto effect = [=, &rule, &route](State& x) {
    for (const unsigned lane : LanesOf(x.exec())) {
      u8* memory = route.memory(x, lane, place(lane));
      const Operands operands{load<u64>(memory), static_cast<u64>(x.vector(4, lane, dwords)),
                              static_cast<u64>(x.vector(4 + dwords, lane, dwords))};
      const u64 result = updated(rule, operands, x, route.space, route.family == "ds");
      std::memcpy(memory, &result, 4 * dwords);
      if (returns) x.set_vector(route.family == "buffer" ? 4 : 12, lane, dwords, operands.old);
    }
  };
  return {code, prepare, effect, route.only};
}

// The forms that give the old value back, or the form that does not.
std::vector<std::string> codes_of(const AtomicRule& rule, const MemoryRoute& route, bool returns) {
  const unsigned dwords = rule.dwords();
  const std::string result = returns ? register_text('v', 12, dwords) : "";
  if (route.family == "ds") {
    std::string name = rule.lds_name;
    if (name.empty() || (!returns && name.starts_with("wr"))) return {};
    if (returns) name.insert(name.rfind('_'), "_rtn");
    const std::string second = rule.has_second ? ", " + register_text('v', 4 + dwords, dwords) : "";
    return {route.code("ds_" + name, result, register_text('v', 4, dwords) + second)};
  }
  if (rule.name.empty() || (rule.name == "csub" && route.family == "flat")) return {};
  const std::string code = route.code(route.family + "_atomic_" + rule.name, result,
                                      register_text('v', 4, rule.has_second ? 2 * dwords : dwords));
  std::vector<std::string> codes;
  const auto add = [&](const char* policy, const SubtargetPredicate& predicate) {
    if (route.is_open_where(predicate)) codes.push_back(code + policy);
  };
  if (returns) {
    add(" glc", {.without = {Feature::GFX12Insts}});
    add(" sc0", {.with = {Feature::GFX940Insts}});
    add(" th:TH_ATOMIC_RETURN", kRdna4);
  } else {
    codes.push_back(code);
    // The other bits of RDNA 4's hint return nothing.
    if (rule.name == "add") add(" th:TH_ATOMIC_CASCADE_NT scope:SCOPE_DEV", kRdna4);
  }
  return codes;
}

std::vector<Script> vector_atomics() {
  std::vector<Script> scripts;
  for (const MemoryRoute& route : memory_routes()) {
    if (route.space == Space::Scratch) continue;
    for (const AtomicRule& rule : atomic_rules()) {
      for (const bool returns : {false, true}) {
        for (const std::string& code : codes_of(rule, route, returns)) {
          const unsigned rounds = !returns ? 1 : rule.kind.is_float() ? 8 : 2;
          for (unsigned round = 0; round < rounds; ++round)
            scripts.push_back(vector_atomic(code, rule, route, returns, round));
        }
      }
    }
  }
  return scripts;
}

Script scalar_atomic(const AtomicRule& rule, bool has_resource, bool returns, unsigned round) {
  const unsigned dwords = rule.dwords();
  const std::string code = (has_resource ? "s_buffer_atomic_" : "s_atomic_") + rule.name + ' ' +
                           register_text('s', 4, rule.has_second ? 2 * dwords : dwords) +
                           (has_resource ? ", s[8:11], 40" : ", s[8:9], 40") + (returns ? " glc" : "");
  Random random(code + std::to_string(round));
  const Operands operands = pointed_operands(rule, random);
  return {code,
          [=](State& x) {
            BufferResource{}.store_in(x);
            x.set_pair(kExec, 0);
            std::memcpy(&x.global[40], &operands.old, 4 * dwords);
            std::memcpy(&x.s[4], &operands.data, 4 * dwords);
            std::memcpy(&x.s[4 + dwords], &operands.second, 4 * dwords);
          },
          [=, &rule](State& x) {
            const u64 result = updated(rule, operands, x, Space::Global, false);
            std::memcpy(&x.global[40], &result, 4 * dwords);
            if (returns) std::memcpy(&x.s[4], &operands.old, 4 * dwords);
          }};
}

std::vector<Script> scalar_atomics() {
  std::vector<Script> scripts;
  for (const AtomicRule& rule : atomic_rules()) {
    if (rule.name.empty() || rule.name == "csub" || rule.name.ends_with("_u32") || rule.kind.is_float())
      continue;
    for (unsigned round = 0; round < 16; ++round) {
      scripts.push_back(scalar_atomic(rule, bit(round, 0), bit(round, 1), round));
    }
  }
  return scripts;
}

const TestedCode kVector = tested_by(vector_atomics);
const TestedCode kScalar = tested_by(scalar_atomics);

TEST(Instructions, VectorAtomics) { expect_scripts(vector_atomics()); }
TEST(Instructions, ScalarAtomics) { expect_scripts(scalar_atomics()); }

}  // namespace
}  // namespace lanediff::oracle
