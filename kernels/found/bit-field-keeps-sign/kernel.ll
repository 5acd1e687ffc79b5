; out[lane] = the low 7 bits of (in[lane] >> 27), where the shift copies the sign
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, i32 addrspace(1)* %in, i32 %lane
  %word = load i32, i32 addrspace(1)* %from
  %top = ashr i32 %word, 27
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %top, i32 0, i32 7)
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %field, i32 addrspace(1)* %place
  ret void
}
