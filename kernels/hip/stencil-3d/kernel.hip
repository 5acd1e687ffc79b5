// One step of heat diffusion on a periodic 3D grid of doubles, in blocks of 75 work-items.
#include <hip/hip_runtime.h>

__global__ void diffuse(double* out, const double* in, int width, int height, int depth, double rate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= width || y >= height || z >= depth) return;
  const auto at = [&](int dx, int dy, int dz) {
    return in[((z + dz + depth) % depth * height + (y + dy + height) % height) * width +
              (x + dx + width) % width];
  };
  const double centre = at(0, 0, 0);
  const double around = at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1);
  out[(z * height + y) * width + x] = centre + rate * (around - 6 * centre);
}
