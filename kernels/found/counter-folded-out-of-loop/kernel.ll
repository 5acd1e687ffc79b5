; Each lane leaves the loop on its own trip, and then stores one more than that trip's number.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i128 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i128, i128 addrspace(1)* %out, i32 %lane
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %pair = insertelement <2 x i32> zeroinitializer, i32 %trip, i32 1
  %pair.place = bitcast i128 addrspace(1)* %place to <2 x i32> addrspace(1)*
  store volatile <2 x i32> %pair, <2 x i32> addrspace(1)* %pair.place, align 4
  %next = add i32 %trip, 1
  %is.done = icmp uge i32 %trip, %lane
  br i1 %is.done, label %exit, label %loop
exit:
  %wide = sext i32 %trip to i128
  %count = add i128 %wide, 1
  store volatile i128 %count, i128 addrspace(1)* %place, align 4
  ret void
}
