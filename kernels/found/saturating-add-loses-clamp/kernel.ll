; A saturating add of a constant that is too large to be inline.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.uadd.sat.i32(i32, i32)

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %x = load i32, i32 addrspace(1)* %from
  %sum = call i32 @llvm.uadd.sat.i32(i32 %x, i32 -65536)
  %to = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %sum, i32 addrspace(1)* %to
  ret void
}
