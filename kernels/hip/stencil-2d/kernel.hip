// Filters a byte image with 5x5 __constant__ weights, through an LDS tile whose halo repeats the edge.
#include <hip/hip_runtime.h>

constexpr int kRadius = 2;
constexpr int kTaps = 2 * kRadius + 1;
constexpr int kBlockWidth = 12;
constexpr int kBlockHeight = 8;
constexpr int kTileWidth = kBlockWidth + 2 * kRadius;
constexpr int kTileHeight = kBlockHeight + 2 * kRadius;

__constant__ float weights[kTaps][kTaps];

__global__ void filter_image(float* out, const unsigned char* image, int width, int height) {
  __shared__ float tile[kTileHeight][kTileWidth];
  const int left = blockIdx.x * kBlockWidth;
  const int top = blockIdx.y * kBlockHeight;
  for (int i = threadIdx.y * kBlockWidth + threadIdx.x; i < kTileWidth * kTileHeight;
       i += kBlockWidth * kBlockHeight) {
    const int x = min(max(left + i % kTileWidth - kRadius, 0), width - 1);
    const int y = min(max(top + i / kTileWidth - kRadius, 0), height - 1);
    tile[i / kTileWidth][i % kTileWidth] = image[y * width + x];
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int dy = 0; dy < kTaps; ++dy) {
    for (int dx = 0; dx < kTaps; ++dx) sum += weights[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
  }
  out[y * width + x] = sum;
}
