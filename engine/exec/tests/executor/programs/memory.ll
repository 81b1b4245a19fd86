; Bounds, lifetimes and contents of objects.

@table = constant [4 x i8] c"\01\02\04\08"

; expect: proved
define void @index_within_a_table() {
  %any = call i64 @membound_nondet_u64(i32 0)
  %index = and i64 %any, 3
  %at = getelementptr i8, ptr @table, i64 %index
  %entry = load i8, ptr %at
  %quotient = udiv i8 1, %entry
  ret void
}

; expect: failed out-of-bounds
define void @index_past_a_table() {
  %any = call i64 @membound_nondet_u64(i32 0)
  %index = urem i64 %any, 5
  %at = getelementptr i8, ptr @table, i64 %index
  %entry = load i8, ptr %at ; fails here
  ret void
}

; expect: failed read-only-write
define void @write_to_a_constant() {
  store i8 0, ptr @table ; fails here
  ret void
}

; expect: proved
define void @freed_on_one_of_two_paths() {
  %block = call ptr @membound_allocate(i64 8, i64 8, i32 0)
  %any = call i8 @membound_nondet_u8(i32 0)
  %early = icmp eq i8 %any, 7
  br i1 %early, label %free, label %join
free:
  call void @membound_free(ptr %block, i64 8, i64 8, i32 0)
  br label %join
join:
  br i1 %early, label %end, label %use
use:
  store i64 1, ptr %block
  call void @membound_free(ptr %block, i64 8, i64 8, i32 0)
  br label %end
end:
  ret void
}

; expect: failed use-after-free
define void @used_after_one_path_freed_it() {
  %block = call ptr @membound_allocate(i64 8, i64 8, i32 0)
  %any = call i8 @membound_nondet_u8(i32 0)
  %early = icmp eq i8 %any, 7
  br i1 %early, label %free, label %use
free:
  call void @membound_free(ptr %block, i64 8, i64 8, i32 0)
  br label %use
use:
  store i64 1, ptr %block ; fails here
  call void @membound_free(ptr %block, i64 8, i64 8, i32 0)
  ret void
}

; expect: failed leak
define void @never_freed() {
  %block = call ptr @membound_allocate(i64 8, i64 8, i32 0) ; fails here
  ret void
}

; expect: proved
define void @read_where_it_was_written() {
  %slot = alloca [4 x i8]
  %any = call i64 @membound_nondet_u64(i32 0)
  %index = and i64 %any, 3
  %at = getelementptr i8, ptr %slot, i64 %index
  store i8 1, ptr %at
  %byte = load i8, ptr %at
  %quotient = udiv i8 1, %byte
  ret void
}

; expect: failed uninitialized
define void @read_beside_where_it_was_written() {
  %slot = alloca [4 x i8]
  %any = call i64 @membound_nondet_u64(i32 0)
  %index = and i64 %any, 3
  %at = getelementptr i8, ptr %slot, i64 %index
  store i8 1, ptr %at
  %byte = load i8, ptr %slot, !noundef !{} ; fails here
  ret void
}

; expect: proved
define void @an_exchange_that_fails_writes_nothing() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %pair = cmpxchg ptr %slot, i8 2, i8 0 seq_cst seq_cst
  %byte = load i8, ptr %slot
  %quotient = udiv i8 1, %byte
  ret void
}

; expect: failed arithmetic
define void @an_exchange_that_succeeds_writes() {
  %slot = alloca i8
  store i8 1, ptr %slot
  %expected = call i8 @membound_nondet_u8(i32 0)
  %pair = cmpxchg ptr %slot, i8 %expected, i8 0 seq_cst seq_cst
  %byte = load i8, ptr %slot
  %quotient = udiv i8 1, %byte ; fails here
  ret void
}
