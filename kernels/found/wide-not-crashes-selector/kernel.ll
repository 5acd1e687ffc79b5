; The complement of a masked 128-bit number goes round a loop, and its low words are then divisors.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i128 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i128, i128 addrspace(1)* %out, i32 %lane
  %first = load i128, i128 addrspace(1)* %place, align 4
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ 1, %loop ]
  %old = phi i128 [ %first, %entry ], [ %new, %loop ]
  %masked = and i128 %old, 4194303
  %new = xor i128 %masked, -1
  %is.done = icmp uge i32 %trip, 1
  br i1 %is.done, label %exit, label %loop
exit:
  %wide = zext i32 %trip to i64
  %words = bitcast i64 %wide to <2 x i32>
  %dividends = and <2 x i32> %words, <i32 2147483647, i32 2147483647>
  %low = trunc i128 %new to i64
  %divisors = bitcast i64 %low to <2 x i32>
  %remainders = urem <2 x i32> %dividends, %divisors
  %pair = bitcast i128 addrspace(1)* %place to <2 x i32> addrspace(1)*
  store <2 x i32> %remainders, <2 x i32> addrspace(1)* %pair, align 4
  ret void
}
