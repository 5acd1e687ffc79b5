; Workgroup 0 leaves a word and raises a flag. In workgroup 1, the second wave waits for it and reads the word, while the
; first reads a neighbour that nobody writes. That load may refill L0 from a stale line of L1.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %box, ptr addrspace(1) %flag) "amdgpu-no-hostcall-ptr" {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %half = lshr i32 %tid, 5
  %word = xor i32 %half, 1
  %slot = getelementptr i32, ptr addrspace(1) %box, i32 %word
  %pout = getelementptr i32, ptr addrspace(1) %out, i32 %half
  %lane = and i32 %tid, 31
  %leads = icmp eq i32 %lane, 0
  %role = select i1 %leads, i32 %half, i32 2
  %sends = icmp eq i32 %group, 0
  %task = select i1 %sends, i32 %tid, i32 -1
  %is.sender = icmp eq i32 %task, 32
  br i1 %is.sender, label %send, label %choose

send:
  store i32 7, ptr addrspace(1) %slot
  store atomic i32 1, ptr addrspace(1) %flag syncscope("agent") release, align 4
  ret void

choose:
  %job = select i1 %sends, i32 2, i32 %role
  switch i32 %job, label %done [ i32 0, label %take
                                 i32 1, label %poll ]

poll:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %down = icmp eq i32 %seen, 0
  br i1 %down, label %poll, label %take

take:
  %v = load i32, ptr addrspace(1) %slot
  store i32 %v, ptr addrspace(1) %pout
  br label %done

done:
  ret void
}
