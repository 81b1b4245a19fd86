; What leaves LLVM: assembly, library calls and variadic arguments.

define i64 @empty_asm(ptr %p, i64 %x) {
  call void asm sideeffect "", "r,~{memory}"(ptr %p)
  %same = call i64 asm sideeffect "/* $0 */", "=r,0"(i64 %x)
  ret i64 %same
}

define { i32, i32, i32, i32 } @cpuid(i32 %leaf, i32 %subleaf) {
  %r = call { i32, i32, i32, i32 } asm sideeffect inteldialect
    "mov ${0:q}, rbx\0Acpuid\0Axchg ${0:q}, rbx", "=&r,=&{ax},=&{cx},=&{dx},1,2,~{memory}"(i32 %leaf, i32 %subleaf)
  ret { i32, i32, i32, i32 } %r
}

define { i32, i32 } @xgetbv() {
  %r = call { i32, i32 } asm "xgetbv", "={ax},={dx},{cx}"(i32 0)
  ret { i32, i32 } %r
}

define void @asm_with_effects() {
  call void asm sideeffect "mov %rax, %rbx\0Asyscall", ""()
  ret void
}

define i32 @asm_with_an_unset_output() {
  %r = call i32 asm "", "=r"()
  ret i32 %r
}

define float @libm(float %x, i32 %n) {
  %a = call float @llvm.sin.f32(float %x)
  %b = call float @llvm.pow.f32(float %a, float %x)
  %c = call float @llvm.powi.f32.i32(float %b, i32 %n)
  ret float %c
}

define void @variadic(ptr %list, ptr %copy, ...) {
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define i64 @unknown_intrinsic() {
  %r = call i64 @llvm.readcyclecounter()
  ret i64 %r
}

define <2 x i32> @masked(ptr %p, <2 x i1> %mask) {
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 8 %p, <2 x i1> %mask, <2 x i32> zeroinitializer)
  ret <2 x i32> %v
}
