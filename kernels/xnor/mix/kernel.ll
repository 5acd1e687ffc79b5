; not(xor) and xor(not), in 32 and 64 bits, with a uniform source and with two divergent ones.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @mix(i32 addrspace(1)* %narrow, i64 addrspace(1)* %wide, i64 addrspace(1)* %in, i64 %key, i32 %salt) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %in.at = getelementptr i64, i64 addrspace(1)* %in, i32 %lane
  %value = load i64, i64 addrspace(1)* %in.at
  %low = trunc i64 %value to i32

  %salted = xor i32 %low, %salt
  %uniform = xor i32 %salted, -1
  %flipped = xor i32 %lane, -1
  %divergent = xor i32 %flipped, %low
  %product = mul i32 %uniform, %divergent
  %narrow.at = getelementptr i32, i32 addrspace(1)* %narrow, i32 %lane
  store i32 %product, i32 addrspace(1)* %narrow.at

  %keyed = xor i64 %value, %key
  %result = xor i64 %keyed, -1
  %wide.at = getelementptr i64, i64 addrspace(1)* %wide, i32 %lane
  store i64 %result, i64 addrspace(1)* %wide.at
  ret void
}
