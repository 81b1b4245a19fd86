; On a big-endian target, a vector's first lane is its most significant.

target datalayout = "E-p:32:32"

define i16 @join(<2 x i8> %v) {
  %r = bitcast <2 x i8> %v to i16
  ret i16 %r
}

define <2 x i1> @packed_bits(ptr %p) {
  %v = load <2 x i1>, ptr %p, align 1
  ret <2 x i1> %v
}

define void @aggregate(ptr %p, ptr %q) {
  %v = load { i8, ptr, [2 x i16] }, ptr %p, align 8
  %w = insertvalue { i8, ptr, [2 x i16] } %v, i16 7, 2, 1
  store { i8, ptr, [2 x i16] } %w, ptr %q, align 2
  ret void
}
