; Address computations, pointer differences and atomics.

@array = global [4 x i32] zeroinitializer

define ptr @steps(ptr %p, i32 %i) {
  %q = getelementptr inbounds { i8, [4 x { i16, i16 }] }, ptr %p, i64 1, i32 1, i32 %i, i32 1
  %there_and_back = getelementptr inbounds [8 x i8], ptr %q, i64 1, i64 -8
  %overflowing = getelementptr inbounds i64, ptr %there_and_back, i64 2305843009213693952
  ret ptr %overflowing
}

define { ptr, ptr, ptr } @constants() {
  ret { ptr, ptr, ptr } {
    ptr getelementptr inbounds (i32, ptr @array, i64 4),
    ptr getelementptr inbounds (i32, ptr @array, i64 5),
    ptr inttoptr (i64 8 to ptr) }
}

define ptr @through_integers(ptr %p) {
  %masked = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)
  %address = ptrtoint ptr %masked to i64
  %q = inttoptr i64 %address to ptr
  ret ptr %q
}

define i64 @offset_from(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %bytes = sub i64 %a, %b
  %count = sdiv exact i64 %bytes, 1
  ret i64 %count
}

define i64 @char_pointer_difference(ptr %p, ptr %q) !dbg !3 {
  %a = ptrtoint ptr %p to i64, !dbg !DILocation(line: 1, column: 9, scope: !3)
  %b = ptrtoint ptr %q to i64, !dbg !DILocation(line: 1, column: 9, scope: !3)
  %sub.ptr.sub = sub i64 %a, %b, !dbg !DILocation(line: 1, column: 9, scope: !3)
  ret i64 %sub.ptr.sub
}

define i64 @address_difference(ptr %p, ptr %q) !dbg !4 {
  %a = ptrtoint ptr %p to i64, !dbg !DILocation(line: 2, column: 13, scope: !4)
  %b = ptrtoint ptr %q to i64, !dbg !DILocation(line: 2, column: 13, scope: !4)
  %bytes = sub i64 %a, %b, !dbg !DILocation(line: 2, column: 13, scope: !4)
  ret i64 %bytes
}

define { i32, i1 } @atomics(ptr %p) {
  %count = atomicrmw add ptr %p, i32 1 seq_cst
  %tagged = atomicrmw or ptr %p, i64 1 seq_cst
  fence seq_cst
  %r = cmpxchg weak ptr %p, i32 %count, i32 0 seq_cst seq_cst
  ret { i32, i1 } %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pointers.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "char_pointer_difference", file: !1, type: !5, unit: !0)
!4 = distinct !DISubprogram(name: "address_difference", file: !1, type: !5, unit: !0)
!5 = !DISubroutineType(types: !{})
