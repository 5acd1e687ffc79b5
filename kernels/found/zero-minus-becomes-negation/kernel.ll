; out[lane] = the lesser of 0 - lane and 10, in floats. For lane 0 that is +0.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(float addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %lane to float
  %difference = fsub float 0.0, %x
  %is.less = fcmp olt float %difference, 10.0
  %result = select i1 %is.less, float %difference, float 10.0
  %place = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %result, float addrspace(1)* %place
  ret void
}
