; A pair of uniform words reaches two PHIs in VGPRs. On the path taken the whole pair is read, and on the other
; path its high word alone.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @pairs(<2 x i32> addrspace(1)* %cells, <2 x i32> addrspace(1)* %notes, i32 %a, i32 %b, i32 %c) "amdgpu-no-hostcall-ptr" {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %cells, i32 %lane
  %old = load <2 x i32>, <2 x i32> addrspace(1)* %cell
  %sum = add i32 %b, %c
  %sum.only = insertelement <2 x i32> undef, i32 %sum, i32 0
  %pair = insertelement <2 x i32> %sum.only, i32 %a, i32 1
  %is.small = icmp ult i32 %b, 8
  br i1 %is.small, label %small, label %end
small:
  %old.low = extractelement <2 x i32> %old, i32 0
  %a.only = insertelement <2 x i32> undef, i32 %a, i32 0
  %mixed = insertelement <2 x i32> %a.only, i32 %old.low, i32 1
  %twice = insertelement <2 x i32> %sum.only, i32 %sum, i32 1
  %is.tiny = icmp ult i32 %sum, 4
  br i1 %is.tiny, label %tiny, label %end
tiny:
  br label %end
end:
  %new = phi <2 x i32> [ %pair, %entry ], [ %mixed, %small ], [ %twice, %tiny ]
  %other = phi <2 x i32> [ %old, %entry ], [ %pair, %small ], [ %twice, %tiny ]
  %note = insertelement <2 x i32> %other, i32 %sum, i32 1
  %note.at = getelementptr <2 x i32>, <2 x i32> addrspace(1)* %notes, i32 %lane
  store <2 x i32> %note, <2 x i32> addrspace(1)* %note.at
  store <2 x i32> %new, <2 x i32> addrspace(1)* %cell
  ret void
}
