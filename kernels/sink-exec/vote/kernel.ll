; Every lane votes, and only some store. The xor's high half may sink to the store; the vote's compare may not.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.amdgcn.icmp.i64.i32(i32, i32, i32)

define amdgpu_kernel void @vote(i64 addrspace(1)* %out, i32 addrspace(1)* %any, i64 addrspace(1)* %in, i64 %key) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %in.at = getelementptr i64, i64 addrspace(1)* %in, i32 %lane
  %value = load i64, i64 addrspace(1)* %in.at
  %mixed = xor i64 %value, %key
  %low = trunc i64 %mixed to i32
  ; 34 is "unsigned greater than".
  %votes = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %low, i32 5000, i32 34)
  %is.small = icmp ult i32 %low, 1000
  br i1 %is.small, label %small, label %end
small:
  %out.at = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %mixed, i64 addrspace(1)* %out.at
  %has.large = icmp ne i64 %votes, 0
  %answer = select i1 %has.large, i32 2, i32 1
  %any.at = getelementptr i32, i32 addrspace(1)* %any, i32 %lane
  store i32 %answer, i32 addrspace(1)* %any.at
  br label %end
end:
  ret void
}
