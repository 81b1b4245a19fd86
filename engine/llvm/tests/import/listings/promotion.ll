; Slots that become registers, and near misses that must keep their checks.

declare void @use(ptr)

define i64 @fields_and_copies(ptr %in, ptr %out) {
  %a = alloca [16 x i8], align 8
  %b = alloca [16 x i8], align 8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %a, ptr align 8 %in, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %b, ptr align 8 %a, i64 16, i1 false)
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %b, align 8
  %second = getelementptr inbounds i8, ptr %b, i64 8
  %value = load i64, ptr %second, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %out, ptr align 8 %b, i64 16, i1 false)
  ret i64 %value
}

define i32 @address_kept_in_a_slot(i32 %x) {
  %a = alloca i32
  %p = alloca ptr
  store ptr %a, ptr %p
  %q = load ptr, ptr %p
  store i32 %x, ptr %q
  %value = load i32, ptr %a
  ret i32 %value
}

define i32 @uninitialised() {
  %a = alloca i32
  %value = load i32, ptr %a, !noundef !{}
  ret i32 %value
}

define i32 @after_the_end() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %value = load i32, ptr %a
  ret i32 %value
}

define void @out_of_bounds() {
  %a = alloca i32
  store i64 1, ptr %a, align 4
  ret void
}

define void @misaligned() {
  %a = alloca i32, align 1
  store i32 1, ptr %a, align 4
  ret void
}

define void @offset_past_the_end() {
  %a = alloca i32
  %p = getelementptr inbounds i8, ptr %a, i64 5
  ret void
}

define void @offset_taken_before_the_start() {
entry:
  %a = alloca [8 x i8]
  %p = getelementptr inbounds i8, ptr %a, i64 4
  br label %again
again:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %again
}

define void @address_stored_before_the_start(ptr %out) {
  %a = alloca i32
  store ptr %a, ptr %out
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %out)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @under_a_drop_flag(i1 %c) {
entry:
  %a = alloca i32
  br i1 %c, label %make, label %join
make:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %join
join:
  br i1 %c, label %drop, label %done
drop:
  call void @use(ptr dereferenceable(4) %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %done
done:
  ret void
}

define void @variable_length(i32 %n) {
  %saved = call ptr @llvm.stacksave.p0()
  %a = alloca i16, i32 %n
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @use(ptr %a)
  ret void
}
