; Each trip, one wave adds the other's words to its own in LDS, after a barrier with its fences.
target triple = "amdgcn-amd-amdhsa"

@words = internal addrspace(3) global [128 x i32] undef, align 4

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %trips) "amdgpu-no-hostcall-ptr" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %id, 6
  %partner = xor i32 %id, 64
  %own = getelementptr i32, ptr addrspace(3) @words, i32 %id
  %other = getelementptr i32, ptr addrspace(3) @words, i32 %partner
  store i32 %id, ptr addrspace(3) %own
  fence syncscope("workgroup") release
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %latch ]
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %turn = and i32 %trip, 1
  %is_mine = icmp eq i32 %turn, %wave
  br i1 %is_mine, label %add, label %latch
add:
  %a = load i32, ptr addrspace(3) %own
  %b = load i32, ptr addrspace(3) %other
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(3) %own
  br label %latch
latch:
  %next = add i32 %trip, 1
  %done = icmp eq i32 %next, %trips
  br i1 %done, label %exit, label %loop
exit:
  %result = load i32, ptr addrspace(3) %own
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %at
  ret void
}
