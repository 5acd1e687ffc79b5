// Vega 7nm, chapter 12, and RDNA 3, chapter 16. Only what means the same on every generation that has it.

#include "reference/decode/assembly_rows.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>

#include <map>

namespace lanediff::reference {
namespace {

namespace intrinsic = llvm::Intrinsic;
using Builder = llvm::IRBuilder<>;
using In = llvm::ArrayRef<llvm::Value*>;
using llvm::Instruction;
using llvm::Value;

Value* same(Builder&, In in) { return in[0]; }

Value* inverted(Builder& b, In in) { return b.CreateNot(in[0]); }

// Left to right over all sources.
template <Instruction::BinaryOps kFirst, Instruction::BinaryOps kSecond = kFirst>
Value* chain(Builder& b, In in) {
  Value* first = b.CreateBinOp(kFirst, in[0], in[1]);
  return in.size() == 2 ? first : b.CreateBinOp(kSecond, first, in[2]);
}

template <auto kBuild>
Value* reversed(Builder& b, In in) {
  return kBuild(b, {in[1], in[0]});
}

template <Instruction::BinaryOps kShift, Instruction::BinaryOps kThen = Instruction::Or>
Value* shift(Builder& b, In in) {
  llvm::Type* type = in[0]->getType();
  Value* distance = b.CreateZExt(b.CreateAnd(in[1], type->getIntegerBitWidth() - 1), type);
  Value* shifted = b.CreateBinOp(kShift, in[0], distance);
  return in.size() == 2 ? shifted : b.CreateBinOp(kThen, shifted, in[2]);
}

template <intrinsic::ID kId>
Value* call(Builder& b, In in) {
  return b.CreateIntrinsic(in[0]->getType(), kId, in);
}

template <bool kIsSigned>
Value* product24(Builder& b, In in) {
  const auto low = [&](Value* x) {
    return b.CreateIntCast(b.CreateTrunc(x, b.getIntNTy(24)), b.getInt32Ty(), kIsSigned);
  };
  Value* product = b.CreateMul(low(in[0]), low(in[1]));
  return in.size() == 2 ? product : b.CreateAdd(product, in[2]);
}

template <bool kIsSigned>
Value* high_product(Builder& b, In in) {
  const auto wide = [&](Value* x) { return b.CreateIntCast(x, b.getInt64Ty(), kIsSigned); };
  return b.CreateTrunc(b.CreateLShr(b.CreateMul(wide(in[0]), wide(in[1])), 32), b.getInt32Ty());
}

template <intrinsic::ID kId>
Value* unclamped(Builder& b, In in) {
  return b.CreateIntrinsic(in[2]->getType(), kId, {in[0], in[1], in[2], b.getFalse()});
}

template <intrinsic::ID kId>
Value* saturated(Builder& b, In in) {
  return b.CreateIntrinsic(b.getInt32Ty(), kId, in);
}

template <Instruction::CastOps kCast>
Value* to_float(Builder& b, In in) {
  return b.CreateCast(kCast, in[0], b.getFloatTy());
}

std::map<llvm::StringRef, AssemblyRow> all_rows() {
  using I = Instruction;
  return {
      {"s_mov_b32", {"ww", same}},
      {"s_mov_b64", {"qq", same}},
      {"s_mul_i32", {"www", chain<I::Mul>}},
      {"s_add_i32", {"www", chain<I::Add>, true}},
      {"s_add_u32", {"www", chain<I::Add>, true}},
      {"s_sub_i32", {"www", chain<I::Sub>, true}},
      {"s_sub_u32", {"www", chain<I::Sub>, true}},
      {"s_and_b32", {"www", chain<I::And>, true}},
      {"s_or_b32", {"www", chain<I::Or>, true}},
      {"s_xor_b32", {"www", chain<I::Xor>, true}},
      {"s_lshl_b32", {"www", shift<I::Shl>, true}},
      {"s_lshr_b32", {"www", shift<I::LShr>, true}},
      {"v_mov_b32", {"ww", same}},
      {"v_mov_b64", {"qq", same}},
      {"v_accvgpr_read_b32", {"ww", same}},
      {"v_accvgpr_write_b32", {"ww", same}},
      {"v_readfirstlane_b32", {"ww", call<intrinsic::amdgcn_readfirstlane>}},
      {"v_not_b32", {"ww", inverted}},
      {"v_bfrev_b32", {"ww", call<intrinsic::bitreverse>}},
      {"v_and_b32", {"www", chain<I::And>}},
      {"v_or_b32", {"www", chain<I::Or>}},
      {"v_xor_b32", {"www", chain<I::Xor>}},
      {"v_or3_b32", {"wwww", chain<I::Or>}},
      {"v_and_or_b32", {"wwww", chain<I::And, I::Or>}},
      {"v_add_u32", {"www", chain<I::Add>}},
      {"v_add_nc_u32", {"www", chain<I::Add>}},
      {"v_add3_u32", {"wwww", chain<I::Add>}},
      {"v_sub_u32", {"www", chain<I::Sub>}},
      {"v_sub_nc_u32", {"www", chain<I::Sub>}},
      {"v_subrev_u32", {"www", reversed<chain<I::Sub>>}},
      {"v_mul_lo_u32", {"www", chain<I::Mul>}},
      {"v_mul_hi_u32", {"www", high_product<false>}},
      {"v_mul_hi_i32", {"www", high_product<true>}},
      {"v_mul_u32_u24", {"www", product24<false>}},
      {"v_mul_i32_i24", {"www", product24<true>}},
      {"v_mad_u32_u24", {"wwww", product24<false>}},
      {"v_mad_i32_i24", {"wwww", product24<true>}},
      {"v_lshlrev_b32", {"www", reversed<shift<I::Shl>>}},
      {"v_lshrrev_b32", {"www", reversed<shift<I::LShr>>}},
      {"v_ashrrev_i32", {"www", reversed<shift<I::AShr>>}},
      {"v_lshlrev_b64", {"qwq", reversed<shift<I::Shl>>}},
      {"v_lshrrev_b64", {"qwq", reversed<shift<I::LShr>>}},
      {"v_lshl_or_b32", {"wwww", shift<I::Shl>}},
      {"v_lshl_add_u32", {"wwww", shift<I::Shl, I::Add>}},
      {"v_min_i32", {"www", call<intrinsic::smin>}},
      {"v_max_i32", {"www", call<intrinsic::smax>}},
      {"v_min_u32", {"www", call<intrinsic::umin>}},
      {"v_max_u32", {"www", call<intrinsic::umax>}},
      {"v_bfe_u32", {"wwww", call<intrinsic::amdgcn_ubfe>}},
      {"v_perm_b32", {"wwww", call<intrinsic::amdgcn_perm>}},
      {"v_alignbit_b32", {"wwww", call<intrinsic::fshr>}},
      {"v_bfi_b32",
       {"wwww",
        [](Builder& b, In in) {
          return b.CreateOr(b.CreateAnd(in[0], in[1]), b.CreateAnd(b.CreateNot(in[0]), in[2]));
        }}},
      {"v_dot4_u32_u8", {"wwww", unclamped<intrinsic::amdgcn_udot4>}},
      {"v_dot2_f32_f16", {"fHHf", unclamped<intrinsic::amdgcn_fdot2>}},
      {"v_add_f16", {"hhh", chain<I::FAdd>}},
      {"v_add_f32", {"fff", chain<I::FAdd>}},
      {"v_add_f64", {"ddd", chain<I::FAdd>}},
      {"v_pk_add_f16", {"HHH", chain<I::FAdd>}},
      {"v_sub_f16", {"hhh", chain<I::FSub>}},
      {"v_sub_f32", {"fff", chain<I::FSub>}},
      {"v_mul_f16", {"hhh", chain<I::FMul>}},
      {"v_mul_f32", {"fff", chain<I::FMul>}},
      {"v_mul_f64", {"ddd", chain<I::FMul>}},
      {"v_pk_mul_f16", {"HHH", chain<I::FMul>}},
      {"v_fma_f16", {"hhhh", call<intrinsic::fma>}},
      {"v_fma_f32", {"ffff", call<intrinsic::fma>}},
      {"v_fma_f64", {"dddd", call<intrinsic::fma>}},
      {"v_pk_fma_f16", {"HHHH", call<intrinsic::fma>}},
      {"v_min_f32", {"fff", call<intrinsic::minnum>}},
      {"v_max_f32", {"fff", call<intrinsic::maxnum>}},
      {"v_pk_min_f16", {"HHH", call<intrinsic::minnum>}},
      {"v_pk_max_f16", {"HHH", call<intrinsic::maxnum>}},
      {"v_floor_f32", {"ff", call<intrinsic::floor>}},
      {"v_trunc_f32", {"ff", call<intrinsic::trunc>}},
      {"v_rndne_f32", {"ff", call<intrinsic::roundeven>}},
      {"v_exp_f32", {"ff", call<intrinsic::amdgcn_exp2>}},
      {"v_log_f32", {"ff", call<intrinsic::amdgcn_log>}},
      {"v_rcp_f32", {"ff", call<intrinsic::amdgcn_rcp>}},
      {"v_rsq_f32", {"ff", call<intrinsic::amdgcn_rsq>}},
      {"v_sqrt_f32", {"ff", call<intrinsic::amdgcn_sqrt>}},
      {"v_cvt_f32_f16", {"fh", to_float<I::FPExt>}},
      {"v_cvt_f32_i32", {"fw", to_float<I::SIToFP>}},
      {"v_cvt_f32_u32", {"fw", to_float<I::UIToFP>}},
      {"v_cvt_i32_f32", {"wf", saturated<intrinsic::fptosi_sat>}},
      {"v_cvt_u32_f32", {"wf", saturated<intrinsic::fptoui_sat>}},
      {"v_cvt_f16_f32", {"hf", [](Builder& b, In in) { return b.CreateFPTrunc(in[0], b.getHalfTy()); }}},
      {"v_cvt_pkrtz_f16_f32",
       {"Hff",
        [](Builder& b, In in) -> Value* { return b.CreateIntrinsic(intrinsic::amdgcn_cvt_pkrtz, {}, in); }}},
  };
}

}  // namespace

const AssemblyRow* find_assembly_row(llvm::StringRef mnemonic) {
  static const std::map<llvm::StringRef, AssemblyRow> rows = all_rows();
  const auto found = rows.find(mnemonic);
  return found != rows.end() ? &found->second : nullptr;
}

}  // namespace lanediff::reference
