; %step is used in a divergent loop and after it. Lanes with no trips skip the loop, so it must not sink into it.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @skipped_loop(i32 addrspace(1)* %out, i32 addrspace(1)* %trips) #0 {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %trips.at = getelementptr i32, i32 addrspace(1)* %trips, i32 %lane
  %count = load i32, i32 addrspace(1)* %trips.at
  %step = xor i32 %lane, 85
  %skips = icmp eq i32 %count, 0
  br i1 %skips, label %end, label %loop
loop:
  %left = phi i32 [ %count, %entry ], [ %left.next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %sum.next, %loop ]
  %scaled = mul i32 %sum, %step
  %sum.next = add i32 %scaled, %left
  %left.next = sub i32 %left, 1
  %is.done = icmp eq i32 %left.next, 0
  br i1 %is.done, label %end, label %loop
end:
  %total = phi i32 [ 1, %entry ], [ %sum.next, %loop ]
  %result = sub i32 %total, %step
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %result, i32 addrspace(1)* %out.at
  ret void
}

; Then the wave starts with only v0 written.
attributes #0 = { "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-hostcall-ptr" }
