; A dot product with the constant factor <2.0, 0.0>.
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x half>, ptr addrspace(1) %in, i32 %id
  %pair = load <2 x half>, ptr addrspace(1) %from
  %to = getelementptr float, ptr addrspace(1) %out, i32 %id
  %old = load float, ptr addrspace(1) %to
  %sum = call float @llvm.amdgcn.fdot2(<2 x half> %pair, <2 x half> <half 2.0, half 0.0>, float %old, i1 false)
  store float %sum, ptr addrspace(1) %to
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.amdgcn.fdot2(<2 x half>, <2 x half>, float, i1)
