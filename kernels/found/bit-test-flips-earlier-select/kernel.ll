; Puts %value into the half of a pair that the low bit of %index names.
define amdgpu_kernel void @k(<2 x i64> addrspace(1)* %out, i64 %value, i32 %index) "amdgpu-no-hostcall-ptr" {
  %half = and i32 %index, 1
  %pair = insertelement <2 x i64> zeroinitializer, i64 %value, i32 %half
  store <2 x i64> %pair, <2 x i64> addrspace(1)* %out
  ret void
}
