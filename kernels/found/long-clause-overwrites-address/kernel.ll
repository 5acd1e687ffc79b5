; Two lists are followed side by side, while other words are loaded from a table.
define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 addrspace(1)* %in, i32 addrspace(4)* %table, i32 addrspace(4)* %chain, i32 %a, i32 %b) "amdgpu-no-hostcall-ptr" {
entry:
  %v13 = and i32 %b, 30
  %vv0 = zext i32 %v13 to i64
  %v14 = getelementptr i32, i32 addrspace(4)* %chain, i64 %vv0
  %v16 = bitcast i32 addrspace(4)* %v14 to i64 addrspace(4)*
  %v17 = load i64, i64 addrspace(4)* %v16, align 8
  %v18 = getelementptr i32, i32 addrspace(4)* %table, i64 47
  %v19 = load i32, i32 addrspace(4)* %v18, align 4
  %v21 = inttoptr i64 %v17 to i64 addrspace(4)*
  %v22 = load i64, i64 addrspace(4)* %v21, align 8
  %v23 = getelementptr i32, i32 addrspace(4)* %table, i64 57
  %v24 = load i32, i32 addrspace(4)* %v23, align 4
  %v26 = inttoptr i64 %v22 to i64 addrspace(4)*
  %v27 = load i64, i64 addrspace(4)* %v26, align 8
  %v43 = bitcast i32 addrspace(4)* %chain to i64 addrspace(4)*
  %v44 = load i64, i64 addrspace(4)* %v43, align 8
  %v45 = getelementptr i32, i32 addrspace(4)* %table, i64 62
  %v46 = load i32, i32 addrspace(4)* %v45, align 4
  %v48 = inttoptr i64 %v44 to i64 addrspace(4)*
  %v49 = load i64, i64 addrspace(4)* %v48, align 8
  %v51 = load i32, i32 addrspace(4)* %table, align 4
  %v52 = or i32 %v46, %v51
  %v53 = inttoptr i64 %v49 to i64 addrspace(4)*
  %v54 = load i64, i64 addrspace(4)* %v53, align 8
  %v56 = load i32, i32 addrspace(4)* %chain, align 4
  %v57 = or i32 %v52, %v56
  %v59 = trunc i64 %v54 to i32
  %v60 = xor i32 %v57, %v59
  br label %loop64
loop64:
  %v151 = trunc i32 %v60 to i16
  %v152 = trunc i32 %a to i16
  %v153 = icmp ugt i16 %v151, %v152
  br i1 %v153, label %exit68, label %loop64
exit68:
  %v25 = or i32 %v19, %v24
  %v29 = trunc i64 %v27 to i32
  %v30 = xor i32 %v25, %v29
  %vv1 = bitcast i32 addrspace(1)* %in to i64 addrspace(1)*
  store i64 %v49, i64 addrspace(1)* %vv1, align 4
  store i32 %v30, i32 addrspace(1)* %out, align 4
  ret void
}
