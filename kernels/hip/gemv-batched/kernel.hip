// Batched y = A * x in double precision, through arrays of pointers; a null result skips its batch.
#include <hip/hip_runtime.h>

__global__ void gemv_batched(double* const* results, const double* const* matrices,
                             const double* const* vectors, int rows, int columns) {
  double* y = results[blockIdx.y];
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (y == nullptr || row >= rows) return;
  const double* a = matrices[blockIdx.y];
  const double* x = vectors[blockIdx.y];
  double sum = 0;
  for (int column = 0; column < columns; ++column) sum += a[column * rows + row] * x[column];
  y[row] = sum;
}
