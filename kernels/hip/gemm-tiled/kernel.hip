// C = alpha * A * B + beta * C through LDS tiles, on sizes that are no multiple of the tile.
#include <hip/hip_runtime.h>

constexpr int kTile = 16;

__global__ void gemm(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b,
                     int rows, int columns, int depth, float alpha, float beta) {
  __shared__ float a_tile[kTile][kTile];
  __shared__ float b_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < depth; start += kTile) {
    a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
    b_tile[y][x] = column < columns && start + y < depth ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < rows && column < columns)
    c[row * columns + column] = alpha * sum + beta * c[row * columns + column];
}
