// Interprets bytecode from a different entry point in each lane: a divergent switch over private registers.
#include <hip/hip_runtime.h>

enum Opcode {
  kAdd,
  kSubtract,
  kMultiply,
  kXor,
  kRotate,
  kMinimum,
  kSwap,
  kSkipIfOdd,
  kNegateAndHalve,
  kHalve,
  kHalt
};

constexpr unsigned kRegisters = 4;

__global__ void interpret(unsigned* registers, const unsigned char* code, unsigned code_size, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned file[kRegisters];
  for (unsigned r = 0; r < kRegisters; ++r) file[r] = registers[i * kRegisters + r];

  for (unsigned pc = 3 * i; pc < code_size; ++pc) {
    const unsigned instruction = code[pc];
    unsigned& target = file[instruction >> 2 & 3];
    const unsigned operand = file[instruction & 3];
    switch (instruction >> 4) {
      case kAdd: target += operand; break;
      case kSubtract: target -= operand; break;
      case kMultiply: target *= operand | 1; break;
      case kXor: target ^= operand; break;
      case kRotate: target = target << (operand & 31) | target >> (-operand & 31); break;
      case kMinimum: target = min(target, operand); break;
      case kSwap:
        file[instruction & 3] = target;
        target = operand;
        break;
      case kSkipIfOdd: pc += operand & 1; break;
      case kNegateAndHalve: target = -target; [[fallthrough]];
      case kHalve: target = static_cast<int>(target) >> 1; break;
      case kHalt: pc = code_size; break;
      default: target += instruction;
    }
  }
  for (unsigned r = 0; r < kRegisters; ++r) registers[i * kRegisters + r] = file[r];
}
