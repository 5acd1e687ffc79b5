#include "generate/expressions.h"
#include <fmt/ranges.h>

namespace lanediff::generate {

Expressions::Expressions(Writer& writer, Scope& scope)
    : out_(writer), dice_(writer.dice), scope_(scope), types_{kWord} {
  const std::vector<Type> all_types{kFlag,       Type{8},     Type{16},    kLong,
                                    Type{128},   Type{8, 4},  Type{16, 2}, Type{16, 4},
                                    Type{32, 2}, Type{32, 2}, Type{32, 4}, Type{64, 2}};
  const std::vector<Kind> all_kinds{
      &Expressions::arithmetic,    &Expressions::inverted_logic,  &Expressions::shift,
      &Expressions::division,      &Expressions::narrow_product,  &Expressions::choice,
      &Expressions::bit_intrinsic, &Expressions::assembled_parts, &Expressions::extracted_part,
      &Expressions::exact_floats,  &Expressions::cross_lane,      &Expressions::dependent_loads,
      &Expressions::load,          &Expressions::operand,         &Expressions::plain_constant,
      &Expressions::cross_lane};
  const bool is_focused = dice_.one_in(2);
  for (unsigned count = is_focused ? 1 : 2 + dice_.below(4); count > 0; --count)
    types_.insert(types_.end(), 2, dice_.pick(all_types));
  kinds_ = {&Expressions::arithmetic, &Expressions::operand};
  for (unsigned count = is_focused ? 1 + dice_.below(2) : 4 + dice_.below(8); count > 0; --count)
    kinds_.insert(kinds_.end(), 2, dice_.pick(all_kinds));
  // Vectors that are only loaded and added would have no subregisters to get wrong.
  if (types_.back().elements > 1 && dice_.one_in(2))
    kinds_.insert(kinds_.end(), 3, &Expressions::assembled_parts);
}

Value Expressions::operand(Type type, bool is_uniform) {
  if (dice_.one_in(6)) return out_.random_constant(type);
  const bool wants_uniform = is_uniform || dice_.one_in(4);
  std::vector<Value> usable;
  std::vector<Value> fitting;
  for (const std::vector<Value>* values : {&scope_.temporaries, &scope_.variables}) {
    for (const Value& value : *values) {
      if (value.is_uniform != wants_uniform) continue;
      usable.push_back(value);
      if (value.type == type) fitting.push_back(value);
    }
  }
  return out_.convert(dice_.pick(fitting.empty() || dice_.one_in(4) ? usable : fitting), type);
}

Value Expressions::fresh(Type type, bool is_uniform) {
  const Value value = type == kFlag ? condition(is_uniform)
                                    : out_.convert((this->*dice_.pick(kinds_))(type, is_uniform), type);
  scope_.temporaries.push_back(value);
  return value;
}

// Most compare a few low bits, so that lanes really go both ways.
Value Expressions::condition(bool is_uniform) {
  if (dice_.one_in(6)) {
    const Value a = operand(kFlag, is_uniform);
    const Value b = condition(is_uniform);
    return out_.binary(dice_.pick({"and", "or", "xor"}), a, b);
  }
  const Type type{std::clamp(random_type().bits, 8U, 64U)};
  const Value a = operand(type, is_uniform);
  if (dice_.one_in(3)) {
    const Value b = operand(type, is_uniform);
    return out_.compare(dice_.pick({"ult", "ugt", "slt", "sge", "sle", "ne"}), a, b);
  }
  const u32 mask = dice_.pick({1, 3, 7, 63});
  const Value low = out_.binary("and", a, mask);
  const Value limit = Writer::constant(type, 1 + dice_.below(mask));
  return out_.compare(dice_.pick({"eq", "ne", "ult", "uge"}), low, limit);
}

Value Expressions::plain_constant(Type type, bool) {
  return dice_.one_in(2) ? Writer::constant(type, dice_.below(2)) : out_.random_constant(type);
}

Value Expressions::arithmetic(Type type, bool is_uniform) {
  const Value a = operand(type, is_uniform);
  const Value b = operand(type, is_uniform);
  return out_.binary(dice_.pick({"add", "add", "sub", "mul", "xor", "xor", "and", "or"}), a, b);
}

Value Expressions::inverted_logic(Type type, bool is_uniform) {
  const auto invert = [&](const Value& value) { return out_.binary("xor", value, ~u64{0}); };
  const Value a = operand(type, is_uniform);
  const Value b = operand(type, is_uniform);
  const char* operation = dice_.pick({"xor", "xor", "and", "or"});
  return dice_.one_in(2) ? invert(out_.binary(operation, a, b)) : out_.binary(operation, invert(a), b);
}

Value Expressions::shift(Type type, bool is_uniform) {
  const Value a = operand(type, is_uniform);
  const Value amount = dice_.one_in(2) ? Writer::constant(type, dice_.below(type.bits))
                                       : out_.binary("and", operand(type, is_uniform), type.bits - 1);
  const Value shifted = out_.binary(dice_.pick({"shl", "lshr", "ashr"}), a, amount);
  return dice_.one_in(2) ? shifted : out_.binary("and", shifted, low_bits(1 + dice_.below(type.bits)));
}

Value Expressions::narrowed(const Value& value, unsigned bits, bool is_signed) {
  if (bits >= value.type.bits) return value;
  if (!is_signed) return out_.binary("and", value, low_bits(bits));
  return out_.binary("ashr", out_.binary("shl", value, value.type.bits - bits), value.type.bits - bits);
}

// The backend divides narrow operands in floats. The divisor is positive, so nothing overflows.
Value Expressions::division(Type wanted, bool is_uniform) {
  const Type type = wanted.total_bits() > 64 ? kLong : wanted;
  const unsigned bits = dice_.pick({8, 16, 23, 24, 31, 32, 64});
  const bool is_signed = dice_.one_in(2);
  const Value a = narrowed(operand(type, is_uniform), bits, is_signed);
  const Value b = narrowed(operand(type, is_uniform), std::min(bits, type.bits - 1), false);
  const Value divisor = out_.binary("or", b, u64{1} << dice_.below(4));
  return out_.binary(is_signed ? dice_.pick({"sdiv", "srem"}) : dice_.pick({"udiv", "urem"}), a, divisor);
}

Value Expressions::narrow_product(Type wanted, bool is_uniform) {
  const Type type = dice_.one_in(3) || wanted.bits > 64 ? kLong : wanted;
  const unsigned bits = dice_.pick({8, 16, 24, 24, 25, 32});
  const bool is_signed = dice_.one_in(2);
  const auto product = [&] {
    const Value a = narrowed(operand(type, is_uniform), bits, is_signed);
    return out_.binary("mul", a, narrowed(operand(type, is_uniform), bits, is_signed != dice_.one_in(8)));
  };
  Value sum = product();
  for (unsigned terms = dice_.below(3); terms > 0; --terms)
    sum = out_.binary("add", sum, dice_.one_in(2) ? product() : operand(type, is_uniform));
  return dice_.one_in(3) ? out_.binary("lshr", sum, type.bits / 2) : sum;
}

Value Expressions::choice(Type type, bool is_uniform) {
  Value a = operand(type, is_uniform);
  if (dice_.one_in(2)) {
    const Value b = operand(type, is_uniform);
    return out_.select(condition(is_uniform), a, b);
  }
  // A minimum, a maximum, or both, which is a median.
  for (unsigned steps = 1 + dice_.below(2); steps > 0; --steps) {
    const Value b = operand(type, is_uniform);
    a = out_.select(out_.compare(dice_.pick({"slt", "sgt", "ult", "ugt"}), a, b), a, b);
  }
  return a;
}

Value Expressions::bit_intrinsic(Type wanted, bool is_uniform) {
  const Type type = wanted.bits > 64 ? kLong : wanted;
  const std::string name = dice_.pick({"ctpop", "bitreverse", "bswap", "ctlz", "cttz", "fshl", "fshr",
                                       "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"});
  std::vector<Value> arguments{operand(type, is_uniform)};
  if (name == "bswap" && type.bits == 8) return arguments[0];
  if (name == "ctlz" || name == "cttz") arguments.push_back(Writer::constant(kFlag, 0));
  for (int more = name.starts_with("fsh") ? 2 : name.ends_with("sat") ? 1 : 0; more > 0; --more)
    arguments.push_back(operand(type, is_uniform));
  return out_.call(type, name + '.' + type.suffix(), arguments);
}

// Registers that are put together from subregisters or bytes.
Value Expressions::assembled_parts(Type wanted, bool is_uniform) {
  const unsigned total = std::max(wanted.total_bits(), 16U);
  const unsigned bits = wanted.elements > 1 ? wanted.bits : total > 32 ? 32 : dice_.pick({8U, total / 2});
  const Type type{bits, total / bits};
  if (dice_.one_in(4)) {
    const Value a = operand(type, is_uniform);
    const Value b = operand(type, is_uniform);
    std::vector<std::string> picks(type.elements);
    for (std::string& pick : picks) pick = fmt::format("i32 {}", dice_.below(2 * type.elements));
    return out_.define(type, a.is_uniform && b.is_uniform,
                       fmt::format("shufflevector {}, {}, <{} x i32> <{}>", a.typed(), b.typed(),
                                   type.elements, fmt::join(picks, ", ")));
  }
  const bool is_whole = dice_.one_in(2);
  Value vector = is_whole ? Writer::constant(type, 0) : operand(type, is_uniform);
  for (unsigned i = 0; i < (is_whole ? type.elements : 1); ++i) {
    const Value part = operand({bits}, is_uniform);
    const Value index = is_whole          ? Writer::constant(kWord, i)
                        : dice_.one_in(4) ? out_.binary("and", operand(kWord, is_uniform), type.elements - 1)
                                          : Writer::constant(kWord, dice_.below(type.elements));
    vector = out_.insert(vector, part, index);
  }
  return vector;
}

Value Expressions::extracted_part(Type, bool is_uniform) {
  const Type whole = random_type();
  const Type type = whole.elements > 1 ? whole : whole.bits >= 64 ? Type{32, whole.bits / 32} : Type{8, 4};
  const Value vector = operand(type, is_uniform);
  const Value index = dice_.one_in(4) ? out_.binary("and", operand(kWord, is_uniform), type.elements - 1)
                                      : Writer::constant(kWord, dice_.below(type.elements));
  return out_.define({type.bits}, vector.is_uniform && index.is_uniform,
                     fmt::format("extractelement {}, {}", vector.typed(), index.typed()));
}

// Whole numbers so small that a product and a sum are exact even in half, so fusing them changes nothing.
Value Expressions::exact_floats(Type wanted, bool is_uniform) {
  const unsigned bits = wanted.bits <= 16 ? 16 : wanted.bits == 32 ? 32 : 64;
  const Type integers{bits, wanted.elements};
  const std::string type = integers.text(bits == 16 ? "half" : bits == 32 ? "float" : "double");
  const auto number = [&] {
    const Value whole = dice_.one_in(3) ? out_.random_constant(integers) : operand(integers, is_uniform);
    const bool is_signed = dice_.one_in(2);
    return out_.define(fmt::format("{} {} to {}", is_signed ? "sitofp" : "uitofp",
                                   narrowed(whole, 5, is_signed).typed(), type));
  };
  std::string result = number();
  const auto apply = [&](const char* operation) {
    const std::string other = number();
    result = out_.define(fmt::format("{} {} {}, {}", operation, type, result, other));
  };
  if (!dice_.one_in(3)) apply("fmul");
  if (dice_.one_in(3)) result = out_.define(fmt::format("fneg {} {}", type, result));
  apply(dice_.pick({"fadd", "fsub"}));
  if (dice_.one_in(3)) {
    const std::string other = number();
    const std::string test = out_.define(
        fmt::format("fcmp {} {} {}, {}", dice_.pick({"olt", "ogt", "ule", "one"}), type, result, other));
    result = out_.define(fmt::format("select {0} {1}, {2} {3}, {2} {4}", Type{1, wanted.elements}.text(),
                                     test, type, result, other));
  }
  return out_.define(
      integers, is_uniform,
      fmt::format("{} {} {} to {}", dice_.pick({"fptosi", "bitcast"}), type, result, integers.text()));
}

Value Expressions::load(Type wanted, bool is_uniform) {
  const Type type = wanted == kFlag ? Type{8} : wanted;
  const bool is_constant = is_uniform && !dice_.one_in(4);
  // Half the buffer, which leaves room for the widest type.
  const u32 mask = (is_constant ? kTableWords : kInputWords) / 2 - 1;
  const Value index = !is_uniform && dice_.one_in(2)
                          ? out_.binary("add", Value{kWord, "%id", false}, dice_.below(mask / 2))
                          : out_.binary("and", operand(kWord, is_uniform), mask);
  const std::string place = out_.address(is_constant ? "%table" : "%in", is_constant ? 4 : 1, index, type);
  return out_.convert(
      out_.define(type, index.is_uniform, fmt::format("load {}, {}, align 4", type.text(), place)), wanted);
}

// Follows the links of %chain, by whole pointers or by replacing their low halves, with other loads close by.
Value Expressions::dependent_loads(Type, bool is_uniform) {
  constexpr Type kHalves{32, 2};
  const Value first = dice_.one_in(2) ? Writer::constant(kWord, 0)
                                      : out_.binary("and", operand(kWord, is_uniform || dice_.one_in(2)),
                                                    2 * (kChainLinks - 1));
  const auto number_of = [&](const std::string& pointer) {
    return out_.define(kLong, first.is_uniform, fmt::format("ptrtoint {} to i64", pointer));
  };
  const Value start = number_of(out_.address("%chain", 4, first));
  const auto with_element = [&](const Value& vector, const Value& element, unsigned index) {
    return out_.insert(vector, element, Writer::constant(kWord, index));
  };
  Value link = start;
  if (dice_.one_in(2)) {
    // Addresses have 48 bits, so this only gives each half a history of its own.
    const Value halves = out_.cast("bitcast", start, kHalves);
    const Value high =
        out_.define(kWord, first.is_uniform, fmt::format("extractelement {}, i32 1", halves.typed()));
    link = out_.cast("bitcast", with_element(halves, out_.binary("and", high, 0xffff), 1), kLong);
  }
  Value sum = Writer::constant(kWord, 0);
  const Type loaded = dice_.one_in(3) ? kLong : kWord;
  for (unsigned steps = 2 + dice_.below(2); steps > 0; --steps) {
    const std::string place =
        out_.define(fmt::format("inttoptr {} to {} addrspace(4)*", link.typed(), loaded.text()));
    Value next = out_.define(loaded, first.is_uniform,
                             fmt::format("load {0}, {0} addrspace(4)* {1}, align 8", loaded.text(), place));
    if (!dice_.one_in(3)) {
      const std::string nearby = out_.address("%table", 4, Writer::constant(kWord, dice_.below(kTableWords)));
      sum = out_.binary("add", sum, out_.define(kWord, true, "load i32, " + nearby));
    }
    if (loaded == kWord)
      next = out_.cast("bitcast", with_element(out_.cast("bitcast", link, kHalves), next, 0), kLong);
    link = next;
  }
  // A distance, so that the result does not depend on where the buffer lies.
  return out_.binary("xor", sum, out_.cast("trunc", out_.binary("sub", link, start), kWord));
}

}  // namespace lanediff::generate
