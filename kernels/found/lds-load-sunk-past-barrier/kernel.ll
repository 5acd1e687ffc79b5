; All waves read a word of LDS between two barriers, and overwrite it only after the second.
@word = internal addrspace(3) global i32 undef

declare void @llvm.amdgcn.s.barrier()

define amdgpu_kernel void @k(i32 addrspace(1)* %out, <2 x i32> addrspace(1)* %marks,
                             <2 x i32> addrspace(1)* %more, i16 %a, i32 %wide.b) #0 {
entry:
  store i32 7, i32 addrspace(3)* @word
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %seen = load i32, i32 addrspace(3)* @word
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
  store <2 x i32> %first, <2 x i32> addrspace(1)* %marks, align 4
  %has.a = icmp sgt i16 %a, 0
  br i1 %has.a, label %some.a, label %end
some.a:
  br label %end
end:
  %second = phi <2 x i32> [ <i32 1, i32 1>, %middle ], [ zeroinitializer, %some.a ]
  store <2 x i32> %second, <2 x i32> addrspace(1)* %more, align 4
  store i32 1, i32 addrspace(3)* @word
  store i32 %seen, i32 addrspace(1)* %out
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-hostcall-ptr" }
