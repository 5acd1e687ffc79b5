; A * A^T - C, where A is 16 x 16 in fp8.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.fp8.fp8.v8f32.v2i32(<2 x i32>, <2 x i32>, <8 x float>)

define amdgpu_kernel void @k(ptr addrspace(1) %sums, ptr addrspace(1) %factors) #0 {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %pa = getelementptr <2 x i32>, ptr addrspace(1) %factors, i32 %tid
  %pc = getelementptr <8 x float>, ptr addrspace(1) %sums, i32 %tid
  %a = load <2 x i32>, ptr addrspace(1) %pa
  %c = load <8 x float>, ptr addrspace(1) %pc
  %negated = fneg <8 x float> %c
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.fp8.fp8.v8f32.v2i32(<2 x i32> %a, <2 x i32> %a, <8 x float> %negated)
  store <8 x float> %d, ptr addrspace(1) %pc
  ret void
}

attributes #0 = { nounwind "amdgpu-no-hostcall-ptr" "amdgpu-flat-work-group-size"="32,32" }
