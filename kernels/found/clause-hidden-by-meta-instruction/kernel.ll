; Three scalar loads form a hard clause, and the last overwrites the offset of the second.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in, i32 addrspace(4)* %table, i64 %unused, i32 %a, i32 %b, i64 %d) "amdgpu-num-vgpr"="32" "amdgpu-num-sgpr"="48" "amdgpu-no-hostcall-ptr" {
entry:
  %v3 = load i32, i32 addrspace(4)* %table, align 4
  %v18 = bitcast i32 addrspace(1)* %in to <4 x i32> addrspace(1)*
  %v19 = load <4 x i32>, <4 x i32> addrspace(1)* %v18, align 4
  %v24 = and i32 %b, 31
  %v25 = getelementptr i32, i32 addrspace(4)* %table, i32 %v24
  %v26 = load i32, i32 addrspace(4)* %v25, align 4
  %v27 = and i32 %a, 31
  %v28 = getelementptr i32, i32 addrspace(4)* %table, i32 %v27
  %v29 = bitcast i32 addrspace(4)* %v28 to <4 x i32> addrspace(4)*
  %v30 = load <4 x i32>, <4 x i32> addrspace(4)* %v29, align 4
  %v69 = bitcast i32 addrspace(1)* %out to <4 x i32> addrspace(1)*
  store volatile <4 x i32> zeroinitializer, <4 x i32> addrspace(1)* %v69, align 4
  %v105 = bitcast i32 addrspace(1)* %in to <2 x i32> addrspace(1)*
  %v106 = load <2 x i32>, <2 x i32> addrspace(1)* %v105, align 4
  %v119 = trunc i64 %d to i32
  %v121 = icmp eq i32 %v119, 3
  br i1 %v121, label %test118, label %end107
test118:
  br label %end107
end107:
  %v126 = phi <2 x i32> [ zeroinitializer, %entry ], [ %v106, %test118 ]
  %v130 = insertelement <2 x i32> %v126, i32 %a, i32 1
  %v132 = bitcast i32 addrspace(1)* %out to <2 x i32> addrspace(1)*
  store <2 x i32> %v130, <2 x i32> addrspace(1)* %v132, align 4
  %v140 = and i32 %v26, 7
  br label %loop141
loop141:
  %i142 = phi i32 [ 0, %end107 ], [ %v163, %loop141 ]
  %v163 = add i32 %i142, 1
  %v164 = icmp uge i32 %i142, %v140
  br i1 %v164, label %exit157, label %loop141
exit157:
  store i32 %v3, i32 addrspace(1)* %out, align 4
  %v218 = bitcast i32 addrspace(1)* %out to <4 x i32> addrspace(1)*
  store volatile <4 x i32> %v19, <4 x i32> addrspace(1)* %v218, align 4
  %v223 = bitcast i32 addrspace(1)* %out to <4 x i32> addrspace(1)*
  store <4 x i32> %v30, <4 x i32> addrspace(1)* %v223, align 4
  ret void
}
