define i8 @vector_reduce_add(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 38

define i8 @vector_reduce_mul(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.mul.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = d5

define i8 @vector_reduce_and(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.and.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 13

define i8 @vector_reduce_or(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.or.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = ff

define i8 @vector_reduce_xor(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.xor.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = ec

define i8 @vector_reduce_umin(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.umin.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 13

define i8 @vector_reduce_umax(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.umax.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 93

define i8 @vector_reduce_smin(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.smin.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 93

define i8 @vector_reduce_smax(<4 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.smax.v4i8(<4 x i8> %a)
  ret i8 %r
}
; run: 937b1317 = 7b

define <2 x i24> @regroup(<3 x i16> %a) {
  %r = bitcast <3 x i16> %a to <2 x i24>
  ret <2 x i24> %r
}
; run: 010203040506 = 010203040506

define <3 x i8> @shuffle(<2 x i8> %a, <2 x i8> %b) {
  %r = shufflevector <2 x i8> %a, <2 x i8> %b, <3 x i32> <i32 3, i32 0, i32 2>
  ret <3 x i8> %r
}
; run: 0102 0304 = 040203

define i8 @extract(<4 x i8> %a, i8 %b) {
  %r = extractelement <4 x i8> %a, i8 %b
  ret i8 %r
}
; run: 0a0b0c0d 00 = 0d
; run: 0a0b0c0d 03 = 0a
; run: 00000000 04 = poison

define <4 x i8> @insert(<4 x i8> %a, i8 %b) {
  %r = insertelement <4 x i8> %a, i8 -1, i8 %b
  ret <4 x i8> %r
}
; run: 0a0b0c0d 00 = 0a0b0cff
; run: 0a0b0c0d 02 = 0aff0c0d
; run: 00000000 04 = poison
