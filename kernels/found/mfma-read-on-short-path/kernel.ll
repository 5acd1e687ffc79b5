; A matrix result is read where a long and a short path join.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %trips) "amdgpu-no-hostcall-ptr" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ; In this launch all floats are zero, so that no rounding can change a result.
  %wave = lshr i32 %id, 6
  %f = uitofp i32 %wave to float
  %p = getelementptr <32 x float>, ptr addrspace(1) %out, i32 %id
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%n, %join]
  %a0 = phi <4 x float> [zeroinitializer, %entry], [%t17, %join]
  %a1 = phi <16 x float> [zeroinitializer, %entry], [%t18, %join]
  %a2 = phi <4 x float> [zeroinitializer, %entry], [%t19, %join]
  %x = phi float [%f, %entry], [%t20, %join]
  %t1 = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float %x, float %x, <16 x float> %a1, i32 0, i32 0, i32 0)
  %t2 = insertelement <2 x float> <float -0.0, float -0.0>, float %x, i32 0
  %t3 = bitcast <2 x float> %t2 to <4 x half>
  %t4 = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x4f16(<4 x half> %t3, <4 x half> %t3, <4 x float> %a0, i32 0, i32 0, i32 0)
  %t5 = and i32 %i, 1
  %t6 = icmp eq i32 %t5, 0
  br i1 %t6, label %then, label %join
then:
  %t7 = extractelement <4 x float> %t4, i32 1
  %t8 = fadd float %x, %t7
  store volatile <4 x float> %t4, ptr addrspace(1) %p
  %t9 = insertelement <2 x float> <float -0.0, float -0.0>, float %t8, i32 0
  %t10 = bitcast <2 x float> %t9 to <4 x half>
  %t11 = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x4f16(<4 x half> %t10, <4 x half> %t10, <4 x float> %t4, i32 0, i32 0, i32 0)
  %t12 = extractelement <4 x float> %t11, i32 2
  %t13 = fadd float %t8, %t12
  %t14 = insertelement <2 x float> <float -0.0, float -0.0>, float %t13, i32 0
  %t15 = bitcast <2 x float> %t14 to <4 x half>
  %t16 = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x4f16(<4 x half> %t15, <4 x half> %t15, <4 x float> %a2, i32 0, i32 0, i32 0)
  br label %join
join:
  %t17 = phi <4 x float> [%t4, %loop], [%t11, %then]
  %t18 = phi <16 x float> [%t1, %loop], [%t1, %then]
  %t19 = phi <4 x float> [%a2, %loop], [%t16, %then]
  %t20 = phi float [%x, %loop], [%t13, %then]
  %n = add i32 %i, 1
  %d = icmp eq i32 %n, %trips
  br i1 %d, label %exit, label %loop
exit:
  store volatile <4 x float> %t17, ptr addrspace(1) %p
  store volatile <16 x float> %t18, ptr addrspace(1) %p
  store volatile <4 x float> %t19, ptr addrspace(1) %p
  store volatile float %t20, ptr addrspace(1) %p
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float, float, <16 x float>, i32, i32, i32)
declare <4 x float> @llvm.amdgcn.mfma.f32.4x4x4f16(<4 x half>, <4 x half>, <4 x float>, i32, i32, i32)
