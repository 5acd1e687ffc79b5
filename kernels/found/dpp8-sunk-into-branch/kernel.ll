; Every lane takes its neighbour's id, and only the even lanes store it.
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.mov.dpp8.i32(i32, i32)

define amdgpu_kernel void @k(i32 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  %seed = load i32, i32 addrspace(1)* %place
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %trip, 1
  %last = and i32 %seed, 3
  %is.done = icmp uge i32 %trip, %last
  br i1 %is.done, label %exit, label %loop
exit:
  ; The selects are 1, 0, 3, 2, 5, 4, 7, 6.
  %neighbour = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %lane, i32 14570689)
  %odd = and i32 %lane, 1
  %is.even = icmp eq i32 %odd, 0
  br i1 %is.even, label %store, label %end
store:
  store i32 %neighbour, i32 addrspace(1)* %place
  br label %end
end:
  ret void
}
