// Reduces a dot product and its largest term in each work-group, through two __local arguments.

__kernel void dot_product(__global long* sums, __global uint* peaks, __global const short* a,
                          __global const short* b, __local long* partial_sums, __local uint* partial_peaks,
                          uint n) {
  const size_t self = get_local_id(0);
  long sum = 0;
  uint peak = 0;
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) {
    const int product = mul24((int)a[i], (int)b[i]);
    sum += product;
    peak = max(peak, abs(product));
  }
  partial_sums[self] = sum;
  partial_peaks[self] = peak;
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (self < stride) {
      partial_sums[self] += partial_sums[self + stride];
      partial_peaks[self] = max(partial_peaks[self], partial_peaks[self + stride]);
    }
  }
  if (self == 0) {
    sums[get_group_id(0)] = partial_sums[0];
    peaks[get_group_id(0)] = partial_peaks[0];
  }
}
