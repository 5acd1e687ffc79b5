; The trailing zeros of a uniform 64-bit value that only the VALU can compute.
target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.cttz.i64(i64, i1)

define amdgpu_kernel void @k(i64 addrspace(1)* %out, i32 %a, i32 %b) "amdgpu-no-hostcall-ptr" {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %product = mul i64 %wide_a, %wide_b
  %zeros = call i64 @llvm.cttz.i64(i64 %product, i1 false)
  store i64 %zeros, i64 addrspace(1)* %out
  ret void
}
