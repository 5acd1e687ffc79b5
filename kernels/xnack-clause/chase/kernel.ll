; A link holds the low half of the next address, so the load's result is coalesced with its own address. A second
; scalar load follows at once. The two vector loads make an ordinary clause.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @chase(i32 addrspace(1)* %out, i32 %high, i32 %low, i32 addrspace(4)* %bias, i32 addrspace(1)* %a, i32 addrspace(1)* %b) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %page = and i32 %high, 65535
  %half = insertelement <2 x i32> undef, i32 %low, i32 0
  %link.words = insertelement <2 x i32> %half, i32 %page, i32 1
  %link.address = bitcast <2 x i32> %link.words to i64
  %link = inttoptr i64 %link.address to i32 addrspace(4)*
  %next = load i32, i32 addrspace(4)* %link
  %offset = load i32, i32 addrspace(4)* %bias
  %item.words = insertelement <2 x i32> %link.words, i32 %next, i32 0
  %item.address = bitcast <2 x i32> %item.words to i64
  %item = inttoptr i64 %item.address to i32 addrspace(4)*
  %value = load i32, i32 addrspace(4)* %item
  %found = add i32 %value, %offset

  %other = xor i32 %lane, 1
  %a.at = getelementptr i32, i32 addrspace(1)* %a, i32 %other
  %b.at = getelementptr i32, i32 addrspace(1)* %b, i32 %other
  %x = load i32, i32 addrspace(1)* %a.at
  %y = load i32, i32 addrspace(1)* %b.at
  %product = mul i32 %x, %y
  %result = add i32 %product, %found
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %lane
  store i32 %result, i32 addrspace(1)* %out.at
  ret void
}
