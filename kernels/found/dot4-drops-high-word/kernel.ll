; Adds two products of signed bytes to a number of 64 bits.
define amdgpu_kernel void @k(i64 addrspace(1)* %out, i64 %a, i64 %b) "amdgpu-no-hostcall-ptr" {
  %x = ashr i64 %a, 56
  %y = ashr i64 %b, 56
  %product = mul i64 %x, %y
  %square = mul i64 %x, %x
  %partial = add i64 %product, %a
  %sum = add i64 %partial, %square
  store i64 %sum, i64 addrspace(1)* %out
  ret void
}
