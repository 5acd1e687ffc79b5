; The second word of %mixed is used only after the loop. It reads the uniform %key.next, which goes on changing
; after a lane has left, so it must not sink out of the loop.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @last_trip(i32 addrspace(1)* %out, <2 x i32> addrspace(1)* %in) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %in.at = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %in, i32 %lane
  %value = load <2 x i32>, <2 x i32> addrspace(1)* %in.at
  br label %loop
loop:
  %key = phi i32 [ 0, %entry ], [ %key.next, %loop ]
  %key.next = add i32 %key, 1
  %key.once = insertelement <2 x i32> undef, i32 %key.next, i32 0
  %keys = insertelement <2 x i32> %key.once, i32 %key.next, i32 1
  %mixed = xor <2 x i32> %value, %keys
  %lock = extractelement <2 x i32> %mixed, i32 0
  %digit = and i32 %lock, 15
  %is.open = icmp eq i32 %digit, 0
  br i1 %is.open, label %end, label %loop
end:
  %payload = extractelement <2 x i32> %mixed, i32 1
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %payload, i32 addrspace(1)* %out.at
  ret void
}
