; An f64 matrix result is read where a long and a short path join.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %trips) "amdgpu-no-hostcall-ptr" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %f = uitofp i32 %id to float
  %p = getelementptr <32 x float>, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%n, %join]
  %a0 = phi <4 x double> [zeroinitializer, %entry], [%t12, %join]
  %a1 = phi <4 x float> [zeroinitializer, %entry], [%t13, %join]
  %a2 = phi <16 x float> [zeroinitializer, %entry], [%t14, %join]
  %x = phi float [%f, %entry], [%t22, %join]
  %t1 = fpext float %x to double
  %t2 = call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %t1, double %t1, <4 x double> %a0, i32 0, i32 0, i32 0)
  %t3 = and i32 %i, 1
  %t4 = icmp eq i32 %t3, 0
  br i1 %t4, label %then, label %join
then:
  %t5 = extractelement <16 x float> %a2, i32 8
  %t6 = fadd float %x, %t5
  store volatile <4 x float> %a1, ptr addrspace(1) %p
  %t7 = insertelement <2 x float> <float 1.0, float 1.0>, float %t6, i32 0
  %t8 = bitcast <2 x float> %t7 to <4 x half>
  %t9 = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %t8, <4 x half> %t8, <4 x float> %a1, i32 0, i32 0, i32 0)
  %t10 = extractelement <16 x float> %a2, i32 2
  %t11 = fadd float %t6, %t10
  br label %join
join:
  %t12 = phi <4 x double> [%t2, %loop], [%t2, %then]
  %t13 = phi <4 x float> [%a1, %loop], [%t9, %then]
  %t14 = phi <16 x float> [%a2, %loop], [%a2, %then]
  %t15 = phi float [%x, %loop], [%t11, %then]
  %t16 = extractelement <4 x double> %t12, i32 1
  %t17 = fptrunc double %t16 to float
  %t18 = fadd float %t15, %t17
  store volatile <4 x float> %t13, ptr addrspace(1) %p
  store volatile <16 x float> %t14, ptr addrspace(1) %p
  %t19 = extractelement <16 x float> %t14, i32 4
  %t20 = fadd float %t18, %t19
  %t21 = extractelement <16 x float> %t14, i32 4
  %t22 = fadd float %t20, %t21
  %n = add i32 %i, 1
  %d = icmp eq i32 %n, %trips
  br i1 %d, label %exit, label %loop
exit:
  store volatile <4 x double> %t12, ptr addrspace(1) %p
  store volatile <4 x float> %t13, ptr addrspace(1) %p
  store volatile <16 x float> %t14, ptr addrspace(1) %p
  store volatile float %t22, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double, double, <4 x double>, i32, i32, i32)
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half>, <4 x half>, <4 x float>, i32, i32, i32)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float, float, <16 x float>, i32, i32, i32)
