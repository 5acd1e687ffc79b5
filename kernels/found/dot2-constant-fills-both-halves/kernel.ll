; A dot product with the constant factor <2.0, 0.0>, beside an addition that it can be issued with.
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-no-hostcall-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x half>, ptr addrspace(1) %in, i32 %id
  %pair = load <2 x half>, ptr addrspace(1) %from
  %to = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %id
  %old = load <2 x float>, ptr addrspace(1) %to
  %first = extractelement <2 x float> %old, i32 0
  %second = extractelement <2 x float> %old, i32 1
  %dot = call float @llvm.amdgcn.fdot2(<2 x half> %pair, <2 x half> <half 2.0, half 0.0>, float %first, i1 false)
  %sum = fadd float %second, 1.0
  %half = insertelement <2 x float> poison, float %dot, i32 0
  %new = insertelement <2 x float> %half, float %sum, i32 1
  store <2 x float> %new, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.amdgcn.fdot2(<2 x half>, <2 x half>, float, i1)
