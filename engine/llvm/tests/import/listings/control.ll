; Loops, unwinding and fates.

declare i1 @flag()
declare void @panic() noreturn
declare void @terminate() noreturn nounwind
declare i32 @personality(...)

define i8 @nested_loops_and_a_swap() {
entry:
  br label %outer
exit:
  ret i8 %a
outer:
  %a = phi i8 [ 1, %entry ], [ %b, %inner ]
  %b = phi i8 [ 2, %entry ], [ %a, %inner ]
  %leave = call i1 @flag()
  br i1 %leave, label %exit, label %inner
inner:
  %again = call i1 @flag()
  br i1 %again, label %inner, label %outer
}

define void @irreducible(i1 %c) {
  br i1 %c, label %left, label %right
left:
  %l = call i1 @flag()
  br label %right
right:
  %r = call i1 @flag()
  br i1 %r, label %left, label %done
done:
  ret void
}

define i8 @unwinding(i8 %x) personality ptr @personality {
  %c = invoke i1 @flag() to label %next unwind label %catch
next:
  br i1 %c, label %fail, label %done
fail:
  invoke void @panic() to label %never unwind label %cleanup
never:
  unreachable
cleanup:
  %e = landingpad { ptr, i32 } cleanup
  %ignored = invoke i1 @flag() to label %rethrow unwind label %filter
rethrow:
  resume { ptr, i32 } %e
filter:
  %f = landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer
  call void @terminate()
  unreachable
catch:
  %g = landingpad { ptr, i32 } catch ptr null
  ret i8 %x
done:
  ret i8 0
}

define i8 @switches(i128 %x) {
entry:
  switch i8 3, label %dead [ i8 3, label %real ]
dead:
  ret i8 9
real:
  switch i128 %x, label %done [ i128 -1, label %one  i128 5, label %one ]
one:
  br label %done
done:
  %r = phi i8 [ 0, %real ], [ 1, %one ]
  ret i8 %r
}

define void @undefined_condition() {
  br i1 undef, label %done, label %done
done:
  ret void
}

define i8 @unsupported_in_place(i1 %c, ptr %list, x86_fp80 %x) {
  br i1 %c, label %odd, label %other
odd:
  %v = va_arg ptr %list, i8
  ret i8 %v
other:
  %flag = call i1 @flag()
  br i1 %flag, label %float, label %fine
float:
  %sum = fadd x86_fp80 %x, %x
  ret i8 1
fine:
  ret i8 0
}

declare void @reach_error()

define void @an_error_that_is_declared_to_return() {
  %wrong = call i1 @flag()
  br i1 %wrong, label %error, label %exit
error:
  call void @reach_error()
  br label %exit
exit:
  ret void
}
