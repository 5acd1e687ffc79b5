// Intrinsics that ask where a work-item is, or concern its whole wave.

#include "reference/decode/decoder.h"
#include "reference/machine/open_sets.h"
#include "reference/machine/operations/control.h"
#include "reference/machine/operations/lanes.h"
#include "reference/machine/operations/memory.h"

namespace lanediff::reference {
namespace {

// They take their arguments as they are, and move each part of a value alike.
const std::map<std::string_view, Run> kDirect{{"wavefrontsize", run_wave_size},
                                              {"s.barrier", run_barrier},
                                              {"s.barrier.signal", run_barrier_signal},
                                              {"s.barrier.wait", run_barrier_wait},
                                              {"wave.id", run_wave_id},
                                              {"endpgm", run_end_of_program},
                                              {"ballot", across_lanes<run_ballot>},
                                              {"readfirstlane", across_lanes<run_read_first_lane>},
                                              {"readlane", across_lanes<run_read_lane>},
                                              {"writelane", across_lanes<run_write_lane>},
                                              {"ds.bpermute", across_lanes<run_pull>},
                                              {"ds.bpermute.fi.b32", across_lanes<run_pull>},
                                              {"ds.permute", across_lanes<run_push>},
                                              {"ds.swizzle", across_lanes<run_swizzle>},
                                              {"update.dpp", across_lanes<run_dpp>},
                                              {"mov.dpp", across_lanes<run_dpp>},
                                              {"mov.dpp8", across_lanes<run_dpp8>},
                                              {"permlane16", across_lanes<run_row_permute>},
                                              {"permlanex16", across_lanes<run_row_permute>},
                                              {"permlane16.var", across_lanes<run_row_permute>},
                                              {"permlanex16.var", across_lanes<run_row_permute>},
                                              {"permlane64", across_lanes<run_half_swap>},
                                              {"set.inactive", across_lanes<run_set_inactive>}};

const std::map<std::string_view, u64> kPointers{{"kernarg.segment.ptr", kArgumentsAddress},
                                                {"implicitarg.ptr", kImplicitArgumentsAddress},
                                                {"dispatch.ptr", kDispatchAddress},
                                                {"queue.ptr", kQueueAddress}};

Parts decode_direct(Decoder& decoder, const llvm::CallInst& call, Run run, llvm::StringRef name) {
  const Fields& fields = decoder.fields(&call);
  if (fields.empty()) return decoder.emit({.run = run}, 0);
  Parts result;
  for (const Field& field : fields) {
    Op op{.run = run, .immediate = name.starts_with("permlanex16") ? 16U : 0U, .width = field.width};
    if (name == "mov.dpp") op.inputs = {decoder.constant(Scalar::partly(0, op.mask(), kArbitrary))};
    for (const llvm::Value* argument : call.args()) {
      const Parts parts = decoder.parts(argument);
      op.inputs.push_back(parts[result.size() % parts.size()]);
    }
    result.push_back(decoder.emit(op));
  }
  return result;
}

Operand ballot(Decoder& decoder, const llvm::CallInst& call, Operand vote) {
  return decoder.emit(
      {.run = across_lanes<run_ballot>, .inputs = {vote}, .width = decoder.fields(&call)[0].width});
}

std::optional<Parts> decode_register(Decoder& decoder, const llvm::CallInst& call) {
  const auto* node =
      llvm::cast<llvm::MDNode>(llvm::cast<llvm::MetadataAsValue>(call.getArgOperand(0))->getMetadata());
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(
      node->getNumOperands() == 1 ? node->getOperand(0).get() : nullptr);
  if (text == nullptr || !text->getString().starts_with("exec")) return std::nullopt;
  Operand lanes = decoder.emit({.run = across_lanes<run_ballot>, .inputs = {decoder.number(1)}, .width = 64});
  if (text->getString() == "exec_hi")
    lanes = decoder.integer(Integer::ShiftRight, 64, lanes, decoder.number(32));
  return Parts{decoder.resize(lanes, 64, decoder.fields(&call)[0].width)};
}

}  // namespace

std::optional<Parts> decode_wave_intrinsic(Decoder& decoder, const llvm::CallInst& call,
                                           std::string_view full_name) {
  if (full_name == "read_register") return decode_register(decoder, call);
  llvm::StringRef name = full_name;
  if (!name.consume_front("amdgcn.")) return std::nullopt;
  const auto argument = [&](unsigned i) { return decoder.scalar(call.getArgOperand(i)); };
  if (name == "s.barrier.signal" || name == "s.barrier.wait") {
    if (!llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->isMinusOne()) return std::nullopt;
  }
  if (const auto found = kDirect.find(name); found != kDirect.end())
    return decode_direct(decoder, call, found->second, name);
  if (const auto found = kPointers.find(name); found != kPointers.end()) {
    const bool is_missing =
        found->second == kArgumentsAddress && decoder.ir.getCallingConv() != llvm::CallingConv::AMDGPU_KERNEL;
    return Parts{decoder.number(is_missing ? 0 : found->second)};
  }
  if (name.starts_with("workitem.id.") || name.starts_with("workgroup.id.")) {
    return decoder.emit({.run = name.starts_with("workitem") ? run_item_id : run_group_id,
                         .immediate = static_cast<u64>(name.back() - 'x')},
                        1);
  }
  // Shaders wait where kernels have a fence. It need not be for the counter that LDS uses.
  if (name == "s.waitcnt" || name.starts_with("s.wait."))
    return decoder.emit({.run = run_fence, .flags = kReleases | kSparesLds | kSparesGlobal}, 0);
  if (name == "wave.barrier") return decoder.emit({.run = run_fence, .flags = kWithinWave}, 0);
  if (name.starts_with("mbcnt.")) {
    return Parts{decoder.apply(count_below_rule,
                               {.inputs = {argument(0), argument(1), decoder.emit({.run = run_lane_id})},
                                .immediate = name.ends_with("hi") ? 32U : 0U,
                                .width = 32})};
  }
  if (name == "icmp" || name == "fcmp") {
    const auto predicate = static_cast<llvm::CmpInst::Predicate>(argument(2).constant->values[0] & 0xff);
    const Field& field = decoder.fields(call.getArgOperand(0))[0];
    return Parts{ballot(decoder, call, compare(decoder, call, predicate, field, argument(0), argument(1)))};
  }
  if (name == "inverse.ballot") {
    const u16 width = decoder.fields(call.getArgOperand(0))[0].width;
    decoder.emit({.run = across_lanes<run_expect_uniform>, .inputs = {argument(0)}}, 0);
    const Operand lane = decoder.emit({.run = run_lane_id});
    return Parts{decoder.resize(decoder.integer(Integer::ShiftRight, width, argument(0), lane), width, 1)};
  }
  if (name.consume_front("wave.reduce.")) {
    const Field& field = decoder.fields(&call)[0];
    Op op = decoder.op_for(call, field, field);
    if (!choose_combination(op, name)) return std::nullopt;
    op.run = across_lanes<run_wave_reduction>;
    op.inputs = {argument(0), argument(0)};
    if (field.format != Format::None) op.flags |= kReassociates | kNoSignedZeros;
    return decoder.emit(op, 1);
  }
  return std::nullopt;
}

}  // namespace lanediff::reference
