; The lane's number replaces the third of four constant bytes.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(<4 x i8> addrspace(1)* %out) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr <4 x i8>, <4 x i8> addrspace(1)* %out, i32 %lane
  %byte = trunc i32 %lane to i8
  %bytes = insertelement <4 x i8> <i8 0, i8 114, i8 -1, i8 16>, i8 %byte, i32 2
  %word = bitcast <4 x i8> %bytes to i32
  %is.small = icmp ult i32 %word, 2067174512
  br i1 %is.small, label %store, label %exit
store:
  store volatile <4 x i8> %bytes, <4 x i8> addrspace(1)* %place, align 4
  br label %exit
exit:
  ret void
}
