// MFMA and WMMA.

#include "reference/decode/decoder.h"
#include "reference/machine/operations/lanes.h"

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
  const bool is_small = format_of_b == "fp8" || format_of_b == "bf8";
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
  const Fields wanted(shape.size * shape.depth * shape.blocks / kMaxLanes,
                      is_small ? kElements.at("i8") : factor);
  for (const auto& [matrix, format] :
       {std::pair(call.getArgOperand(0), format_of_a), {call.getArgOperand(1), format_of_b}}) {
    const Parts factors = decoder.repack(decoder.parts(matrix), decoder.fields(matrix), wanted);
    append(op.inputs, factors_as_bfloats(decoder, factors, format).value_or(factors));
  }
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
  const auto is_set = [&](unsigned i) {
    return !llvm::cast<llvm::Constant>(call.getArgOperand(i))->isNullValue();
  };
  const bool is_integer = factor.format == Format::None;

  Op op = decoder.op_for(call, sum, factor);
  op.run = run_wave_matrix_product;
  if (is_integer)
    op.immediate = (is_set(0) ? kSignedA : 0) | (is_set(2) ? kSignedB : 0) | (is_set(5) ? kSaturates : 0);
  const Fields wanted(16, factor);
  for (const llvm::Value* matrix :
       {call.getArgOperand(is_integer ? 1 : 0), call.getArgOperand(is_integer ? 3 : 1)}) {
    // Later generations spread a line over several lanes.
    if (matrix->getType()->getPrimitiveSizeInBits() != wanted.size() * factor.width) return std::nullopt;
    append(op.inputs, decoder.repack(decoder.parts(matrix), decoder.fields(matrix), wanted));
  }
  Parts all = decoder.parts(call.getArgOperand(is_integer ? 4 : 2));
  if (decoder.fields(&call)[0].width != sum.width) return std::nullopt;
  // Sums of 16 bits take one half of each register.
  const size_t stride = 32 / sum.width;
  const size_t first = stride == 2 && is_set(3) ? 1 : 0;
  for (size_t i = first; i < all.size(); i += stride) op.inputs.push_back(all[i]);
  const Parts sums = decoder.emit(op, all.size() / stride);
  if (!is_tied) std::ranges::fill(all, decoder.constant(Scalar::partly(0, op.mask(), kArbitrary)));
  for (size_t i = 0; i < sums.size(); ++i) all[first + i * stride] = sums[i];
  return all;
}

}  // namespace

std::optional<Parts> decode_matrix_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                             std::string_view full_name) {
  llvm::StringRef name = full_name;
  if (name.consume_front("amdgcn.mfma.")) return decode_mfma(decoder, call, name);
  return name.consume_front("amdgcn.wmma.") ? decode_wmma(decoder, call, name) : std::nullopt;
}

}  // namespace lanediff::reference
