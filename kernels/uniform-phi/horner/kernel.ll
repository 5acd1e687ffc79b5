; Two uniform PHIs take a VGPR on the back edge. For %carry it is the 9 that the loop also stores, which can be
; folded. For %level it is a float product, which cannot.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @horner(i32 addrspace(1)* %out, i32 addrspace(1)* %rows, i32 %n, i32 %seed, float %start) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %row, %loop ]
  %hash = phi i32 [ %n, %entry ], [ %hash.next, %loop ]
  %carry = phi i32 [ %seed, %entry ], [ 9, %loop ]
  %level = phi float [ %start, %entry ], [ %level.next, %loop ]
  %row = sub i32 %left, 1
  %level.next = fmul float %level, 3.0
  %first = shl i32 %row, 6
  %cell = add i32 %first, %lane
  %rows.at = getelementptr i32, i32 addrspace(1)* %rows, i32 %cell
  store i32 9, i32 addrspace(1)* %rows.at
  %scaled = mul i32 %hash, 31
  %mixed = xor i32 %scaled, %carry
  %whole = fptoui float %level.next to i32
  %out.at = getelementptr i32, i32 addrspace(1)* %out, i32 %cell
  %result = add i32 %whole, %lane
  store i32 %result, i32 addrspace(1)* %out.at
  %hash.next = add i32 %mixed, %row
  %goes.on = icmp ne i32 %row, 0
  br i1 %goes.on, label %loop, label %end
end:
  %last.at = getelementptr i32, i32 addrspace(1)* %rows, i32 %lane
  store i32 %hash.next, i32 addrspace(1)* %last.at
  ret void
}
