; After a loop, two blocks each take the low byte of a pair of 64-bit integers, by way of an i128.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i32 addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %trip, 1
  %is.done = icmp uge i32 %trip, %lane
  br i1 %is.done, label %after, label %loop
after:
  %wide = sext i32 %trip to i64
  %pair = insertelement <2 x i64> zeroinitializer, i64 %wide, i32 0
  %halves = bitcast i32 %trip to <2 x i16>
  %again = bitcast <2 x i16> %halves to i32
  %is.early = icmp ult i32 %trip, 2
  br i1 %is.early, label %high, label %low
high:
  %byte = trunc i32 %again to i8
  %some = insertelement <4 x i8> zeroinitializer, i8 %byte, i32 2
  %high.all = bitcast <2 x i64> %pair to i128
  %high.byte = trunc i128 %high.all to i8
  %high.bytes = insertelement <4 x i8> %some, i8 %high.byte, i32 3
  %high.word = bitcast <4 x i8> %high.bytes to i32
  br label %exit
low:
  %low.all = bitcast <2 x i64> %pair to i128
  %low.byte = trunc i128 %low.all to i8
  %low.bytes = insertelement <4 x i8> zeroinitializer, i8 %low.byte, i32 1
  %low.word = bitcast <4 x i8> %low.bytes to i32
  br label %exit
exit:
  %first = phi i32 [ %high.word, %high ], [ 0, %low ]
  %second = phi i32 [ 0, %high ], [ %low.word, %low ]
  store volatile i32 %first, i32 addrspace(1)* %place, align 4
  store volatile i32 %second, i32 addrspace(1)* %place, align 4
  ret void
}
