; out[lane] = a half times a float, rounded to a half. For lane 0 that is -0.
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, float %scale) "amdgpu-no-hostcall-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr half, ptr addrspace(1) %in, i32 %id
  %x = load half, ptr addrspace(1) %from
  %wide = fpext half %x to float
  %product = fmul float %wide, %scale
  %narrow = fptrunc float %product to half
  %to = getelementptr half, ptr addrspace(1) %out, i32 %id
  store half %narrow, ptr addrspace(1) %to
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
