; Attributes, metadata and flags become checks, unless they are sure to hold.

@four = global i32 0, align 4

declare void @takes(ptr noundef nonnull align 4 dereferenceable(4))
declare void @ranged(i8 range(i8 -1, 2))
declare noundef i8 @gives()
declare void @printf(ptr, ...) nounwind

define void @arguments(ptr %p) {
  %a = alloca i32
  call void @takes(ptr %p)
  call void @takes(ptr align 8 %p)
  call void @takes(ptr %a)
  call void @takes(ptr @four)
  call void @takes(ptr dereferenceable(8) @four)
  call void @takes(ptr null)
  call void @ranged(i8 -1)
  call void @ranged(i8 2)
  call void @ranged(i8 range(i8 1, 5) 0)
  call void (ptr, ...) @printf(ptr %p, { i32, double } { i32 1, double 2.0 })
  ret void
}

define noundef range(i8 0, 2) i8 @results(ptr %p) {
  %q = load ptr, ptr %p, !nonnull !{}, !align !{i64 16}, !noundef !{}
  %unused = load i8, ptr %q, !range !{i8 0, i8 2, i8 4, i8 6}
  %r = call i8 @gives()
  ret i8 %r
}

define internal noundef i8 @local_callers_have_checked(i8 noundef %x) {
  %y = add i8 %x, 1
  ret i8 %y
}

define noundef i8 @other_callers_may_not_have(i8 noundef %x) {
  ret i8 %x
}

define void @by_value(ptr byval([24 x i8]) align 8 %p) {
  call void @takes(ptr %p)
  ret void
}

define void @assumptions(ptr %p, i1 %c) {
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p), "align"(ptr %p, i64 8), "cold"() ]
  call void @llvm.assume(i1 false)
  ret void
}

define void @unused_but_checked(i8 %x, ptr %p) {
  %plain = add i8 %x, 1
  %a = add nuw nsw i8 %x, 1
  %b = udiv i8 1, %x
  %c = lshr exact i8 1, %x
  %d = or disjoint i8 %x, 1
  %e = zext nneg i8 %x to i16
  %f = trunc nuw i8 2 to i1
  %g = getelementptr nusw nuw i32, ptr %p, i8 %x
  ret void
}
