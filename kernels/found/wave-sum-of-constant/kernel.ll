; Counts the lanes that are on, as the sum of a 1 from each.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.wave.reduce.add.i32(i32, i32)

define amdgpu_kernel void @count(ptr addrspace(1) %out) "amdgpu-no-hostcall-ptr" {
  %lanes = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 1, i32 0)
  store i32 %lanes, ptr addrspace(1) %out
  ret void
}
