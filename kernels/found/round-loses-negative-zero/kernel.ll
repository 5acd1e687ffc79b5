; Rounds to the nearest whole number, with halves away from zero.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.round.f32(float)

define amdgpu_kernel void @k(float addrspace(1)* %values) "amdgpu-no-hostcall-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr float, float addrspace(1)* %values, i32 %id
  %x = load float, float addrspace(1)* %at
  %rounded = call float @llvm.round.f32(float %x)
  store float %rounded, float addrspace(1)* %at
  ret void
}
