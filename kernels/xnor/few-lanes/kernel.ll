; The scalar NOT ignores EXEC, and that does no harm. The first wave runs it with some lanes on, and the second
; with none: the branch is too short to be jumped over. %salt is read again afterwards.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @few_lanes(i32 addrspace(1)* %out, i32 %salt, i32 %n) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %is.picked = icmp ult i32 %lane, %n
  br i1 %is.picked, label %picked, label %end, !prof !0
picked:
  %salted = xor i32 %lane, %salt
  %flipped = xor i32 %salted, -1
  br label %end
end:
  %value = phi i32 [ %lane, %entry ], [ %flipped, %picked ]
  %result = add i32 %value, %salt
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %result, i32 addrspace(1)* %out.at
  ret void
}

!0 = !{!"branch_weights", i32 1000, i32 1}
