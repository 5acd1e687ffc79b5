; out[lane] = a * x + 26 * x * x, in bytes
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(i8 addrspace(1)* %out, i8 addrspace(1)* %as, i8 addrspace(1)* %xs) "amdgpu-no-hostcall-ptr" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %a.place = getelementptr i8, i8 addrspace(1)* %as, i32 %lane
  %x.place = getelementptr i8, i8 addrspace(1)* %xs, i32 %lane
  %a = load i8, i8 addrspace(1)* %a.place
  %x = load i8, i8 addrspace(1)* %x.place
  %scaled = mul i8 %x, 26
  %linear = mul i8 %a, %x
  %square = mul i8 %scaled, %x
  %sum = add i8 %linear, %square
  %place = getelementptr i8, i8 addrspace(1)* %out, i32 %lane
  store i8 %sum, i8 addrspace(1)* %place
  ret void
}
