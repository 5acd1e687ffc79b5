; Each work-item reads a word of another wave between two barriers, and overwrites its own only after the second.
@words = internal addrspace(3) global [128 x i32] undef

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <2 x i32> addrspace(1)* %marks,
                             <2 x i32> addrspace(1)* %more, i16 %a, i32 %wide.b) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %partner = xor i32 %id, 64
  %own = getelementptr [128 x i32], [128 x i32] addrspace(3)* @words, i32 0, i32 %id
  %other = getelementptr [128 x i32], [128 x i32] addrspace(3)* @words, i32 0, i32 %partner
  store i32 7, i32 addrspace(3)* %own
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %seen = load i32, i32 addrspace(3)* %other
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %b = trunc i32 %wide.b to i16
  %lacks.b = icmp eq i16 %b, 0
  br i1 %lacks.b, label %no.b, label %middle
no.b:
  br label %middle
middle:
  %first = phi <2 x i32> [ zeroinitializer, %entry ], [ <i32 1, i32 1>, %no.b ]
  %first.place = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %marks, i32 %id
  store <2 x i32> %first, <2 x i32> addrspace(1)* %first.place, align 4
  %has.a = icmp sgt i16 %a, 0
  br i1 %has.a, label %some.a, label %end
some.a:
  br label %end
end:
  %second = phi <2 x i32> [ <i32 1, i32 1>, %middle ], [ zeroinitializer, %some.a ]
  %second.place = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %more, i32 %id
  store <2 x i32> %second, <2 x i32> addrspace(1)* %second.place, align 4
  store i32 1, i32 addrspace(3)* %own
  %place = getelementptr i32, i32 addrspace(1)* %out, i32 %id
  store i32 %seen, i32 addrspace(1)* %place
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-hostcall-ptr" }
