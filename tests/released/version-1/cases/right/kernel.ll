
declare i32 @llvm.amdgcn.workitem.id.x()
define amdgpu_kernel void @k(i32 addrspace(1)* %out) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 1, i32 addrspace(1)* %at
  ret void
}
