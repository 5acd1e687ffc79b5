// Multiplies a sparse matrix in CSR form by a vector, one row a lane; some rows are empty and one is long.
#include <hip/hip_runtime.h>

__global__ void spmv(float* __restrict__ y, const int* __restrict__ row_starts,
                     const int* __restrict__ column_indices, const float* __restrict__ values,
                     const float* __restrict__ x, int rows) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int i = row_starts[row]; i < row_starts[row + 1]; ++i) sum += values[i] * x[column_indices[i]];
  y[row] = sum;
}
