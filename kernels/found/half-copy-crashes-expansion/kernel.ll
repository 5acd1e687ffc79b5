; An argument's high half is put in both halves of a pair, which a branch tests and then widens.
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @k(<2 x i32> addrspace(1)* %out, <2 x i16> addrspace(1)* %in, i32 %halves) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x i16>, <2 x i16> addrspace(1)* %in, i32 %lane
  %unused = load <2 x i16>, <2 x i16> addrspace(1)* %from, align 4
  %pair = bitcast i32 %halves to <2 x i16>
  %highs = shufflevector <2 x i16> %pair, <2 x i16> %unused, <2 x i32> <i32 1, i32 1>
  %wide = zext <2 x i16> %highs to <2 x i32>
  %word = bitcast <2 x i16> %highs to i32
  %long = zext i32 %word to i64
  %is.other = icmp ne i64 %long, 2
  br i1 %is.other, label %store, label %end
store:
  store volatile <2 x i32> %wide, <2 x i32> addrspace(1)* %out, align 4
  br label %end
end:
  ret void
}
