; A flat pointer steps below the start of LDS and back, which is legal without `inbounds`.
@words = internal addrspace(3) global [1024 x i32] poison

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %steps, i32 %in_lds) "amdgpu-no-hostcall-ptr" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(3) @words, i32 %id
  store i32 7, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %lds = addrspacecast ptr addrspace(3) @words to ptr
  %global = addrspacecast ptr addrspace(1) %in to ptr
  %is_lds = icmp ne i32 %in_lds, 0
  %start = select i1 %is_lds, ptr %lds, ptr %global
  %back = call i32 @llvm.umin.i32(i32 %steps, i32 1)
  %step = sub i32 0, %back
  %below = getelementptr i32, ptr %start, i32 %step
  %first = getelementptr i32, ptr %below, i32 1
  %value = load i32, ptr %first
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %value, ptr addrspace(1) %at
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare i32 @llvm.umin.i32(i32, i32)
