; Lane 1 puts `value` into one element of a pair of zeros. The other element must stay zero.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <2 x i32> addrspace(1)* %in, i32 %value) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = mul i32 %lane, 2
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %first
  %bytes = bitcast i32 %lane to <4 x i8>
  %number = bitcast <4 x i8> %bytes to i32
  br label %loop
loop:
  %is.one = icmp eq i32 %number, 1
  br i1 %is.one, label %insert, label %others
insert:
  %index = and i32 %value, 1
  %pair = insertelement <2 x i32> zeroinitializer, i32 %value, i32 %index
  br i1 true, label %leave, label %never
leave:
  br label %exit
never:
  %bit = and i32 %value, 1
  %is.even = icmp ne i32 %bit, 1
  br i1 %is.even, label %mark, label %load
mark:
  store i32 1, i32 addrspace(1)* %place, align 4
  br label %load
load:
  %loaded = load <2 x i32>, <2 x i32> addrspace(1)* %in, align 4
  br label %latch
others:
  br label %latch
latch:
  %other = phi <2 x i32> [ %loaded, %load ], [ zeroinitializer, %others ]
  br i1 true, label %exit, label %loop
exit:
  %result = phi <2 x i32> [ %pair, %leave ], [ %other, %latch ]
  %pair.place = bitcast i32 addrspace(1)* %place to <2 x i32> addrspace(1)*
  store <2 x i32> %result, <2 x i32> addrspace(1)* %pair.place, align 4
  ret void
}
