; A function makes a flat pointer of a private one. Before Vega, that takes the aperture from an implicit argument.
target triple = "amdgcn-amd-amdhsa"

define internal void @put(ptr addrspace(5) %slot, i32 %value) noinline "amdgpu-no-hostcall-ptr" {
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  store volatile i32 %value, ptr %flat
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %value) "amdgpu-no-hostcall-ptr" {
  %slot = alloca i32, addrspace(5)
  call void @put(ptr addrspace(5) %slot, i32 %value)
  %back = load volatile i32, ptr addrspace(5) %slot
  store i32 %back, ptr addrspace(1) %out
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
