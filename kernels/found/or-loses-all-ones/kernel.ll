; out[lane] = ~(lane, 0) | (1, 6), word by word
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(<2 x i32> addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = sext i32 %lane to i64
  %words = bitcast i64 %wide to <2 x i32>
  %inverse = xor <2 x i32> %words, <i32 -1, i32 -1>
  %result = or <2 x i32> %inverse, <i32 1, i32 6>
  %place = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %out, i32 %lane
  store <2 x i32> %result, <2 x i32> addrspace(1)* %place
  ret void
}
