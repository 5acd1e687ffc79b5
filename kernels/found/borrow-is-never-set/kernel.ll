; out[lane] = 1 - (lane << 96)
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i128 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %words = insertelement <4 x i32> zeroinitializer, i32 %lane, i32 3
  %high = bitcast <4 x i32> %words to i128
  %difference = sub i128 1, %high
  %place = getelementptr i128, i128 addrspace(1)* %out, i32 %lane
  store i128 %difference, i128 addrspace(1)* %place, align 4
  ret void
}
