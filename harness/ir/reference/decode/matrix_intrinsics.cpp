// MFMA, WMMA and their kin.

#include "reference/decode/decoder.h"
#include "reference/machine/operations/lanes.h"
#include "reference/machine/operations/memory.h"
#include "reference/machine/operations/split_matrix.h"

namespace lanediff::reference {
namespace {

const std::map<llvm::StringRef, Field> kElements{{"iu4", {0, 4}},
                                                 {"iu8", {0, 8}},
                                                 {"i8", {0, 8}},
                                                 {"i32", {0, 32}},
                                                 {"f16", {0, 16, Format::Half}},
                                                 {"bf16", {0, 16, Format::BFloat}},
                                                 {"f32", {0, 32, Format::Float}},
                                                 {"f64", {0, 64, Format::Double}}};

bool is_set(const llvm::CallInst& call, unsigned argument) {
  return !llvm::cast<llvm::Constant>(call.getArgOperand(argument))->isNullValue();
}

u64 integer_mode(const llvm::CallInst& call) {
  return (is_set(call, 0) ? kSignedA : 0) | (is_set(call, 2) ? kSignedB : 0) |
         (is_set(call, call.arg_size() - 1) ? kSaturates : 0);
}

bool is_8_bit_float(llvm::StringRef format) { return format == "fp8" || format == "bf8"; }

u64 width_of(const llvm::Value* value) { return value->getType()->getPrimitiveSizeInBits(); }

// Floats of 8 bits become bfloats.
Parts factors_in(Decoder& decoder, const llvm::Value* matrix, llvm::StringRef format) {
  const Field& field = kElements.at(is_8_bit_float(format) ? "i8" : format);
  const Parts factors = decoder.repack(decoder.parts(matrix), decoder.fields(matrix),
                                       Fields(width_of(matrix) / field.width, field));
  return factors_as_bfloats(decoder, factors, format).value_or(factors);
}

// The name gives the shape, such as f32.32x32x8f16.
std::optional<Parts> decode_mfma(Decoder& decoder, const llvm::CallInst& call, llvm::StringRef name) {
  MatrixShape shape{};
  name = name.substr(name.find('.') + 1);
  if (name.consumeInteger(10, shape.size) || !name.consume_front("x") ||
      name.consumeInteger(10, shape.size) || !name.consume_front("x") || name.consumeInteger(10, shape.depth))
    return std::nullopt;
  name.consume_front(".");
  name.consume_back(".1k");
  const auto [format_of_a, format_of_b] = name.split('.');
  const bool is_small = is_8_bit_float(format_of_b);
  if (is_small) name = "bf16";
  const auto is_zero = [](const llvm::Value* value) {
    return llvm::cast<llvm::Constant>(value)->isNullValue();
  };
  if (!kElements.contains(name) || !std::ranges::all_of(llvm::drop_begin(call.args(), 3), is_zero))
    return std::nullopt;
  const Field& factor = kElements.at(name);
  const Fields& results = decoder.fields(&call);
  shape.blocks = results.size() * kMaxLanes / (shape.size * shape.size);
  shape.run_length = factor.format == Format::Double ? 1 : 4;
  // The one shape that has its blocks side by side before its rows.
  if (factor.format == Format::Double && shape.size == 4) return std::nullopt;
  Op op = decoder.op_for(call, results[0], factor);
  op.run = run_matrix_product;
  op.immediate = pack(shape);
  append(op.inputs, factors_in(decoder, call.getArgOperand(0), is_small ? format_of_a : name));
  append(op.inputs, factors_in(decoder, call.getArgOperand(1), is_small ? format_of_b : name));
  append(op.inputs, decoder.parts(call.getArgOperand(2)));
  return decoder.emit(op, results.size());
}

// RDNA 3's, with a name such as f16.16x16x16.f16.tied.
std::optional<Parts> decode_wmma(Decoder& decoder, const llvm::CallInst& call, llvm::StringRef name) {
  const bool is_tied = name.consume_back(".tied");
  const auto [result_name, factor_name] = name.split(".16x16x16.");
  if (!kElements.contains(result_name) || !kElements.contains(factor_name)) return std::nullopt;
  const Field& factor = kElements.at(factor_name);
  const Field& sum = kElements.at(result_name);
  const bool is_integer = factor.format == Format::None;

  Op op = decoder.op_for(call, sum, factor);
  op.run = run_wave_matrix_product;
  if (is_integer) op.immediate = integer_mode(call);
  for (const llvm::Value* matrix :
       {call.getArgOperand(is_integer ? 1 : 0), call.getArgOperand(is_integer ? 3 : 1)}) {
    // Later generations spread a line over several lanes.
    if (width_of(matrix) != u64{16} * factor.width) return std::nullopt;
    append(op.inputs, factors_in(decoder, matrix, factor_name));
  }
  Parts all = decoder.parts(call.getArgOperand(is_integer ? 4 : 2));
  if (decoder.fields(&call)[0].width != sum.width) return std::nullopt;
  // Sums of 16 bits take one half of each register.
  const size_t stride = 32 / sum.width;
  const size_t first = stride == 2 && is_set(call, 3) ? 1 : 0;
  for (size_t i = first; i < all.size(); i += stride) op.inputs.push_back(all[i]);
  const Parts sums = decoder.emit(op, all.size() / stride);
  if (!is_tied) std::ranges::fill(all, decoder.constant(Scalar::partly(0, op.mask(), kArbitrary)));
  for (size_t i = 0; i < sums.size(); ++i) all[first + i * stride] = sums[i];
  return all;
}

// RDNA 4's, with a name such as f32.16x16x32.fp8.bf8.
std::optional<Parts> decode_split_product(Decoder& decoder, const llvm::CallInst& call, llvm::StringRef name,
                                          bool is_sparse) {
  auto [result_name, rest] = name.split(".16x16x");
  unsigned depth = 0;
  if (rest.consumeInteger(10, depth) || !rest.consume_front(".")) return std::nullopt;
  const auto [format_of_a, format_of_b] = rest.split('.');
  const bool is_small = is_8_bit_float(format_of_b);
  const llvm::StringRef factor_name = is_small ? "bf16" : rest;
  if (!kElements.contains(result_name) || !kElements.contains(factor_name)) return std::nullopt;
  const Field& factor = kElements.at(factor_name);
  const Field& sum = kElements.at(result_name);
  const size_t results = decoder.fields(&call).size();
  const SplitShape shape{is_sparse ? depth / 2 : depth, is_small ? 8U : factor.width, is_sparse};
  const bool is_integer = factor.format == Format::None;
  const unsigned c = is_integer ? 4 : 2;
  const bool asks_for_high_half = !is_sparse && sum.width == 16 && call.arg_size() == 4 && is_set(call, 3);
  // Deeper ones are a later generation's.
  if ((shape.depth != 16 && (shape.depth != 32 || shape.width != 4)) || (results != 4 && results != 8) ||
      decoder.fields(&call)[0].width != sum.width || asks_for_high_half)
    return std::nullopt;

  Op op = decoder.op_for(call, sum, factor);
  op.run = run_split_matrix_product;
  op.immediate = pack(shape) | (is_integer ? integer_mode(call) : 0);
  const unsigned lanes = 256 / results;
  for (const bool is_b : {false, true}) {
    const llvm::Value* matrix = call.getArgOperand(is_integer ? 1 + 2 * is_b : is_b);
    if (width_of(matrix) != u64{shape.items(is_b, lanes)} * shape.width) return std::nullopt;
    append(op.inputs, factors_in(decoder, matrix, is_b && is_small ? format_of_b : format_of_a));
  }
  append(op.inputs, decoder.parts(call.getArgOperand(c)));
  if (is_sparse) {
    const llvm::Value* indices = call.getArgOperand(c + 1);
    if (!indices->getType()->isIntegerTy() || width_of(indices) < u64{2} * shape.items(false, lanes))
      return std::nullopt;
    op.inputs.push_back(decoder.scalar(indices));
  }
  return decoder.emit(op, results);
}

// With a name such as fp8.bf8.
Parts decode_dot4(Decoder& decoder, const llvm::CallInst& call, llvm::StringRef name) {
  Op op = decoder.op_for(call, kElements.at("f32"), kElements.at("bf16"));
  op.run = run_dot4;
  append(op.inputs, factors_in(decoder, call.getArgOperand(0), name.split('.').first));
  append(op.inputs, factors_in(decoder, call.getArgOperand(1), name.split('.').second));
  op.inputs.push_back(decoder.scalar(call.getArgOperand(2)));
  return decoder.emit(op, 1);
}

// The first 32 lanes each load eight elements of that width (RDNA4, section 11.6.2).
std::optional<Parts> decode_transposed_load(Decoder& decoder, const llvm::CallInst& call, u16 width) {
  const u64 items = width_of(&call) / width;
  if (items != 4 && items != 8) return std::nullopt;
  const Fields& fields = decoder.fields(&call);
  const Field element{0, width, fields[0].width == width ? fields[0].format : Format::None};
  const Operand lane = decoder.emit({.run = run_lane_id, .width = 32});
  const Operand loads = decoder.integer(Integer::Less, 32, lane, decoder.number(32));
  Op load{.run = run_load,
          .inputs = {decoder.scalar(call.getArgOperand(0))},
          .width = width,
          .input_width = width,
          .format = element.format,
          .input_format = element.format,
          .space = Space::Global};
  Op transpose{.run = run_transpose, .immediate = items, .width = width};
  for (; load.immediate < width; load.immediate += width / 8) {
    decoder.emit({.run = run_guard, .inputs = {loads}}, 0);
    transpose.inputs.push_back(decoder.emit(load));
  }
  return decoder.repack(decoder.emit(transpose, items), Fields(items, element), fields);
}

}  // namespace

std::optional<Parts> decode_matrix_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                             std::string_view full_name) {
  llvm::StringRef name = full_name;
  if (name.consume_front("amdgcn.mfma.")) return decode_mfma(decoder, call, name);
  if (name.consume_front("amdgcn.swmmac.")) return decode_split_product(decoder, call, name, true);
  if (name.consume_front("amdgcn.dot4.f32.")) return decode_dot4(decoder, call, name);
  if (name == "amdgcn.global.load.tr.b64") return decode_transposed_load(decoder, call, 8);
  if (name == "amdgcn.global.load.tr.b128") return decode_transposed_load(decoder, call, 16);
  if (!name.consume_front("amdgcn.wmma.")) return std::nullopt;
  const std::optional<Parts> sums = decode_wmma(decoder, call, name);
  return sums ? sums : decode_split_product(decoder, call, name, false);
}

}  // namespace lanediff::reference
