; out = (x * x | 1) + x * x, on four bytes.
define amdgpu_kernel void @k(<4 x i8> addrspace(1)* %out, <4 x i8> addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
  %x = load <4 x i8>, <4 x i8> addrspace(1)* %in, align 4
  %square = mul <4 x i8> %x, %x
  %odd = or <4 x i8> %square, <i8 1, i8 1, i8 1, i8 1>
  %sum = add <4 x i8> %odd, %square
  store <4 x i8> %sum, <4 x i8> addrspace(1)* %out, align 4
  ret void
}
