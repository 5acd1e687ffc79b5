// Sharpens an RGBA image on a 2D range, with vector conversions that saturate.

int4 pixel_at(__global const uchar4* image, int2 position, int2 size) {
  const int2 inside = clamp(position, (int2)(0), size - 1);
  return convert_int4(image[inside.y * size.x + inside.x]);
}

__kernel void sharpen(__global uchar4* out, __global const uchar4* image, int width, int height) {
  const int2 size = (int2)(width, height);
  const int2 position = (int2)((int)get_global_id(0), (int)get_global_id(1));
  if (any(position >= size)) return;
  const int4 around =
      pixel_at(image, position + (int2)(-1, 0), size) + pixel_at(image, position + (int2)(1, 0), size) +
      pixel_at(image, position + (int2)(0, -1), size) + pixel_at(image, position + (int2)(0, 1), size);
  out[position.y * width + position.x] =
      convert_uchar4_sat((8 * pixel_at(image, position, size) - around) >> 2);
}
