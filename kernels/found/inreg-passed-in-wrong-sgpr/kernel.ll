; A kernel calls a function with an argument in an SGPR.
define hidden i32 @f(i32 inreg %a, i32 %b) noinline {
  %r = sub i32 %a, %b
  ret i32 %r
}

define amdgpu_kernel void @k(i32 addrspace(1)* %out, i32 %n) "amdgpu-no-hostcall-ptr" {
  %r = call i32 @f(i32 inreg %n, i32 2)
  store i32 %r, i32 addrspace(1)* %out
  ret void
}
