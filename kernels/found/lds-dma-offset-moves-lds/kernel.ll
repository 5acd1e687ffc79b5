; Copies two rows, a kilobyte apart, straight into LDS, and reads the first one back.
target triple = "amdgcn-amd-amdhsa"

@rows = internal addrspace(3) global [1024 x i32] undef, align 4

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)
declare void @llvm.amdgcn.s.waitcnt(i32)

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-no-hostcall-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %first = getelementptr i32, ptr addrspace(1) %lane, i32 64
  %second = getelementptr i32, ptr addrspace(1) %lane, i32 320
  %to.first = getelementptr i32, ptr addrspace(3) @rows, i32 512
  %to.second = getelementptr i32, ptr addrspace(3) @rows, i32 768
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %first, ptr addrspace(3) %to.first, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %second, ptr addrspace(3) %to.second, i32 4, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 0)
  %from = getelementptr i32, ptr addrspace(3) %to.first, i32 %id
  %value = load i32, ptr addrspace(3) %from
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %to
  ret void
}
