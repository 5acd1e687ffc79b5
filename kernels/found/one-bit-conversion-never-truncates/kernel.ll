; out[lane] = in[lane] truncated to a whole number of one bit
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i32 addrspace(1)* %out, float addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr float, float addrspace(1)* %in, i32 %lane
  %value = load float, float addrspace(1)* %from
  %bit = fptoui float %value to i1
  %word = select i1 %bit, i32 7, i32 3
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %word, i32 addrspace(1)* %place
  ret void
}
