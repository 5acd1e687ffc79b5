; A vote is copied to VGPRs where a path that changes half of it joins one that does not.
declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.amdgcn.icmp.i64.i32(i32, i32, i32)

define amdgpu_kernel void @k(<2 x i32> addrspace(1)* %out, i32 %limit) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %unequal = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %limit, i32 %lane, i32 33)
  %first = bitcast i64 %unequal to <2 x i32>
  %is.later = icmp ne i32 %lane, 0
  br i1 %is.later, label %later, label %end
later:
  %below = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %limit, i32 %lane, i32 34)
  %second = bitcast i64 %below to <2 x i32>
  %low = trunc i64 %unequal to i32
  %is.small = icmp ult i32 %low, 5
  br i1 %is.small, label %small, label %end
small:
  %third = insertelement <2 x i32> %second, i32 %limit, i32 1
  br label %end
end:
  %result = phi <2 x i32> [ %first, %entry ], [ %second, %later ], [ %third, %small ]
  %place = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %out, i32 %lane
  store <2 x i32> %result, <2 x i32> addrspace(1)* %place
  ret void
}
