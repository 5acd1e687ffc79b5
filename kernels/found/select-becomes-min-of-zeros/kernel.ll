; out[lane] = -lane < 0 ? -lane : +0, in floats. Lane 0 compares -0 with +0, and so must store +0.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(float addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %lane to float
  %negated = fneg float %x
  %is.less = fcmp olt float %negated, 0.0
  %result = select i1 %is.less, float %negated, float 0.0
  %place = getelementptr float, float addrspace(1)* %out, i32 %lane
  store float %result, float addrspace(1)* %place
  ret void
}
