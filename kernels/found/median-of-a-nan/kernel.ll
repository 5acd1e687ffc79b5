; out[lane] = max(min(x, 2y), min(max(x, 2y), 3y)) with x = in[lane] / 2 and y = out[lane]
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)

define amdgpu_kernel void @k(float addrspace(1)* %out, float addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, float addrspace(1)* %in, i32 %lane
  %place = getelementptr float, float addrspace(1)* %out, i32 %lane
  %whole = load float, float addrspace(1)* %from
  %y = load float, float addrspace(1)* %place
  %x = fmul float %whole, 0.5
  %twice = fmul nnan float %y, 2.0
  %thrice = fmul nnan float %y, 3.0
  %low = call float @llvm.minnum.f32(float %x, float %twice)
  %high = call float @llvm.maxnum.f32(float %x, float %twice)
  %capped = call float @llvm.minnum.f32(float %high, float %thrice)
  %middle = call float @llvm.maxnum.f32(float %low, float %capped)
  store float %middle, float addrspace(1)* %place
  ret void
}
