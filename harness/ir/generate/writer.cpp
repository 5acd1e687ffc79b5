#include "generate/writer.h"
#include <fmt/ranges.h>

namespace lanediff::generate {
namespace {

template <class Element>
Value constant_of(Type type, Element element) {
  const auto text = [&] { return std::to_string(sign_extend(element(), std::min(type.bits, 64U))); };
  if (type.elements == 1) return {type, text()};
  std::string list;
  for (unsigned i = 0; i < type.elements; ++i)
    list += fmt::format("{}i{} {}", i == 0 ? "" : ", ", type.bits, text());
  return {type, '<' + list + '>'};
}

}  // namespace

u64 Dice::number(unsigned bits) {
  const u64 power = u64{1} << below(std::min(bits, 64U));
  switch (below(8)) {
    case 0: return pick<u64>({0, 1, ~u64{0}});
    case 1: return u64{below(81)} - 16;
    case 2: return power;
    case 3: return power - 1;
    case 4:
      return pick<u64>({0x3f800000, 0xbf800000, 0x40000000, 0x3c00, 0xffff0000, 0xff00ff, 0x800000})
             << (bits > 32 && one_in(2) ? 32 : 0);
    case 5: return (u64{1} << (std::min(bits, 64U) - 1)) - below(2);
    default: return engine_();
  }
}

std::string Type::text(std::string_view element) const {
  const std::string scalar = element.empty() ? fmt::format("i{}", bits) : std::string(element);
  return elements == 1 ? scalar : fmt::format("<{} x {}>", elements, scalar);
}

std::string Writer::define(const std::string& instruction) {
  const std::string name = '%' + fresh();
  line(name + " = " + instruction);
  return name;
}

void Writer::start_block(const std::string& label) {
  body += label + ":\n";
  block = label;
}

Value Writer::constant(Type type, u64 number) {
  return constant_of(type, [&] { return number; });
}

Value Writer::random_constant(Type type) {
  return constant_of(type, [&] { return dice.number(type.bits); });
}

Value Writer::binary(std::string_view operation, const Value& a, const Value& b) {
  return define(a.type, a.is_uniform && b.is_uniform, fmt::format("{} {}, {}", operation, a.typed(), b.name));
}

Value Writer::compare(std::string_view predicate, const Value& a, const Value& b) {
  return define({1, a.type.elements}, a.is_uniform && b.is_uniform,
                fmt::format("icmp {} {}, {}", predicate, a.typed(), b.name));
}

Value Writer::select(const Value& condition, const Value& a, const Value& b) {
  return define(a.type, condition.is_uniform && a.is_uniform && b.is_uniform,
                fmt::format("select {}, {}, {}", condition.typed(), a.typed(), b.typed()));
}

Value Writer::cast(std::string_view operation, const Value& value, Type to) {
  if (value.type == to) return value;
  return define(to, value.is_uniform, fmt::format("{} {} to {}", operation, value.typed(), to.text()));
}

Value Writer::call(Type result, const std::string& intrinsic, const std::vector<Value>& arguments) {
  std::vector<std::string> types;
  std::vector<std::string> operands;
  for (const Value& argument : arguments) {
    types.push_back(argument.type.text());
    operands.push_back(argument.typed());
  }
  declarations.insert(
      fmt::format("declare {} @llvm.{}({})", result.text(), intrinsic, fmt::join(types, ", ")));
  return define(result, std::ranges::all_of(arguments, &Value::is_uniform),
                fmt::format("call {} @llvm.{}({})", result.text(), intrinsic, fmt::join(operands, ", ")));
}

Value Writer::insert(const Value& vector, const Value& element, const Value& index) {
  return define(vector.type, vector.is_uniform && element.is_uniform && index.is_uniform,
                fmt::format("insertelement {}, {}, {}", vector.typed(), element.typed(), index.typed()));
}

Value Writer::convert(const Value& value, Type to) {
  const auto resize = [&](const Value& from, Type size) {
    return cast(size.bits < from.type.bits ? "trunc" : dice.one_in(2) ? "zext" : "sext", from, size);
  };
  if (value.type == to) return value;
  if (value.type.elements == to.elements) return resize(value, to);
  if (value.type.total_bits() == to.total_bits()) return cast("bitcast", value, to);
  return cast("bitcast", resize(cast("bitcast", value, {value.type.total_bits()}), {to.total_bits()}), to);
}

std::string Writer::address(const std::string& base, unsigned space, const Value& index, Type type) {
  const auto pointer_to = [&](Type pointee) {
    return fmt::format("{} addrspace({})*", pointee.text(), space);
  };
  std::string name =
      define(fmt::format("getelementptr i32, {} {}, {}", pointer_to(kWord), base, index.typed()));
  if (type != kWord)
    name = define(fmt::format("bitcast {} {} to {}", pointer_to(kWord), name, pointer_to(type)));
  return pointer_to(type) + ' ' + name;
}

}  // namespace lanediff::generate
