// Transposes a matrix of 16-bit elements through a padded LDS tile.
#include <hip/hip_runtime.h>

constexpr unsigned kTile = 16;

__global__ void transpose(unsigned short* out, const unsigned short* in, unsigned rows, unsigned columns) {
  __shared__ unsigned short tile[kTile][kTile + 1];
  const unsigned first_row = blockIdx.y * kTile;
  const unsigned first_column = blockIdx.x * kTile;
  const unsigned x = threadIdx.x;
  for (unsigned y = threadIdx.y; y < kTile; y += blockDim.y) {
    if (first_row + y < rows && first_column + x < columns) {
      tile[y][x] = in[(first_row + y) * columns + first_column + x];
    }
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < kTile; y += blockDim.y) {
    if (first_row + x < rows && first_column + y < columns) {
      out[(first_column + y) * rows + first_row + x] = tile[x][y];
    }
  }
}
