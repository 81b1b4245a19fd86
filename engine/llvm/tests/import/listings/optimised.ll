; origin: std
; Optimised code speculates: flags, and promises without `noundef`, only make poison.

@first = private constant i8 1
@second = private constant i8 2
@table = private constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @table to i64)) to i32)]

declare void @use(ptr)

define void @speculation(i8 %x, ptr nonnull %p) {
  %a = add nuw i8 %x, 1
  %q = load ptr, ptr %p, !nonnull !{}
  call void @use(ptr nonnull %q)
  call void @use(ptr noundef nonnull %q)
  ret void
}

define void @slots_keep_their_identity() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define i64 @difference(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %bytes = sub i64 %a, %b
  %count = ashr exact i64 %bytes, 2
  ret i64 %count
}

define ptr @relative_table(i64 %offset) {
  %p = call ptr @llvm.load.relative.i64(ptr @table, i64 %offset)
  ret ptr %p
}
