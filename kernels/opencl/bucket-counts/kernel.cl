// Counts values into buckets found by binary search in __constant bounds, with local and global atomics.

#define BUCKETS 12

__kernel void count_buckets(__global uint* counts, __global const int* values, __constant int* bounds,
                            uint n) {
  __local uint group_counts[BUCKETS];
  const size_t self = get_local_id(0);
  if (self < BUCKETS) group_counts[self] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < n; i += get_num_groups(0) * get_local_size(0)) {
    uint low = 0;
    uint high = BUCKETS - 1;
    while (low < high) {
      const uint middle = hadd(low, high);
      if (values[i] < bounds[middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    atomic_inc(&group_counts[low]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (self < BUCKETS) atomic_add(&counts[self], group_counts[self]);
}
