; Calls, loops and recursion, with states that part and meet again.

define i8 @one() {
  ret i8 1
}

define i8 @zero() {
  ret i8 0
}

; expect: proved
define void @each_target_returns_to_its_own_runs() {
  %any = call i8 @membound_nondet_u8(i32 0)
  %is_zero = icmp eq i8 %any, 0
  %target = select i1 %is_zero, ptr @one, ptr @zero
  %result = call i8 %target()
  %either = or i8 %result, %any
  %quotient = udiv i8 1, %either
  ret void
}

; expect: failed arithmetic
define void @the_second_target_is_called_too() {
  %any = call i8 @membound_nondet_u8(i32 0)
  %is_rare = icmp ne i8 %any, 200
  %target = select i1 %is_rare, ptr @one, ptr @zero
  %result = call i8 %target()
  %quotient = udiv i8 1, %result ; fails here
  ret void
}

define void @fill(i64 %count) {
entry:
  %slot = alloca [8 x i8]
  br label %head
head:
  %index = phi i64 [ 0, %entry ], [ %next, %body ]
  %goes_on = icmp ult i64 %index, %count
  br i1 %goes_on, label %body, label %end
body:
  %at = getelementptr i8, ptr %slot, i64 %index
  store i8 0, ptr %at ; fails here
  %next = add i64 %index, 1
  br label %head
end:
  ret void
}

; expect: proved
define void @a_loop_that_fits() {
  %any = call i64 @membound_nondet_u64(i32 0)
  %count = urem i64 %any, 9
  call void @fill(i64 %count)
  ret void
}

; expect: failed out-of-bounds
define void @a_loop_that_overruns_in_its_last_iteration() {
  %any = call i64 @membound_nondet_u64(i32 0)
  %count = urem i64 %any, 10
  call void @fill(i64 %count)
  ret void
}

define i8 @depth(i8 %n) {
  %is_last = icmp eq i8 %n, 0
  br i1 %is_last, label %last, label %deeper
last:
  ret i8 0
deeper:
  %less = sub i8 %n, 1
  %below = call i8 @depth(i8 %less)
  %sum = add i8 %below, 1
  ret i8 %sum
}

; expect: proved
define void @recursion_to_any_of_several_depths() {
  %any = call i8 @membound_nondet_u8(i32 0)
  %n = and i8 %any, 7
  %depth = call i8 @depth(i8 %n)
  %left = sub i8 8, %depth
  %quotient = udiv i8 1, %left
  ret void
}

; expect: failed arithmetic
define void @recursion_that_fails_at_its_deepest() {
  %any = call i8 @membound_nondet_u8(i32 0)
  %n = and i8 %any, 7
  %depth = call i8 @depth(i8 %n)
  %left = sub i8 7, %depth
  %quotient = udiv i8 1, %left ; fails here
  ret void
}

; expect: inconclusive Vacuous
define void @no_run_is_left() {
  call void @membound_assume(i1 false)
  ret void
}

declare void @unknown()

; expect: inconclusive Unsupported
define void @a_function_without_a_body() {
  call void @unknown()
  ret void
}
