// Calls functions that are not inlined under divergence, with structs passed and returned on the stack.
#include <hip/hip_runtime.h>

constexpr int kTerms = 20;

struct Polynomial {
  int coefficients[kTerms];
};

struct Evaluation {
  long long value;
  short negative_terms;
};

__device__ __attribute__((noinline)) Polynomial expand(int seed) {
  Polynomial polynomial;
  for (int i = 0; i < kTerms; ++i) polynomial.coefficients[i] = static_cast<signed char>(seed >> i);
  return polynomial;
}

__device__ __attribute__((noinline)) void multiply_add(long long& value, signed char x, int addend) {
  value = value * x + addend;
}

__device__ __attribute__((noinline)) Evaluation evaluate(Polynomial polynomial, int degree, signed char x) {
  Evaluation result{0, 0};
  for (int i = degree; i >= 0; --i) {
    multiply_add(result.value, x, polynomial.coefficients[i]);
    result.negative_terms += polynomial.coefficients[i] < 0;
  }
  return result;
}

__global__ void evaluate_polynomials(long long* out, const int* in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int seed = in[i];
  const Polynomial polynomial = expand(seed);
  Evaluation result = evaluate(polynomial, i % kTerms, -3);
  if (seed < 0) result.value -= evaluate(polynomial, result.negative_terms / 2, 5).value;
  out[i] = result.value + seed;
}
