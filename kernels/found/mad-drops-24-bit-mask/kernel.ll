; out[lane] = (the low 24 bits of %scale) * lane + 1
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @scaled(i64 addrspace(1)* %out, i64 %scale) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = sext i32 %lane to i64
  %low = and i64 %scale, 16777215
  %product = mul i64 %low, %wide
  %sum = add i64 %product, 1
  %place = getelementptr i64, i64 addrspace(1)* %out, i32 %lane
  store i64 %sum, i64 addrspace(1)* %place
  ret void
}
