#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "isa/registers.h"
#include "subtarget/subtarget.h"

namespace lanediff {

struct Instruction;
struct MatrixProduct;
struct NarrowConversion;

// Decides how constants widen, where the sign bit is, and which denormal and rounding modes apply.
enum class Type : u8 { None, Int16, F16, BF16, Int32, F32, U64, I64, F64 };

struct OperandType {
  Type type = Type::None;
  u8 dwords = 0;

  bool is_16_bit() const { return type == Type::Int16 || type == Type::F16 || type == Type::BF16; }
  bool is_float() const { return type == Type::F16 || type == Type::F32 || type == Type::F64; }
};

enum class Trait : u8 {
  // Hardware only approximates it; the emulator rounds the true value.
  Approximate,
  // The destination is also the last source.
  Accumulates,
  // The literal is the second source, as in v_madmk. Otherwise a third source of VOP2 is the literal.
  LiteralSecond,
  // A 16-bit result leaves the other half of its register alone.
  KeepsOtherHalf,
  WritesHighHalf,
  ReadsHighHalf,
  // The lane function runs twice, on low and on high halves.
  Packed,
  // The first two sources are pairs of 16-bit values, which op_sel picks from.
  PairedSources,
  // Each source is f32 or f16, as op_sel_hi says.
  MixedPrecision,
  // The modifier fields hold a truth table.
  TruthTable,
  // op_sel means something of the row's own, and reaches it as Immediate.
  OwnOpSel,
  KeepsDenormalInputs,
  KeepsDenormalResult,
  // The denormal mode applies to neither sources nor result.
  KeepsDenormals,
  // Sources and result are flushed whatever MODE says.
  FlushesDenormals,
  // The output modifier works even where MODE keeps denormals.
  AlwaysTakesOmod,
  // Whatever MODE says.
  RoundsToNearest,
  // The first two sources are factors, any third is an addend, and it rounds once.
  Multiplies,
  // A NaN that it gives is one of its sources, or the default NaN. Any third source is an addend.
  PassesNans,
  // Hardware exchanges its sources before DPP moves the first.
  DppMovesSecondSource,
  ScalarResult,
  AgprResult,
  AgprSource,
  // It writes its first source as well.
  Swaps,
  ReadsExec,
  WritesExec,
  ReadsM0,
  WritesM0,
  // M0 is added to the number of a register.
  RelativeSource,
  RelativeResult,
  WritesMode,
  // M0 holds two distances, the source's and the result's.
  SplitsM0,
  // neg, neg_hi and op_sel mean something of the row's own, and reach it as OwnModifiers.
  OwnModifiers,
  // The result and the last source are matrices spread over the wave. The row gives their size in 32 lanes.
  WaveMatrix,
  // A float instruction on SGPRs, which runs once whatever EXEC is.
  ScalarFloat,
  // The row is there for its class alone, and a run that reaches it stops.
  NotEmulated,
  // The 16-bit constant of SOPK is not sign-extended.
  UnsignedImmediate,
};

// What the hazard rules, and others who follow code, tell apart within a format.
enum class OpClass : u8 {
  Plain,
  // Matrix instructions on f64, f32 and narrower inputs. Before CDNA3, f32 goes through the XDL pipeline too.
  Dgemm,
  Sgemm,
  Xdl,
  Dot,
  Trans,
  ReadLane,
  ReadFirstLane,
  WriteLane,
  Permlane,
  DivFmas,
  CndMask,
  Fma64,
  Mad64,
  Shift64,
  // v_cvt_f32_fp8 and v_cvt_f32_bf8 as VOP1.
  Fp8ToF32,
  AccVgprRead,
  AccVgprWrite,
  VectorNop,
  // Its LDS address comes from M0.
  AddTid,
  FloatAtomic,
  // It sends M0 away: a message, trace data, or an access to GDS.
  Message,
  MovRel,
  SetReg,
  GetReg,
  SetVskip,
  DenormMode,
  Rfe,
  DelayAlu,
  GetPc,
  // s_add_u32, s_addc_u32 and s_add_nc_u64, which make an address of the PC.
  ScalarAdd,
  InstPrefetch,
  Count,
};

// What a wait counter counts, as SIInsertWaitcnts names it. A store that is given a result is a read.
enum class WaitEvent : u8 { None, SmemAccess, LdsAccess, VmemRead, VmemWrite, FlatRead, FlatWrite, Count };

// RDNA 4 calls the first three loadcnt, dscnt and storecnt, and counts scalar loads apart, in kmcnt. The
// counters of exports, GDS and images are left out, since the emulator runs none of those.
enum Counter : u8 { kVmCount, kLgkmCount, kVsCount, kKmCount, kCounterCount };

// What the operand of a wait holds. The first four are one counter's count.
enum class WaitOperand : u8 {
  VmCount = kVmCount,
  LgkmCount,
  VsCount,
  KmCount,
  GraphicsCount,
  Packed,
  LoadsAndDs,
  StoresAndDs,
  Idle
};

// The caches that may hold a stale line. A set of them is a mask.
enum Cache : u8 {
  // The vector cache of a compute unit: L1, or on RDNA L0.
  kNearCache = 1,
  // One that several compute units share, and not all: RDNA's L1, or one of CDNA 3's L2 caches.
  kFarCache = 2,
  kScalarCache = 4,
};

struct CacheOperation {
  bool invalidates = false;
  bool writes_back = false;
  // With none, its cache policy says which.
  u8 caches = 0;
};

// Which lanes of its vector operands an instruction touches.
enum class LaneUse : u8 { Active, FirstActive, Selected, All, Permuted };

// How an instruction pairs up lanes: three ways through LDS, and three of v_permlane.
enum class Routing : u8 { None, Swizzle, Gather, Scatter, OwnRow, OtherRow, OtherHalf };

// What Trait::OwnModifiers keeps in an instruction's immediate: a bit for each source, three times.
struct OwnModifiers {
  u32 packed;

  bool neg(unsigned source) const { return bit(packed, source); }
  bool neg_hi(unsigned source) const { return bit(packed, 3 + source); }
  bool op_sel(unsigned source) const { return bit(packed, 6 + source); }
};

struct LaneArguments {
  std::array<const u32*, 3> sources;
  u32* result;
  u64 flags;
  unsigned wave_size;
  u32 mode;
  u32 immediate;
};

// Computes every lane, active or not, and returns the lanes' flags.
using LaneKernel = u64 (*)(const LaneArguments&);
using Execute = void (*)(Registers&, const Instruction&);

struct MemoryOperation {
  enum class Kind : u8 { None, Load, Store, Atomic };
  enum class Half : u8 { Whole, Low, High };
  // Where an LDS instruction's address comes from. A global one may take the lane's id too.
  enum class LdsAddress : u8 { Vector, LaneId, M0 };
  // What sets a few rare instructions apart from a plain load, store or atomic.
  enum class Variant : u8 {
    Plain,
    // Converts between registers and a buffer's data format. `bytes` counts those in the registers.
    Formatted,
    // Lanes trade the elements that they load.
    Transposed,
    // The data comes from LDS too, as in ds_add_src2_u32 and buffer_store_lds_dword.
    DataFromLds,
    // ds_condxchg32_rtn_b64 drops some bits of its address.
    AlignsAddress,
    // A scalar access whose offset register counts 64 bytes.
    ScalarScratch,
    // M0 says which of 32 registers are moved. `bytes` counts them all.
    Block,
  };
  // Of `mode`, only the denormal bits count.
  using Update = u64 (*)(u64 old, u64 data, u64 second_data, u32 mode);

  Kind kind = Kind::None;
  u8 bytes = 0;
  bool is_signed = false;
  Half half = Half::Whole;
  bool to_lds = false;
  // A scalar load or store that goes through a buffer resource.
  bool through_resource = false;
  LdsAddress lds_address = LdsAddress::Vector;
  // For LDS instructions with two addresses: the bytes that each offset counts.
  u16 pair_stride = 0;
  Update update = nullptr;
  bool has_second_data = false;
  // LDS atomics say so by name, all others by a bit.
  bool returns = false;
  Variant variant = Variant::Plain;
  // The width in a register of a formatted component or a transposed element.
  u8 element_bits = 0;
  // It stores only if it finds what it was told to expect.
  bool compares = false;
  // What it leaves depends on which atomic comes last.
  bool swaps = false;
  // Each 16-bit component of a formatted access has a register to itself.
  bool is_unpacked = false;
};

// Wait is for the counters of memory instructions, and DependencyWait for those inside the ALU.
// A barrier is one instruction, or on RDNA 4 a signal and a wait.
enum class Control : u8 {
  None,
  Branch,
  Jump,
  End,
  Barrier,
  BarrierSignal,
  BarrierWait,
  BarrierState,
  Trap,
  Sleep,
  Nop,
  Wait,
  DependencyWait,
  Clause
};

// One row of the instruction table.
struct Opcode {
  std::string name;
  OperandType result;
  std::array<OperandType, 3> sources;
  // The flag is SCC for a scalar instruction, and a lane mask for a vector one.
  bool reads_flag = false;
  bool writes_flag = false;
  u64 traits = 0;
  OpClass op_class = OpClass::Plain;
  // Of a matrix instruction, in units of four cycles.
  u8 passes = 0;
  WaitEvent wait_event = WaitEvent::None;
  WaitOperand wait_operand = WaitOperand::Packed;
  CacheOperation cache;
  LaneUse lanes = LaneUse::Active;
  Routing routing = Routing::None;
  // A gather or a scatter stays within groups of this many lanes.
  u8 routed_lanes = kMaxLanes;
  // A lane that is off still supplies its value to a gather.
  bool fetches_inactive = false;

  LaneKernel kernel = nullptr;
  // Replaces `kernel` when the clamp bit is set on an integer instruction.
  LaneKernel saturating_kernel = nullptr;
  // Of a fused multiply-add or dot product: the same with each step rounded.
  LaneKernel unfused_kernel = nullptr;
  // For scalar instructions, and those whose lanes interact.
  Execute execute = nullptr;
  MemoryOperation memory;
  // What `execute` does, for the rows that share one function.
  std::shared_ptr<const MatrixProduct> matrix;
  std::shared_ptr<const NarrowConversion> conversion;
  Control control = Control::None;
  // What a branch tests, and whether it is taken when that is zero. Nothing for a branch always taken.
  RegisterRange condition;
  bool taken_on_zero = false;

  bool has(Trait trait) const { return bit(traits, static_cast<unsigned>(trait)); }
  template <class... Traits>
  Opcode& with(Traits... added) {
    ((traits |= u64{1} << static_cast<unsigned>(added)), ...);
    return *this;
  }
  Opcode& without(Trait removed) {
    traits &= ~(u64{1} << static_cast<unsigned>(removed));
    return *this;
  }
  Opcode& in(OpClass value) {
    op_class = value;
    return *this;
  }
  bool arrives_at_barrier() const { return control == Control::Barrier || control == Control::BarrierSignal; }
  // The source whose lanes DPP moves.
  unsigned dpp_source() const { return has(Trait::DppMovesSecondSource) ? 1 : 0; }
  unsigned source_count() const {
    return (sources[0].dwords != 0) + (sources[1].dwords != 0) + (sources[2].dwords != 0);
  }
};

// By LLVM's mnemonic, without an encoding suffix. Null for an instruction that has no row.
const Opcode* find_opcode(std::string_view name, const Subtarget& subtarget);

}  // namespace lanediff
