// Moves particles, with padded structs and narrow scalars as arguments and an indexed array inside one.
#include <hip/hip_runtime.h>

struct Vector {
  float x, y, z;
};

struct Particles {
  unsigned short count;
  Vector* positions;
  Vector* velocities;
  const unsigned char* kinds;
};

struct Forces {
  signed char charges[5];
  double time_step;
  Vector field;
};

__device__ Vector add_scaled(Vector a, float scale, Vector b) {
  return {a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

__global__ void move_particles(unsigned char substeps, Particles particles, short floor_height,
                               Forces forces) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= particles.count) return;
  const float time_step = forces.time_step;
  const float charge = forces.charges[particles.kinds[i]];
  Vector position = particles.positions[i];
  Vector velocity = particles.velocities[i];
  for (unsigned step = 0; step < substeps; ++step) {
    velocity = add_scaled(velocity, charge * time_step, forces.field);
    position = add_scaled(position, time_step, velocity);
    if (position.y < floor_height) velocity.y = fabsf(velocity.y);
  }
  particles.positions[i] = position;
  particles.velocities[i] = velocity;
}
