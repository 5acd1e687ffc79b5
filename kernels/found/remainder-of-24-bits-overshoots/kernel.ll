; The remainder of a number of 24 bits, by 4, 5, 6 or 7.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i32 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %large = add i32 %lane, 16252925
  %dividend = and i32 %large, 16777215
  %low = and i32 %lane, 3
  %divisor = or i32 %low, 4
  %remainder = urem i32 %dividend, %divisor
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %remainder, i32 addrspace(1)* %place
  ret void
}
