define i4 @fcmp_false(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp false <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 0

define i4 @fcmp_oeq(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp oeq <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 1

define i4 @fcmp_ogt(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ogt <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 2

define i4 @fcmp_oge(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp oge <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 3

define i4 @fcmp_olt(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp olt <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 4

define i4 @fcmp_ole(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ole <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 5

define i4 @fcmp_one(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp one <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 6

define i4 @fcmp_ord(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ord <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 7

define i4 @fcmp_uno(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp uno <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 8

define i4 @fcmp_ueq(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ueq <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = 9

define i4 @fcmp_ugt(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ugt <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = a

define i4 @fcmp_uge(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp uge <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = b

define i4 @fcmp_ult(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ult <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = c

define i4 @fcmp_ule(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp ule <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = d

define i4 @fcmp_une(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp une <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = e

define i4 @fcmp_true(<4 x float> %a, <4 x float> %b) {
  %lanes = fcmp true <4 x float> %a, %b
  %r = bitcast <4 x i1> %lanes to i4
  ret i4 %r
}
; run: 7fc000003f8000004000000000000000 3f800000400000003f80000080000000 = f

define <4 x float> @minnum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.minnum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 3f8000003f8000003f8000003f800000

define <4 x float> @maxnum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.maxnum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 3f8000003f8000004000000040000000

define <4 x float> @minimum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.minimum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 7fc000007fc000003f8000003f800000
; run: 40400000ff8000008000000000000000 404000003f8000000000000080000000 = 40400000ff8000008000000080000000

define <4 x float> @maximum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.maximum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 7fc000007fc000004000000040000000
; run: 40400000ff8000008000000000000000 404000003f8000000000000080000000 = 404000003f8000000000000000000000

define <4 x float> @minimumnum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.minimumnum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 3f8000003f8000003f8000003f800000
; run: 40400000ff8000008000000000000000 404000003f8000000000000080000000 = 40400000ff8000008000000080000000

define <4 x float> @maximumnum(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.maximumnum.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 3f8000007fc00000400000003f800000 7fc000003f8000003f80000040000000 = 3f8000003f8000004000000040000000
; run: 40400000ff8000008000000000000000 404000003f8000000000000080000000 = 404000003f8000000000000000000000

define <4 x float> @fabs(<4 x float> %a) {
  %r = call <4 x float> @llvm.fabs.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = 40f800003fc00000402000003f000000

define <4 x float> @floor(<4 x float> %a) {
  %r = call <4 x float> @llvm.floor.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c10000003f80000040000000bf800000

define <4 x float> @ceil(<4 x float> %a) {
  %r = call <4 x float> @llvm.ceil.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c0e00000400000004040000080000000

define <4 x float> @trunc(<4 x float> %a) {
  %r = call <4 x float> @llvm.trunc.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c0e000003f8000004000000080000000

define <4 x float> @round(<4 x float> %a) {
  %r = call <4 x float> @llvm.round.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c10000004000000040400000bf800000

define <4 x float> @roundeven(<4 x float> %a) {
  %r = call <4 x float> @llvm.roundeven.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c1000000400000004000000080000000

define <4 x float> @rint(<4 x float> %a) {
  %r = call <4 x float> @llvm.rint.v4f32(<4 x float> %a)
  ret <4 x float> %r
}
; run: c0f800003fc0000040200000bf000000 = c1000000400000004000000080000000

define float @sqrt(float %a) {
  %r = call float @llvm.sqrt.f32(float %a)
  ret float %r
}
; run: 40000000 = 3fb504f3

define <4 x float> @copysign(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.copysign.v4f32(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: c000000040000000bf8000003f800000 bf8000003f8000004040000080000000 = c0000000400000003f800000bf800000

define float @fma(float %a, float %b, float %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}
; run: 3dcccccd 41200000 bf800000 = 32800000

define float @fneg(float %a) {
  %r = fneg float %a
  ret float %r
}
; run: 00000000 = 80000000
; run: c0000000 = 40000000

define <4 x i8> @fptosi_sat(<4 x float> %a) {
  %r = call <4 x i8> @llvm.fptosi.sat.v4i8.v4f32(<4 x float> %a)
  ret <4 x i8> %r
}
; run: 40bccccdc3960000439600007fc00000 = 05807f00

define <4 x i8> @fptoui_sat(<4 x float> %a) {
  %r = call <4 x i8> @llvm.fptoui.sat.v4i8.v4f32(<4 x float> %a)
  ret <4 x i8> %r
}
; run: 40bccccdc3960000439600007fc00000 = 0500ff00

define i32 @fptosi(float %a) {
  %r = fptosi float %a to i32
  ret i32 %r
}
; run: cf000000 = 80000000
; run: 4effffff = 7fffff80
; run: 4f000000 = poison
; run: cf000001 = poison
; run: 7fc00000 = poison

define i8 @fptoui(float %a) {
  %r = fptoui float %a to i8
  ret i8 %r
}
; run: bf666666 = 00
; run: 437fe666 = ff
; run: 43800000 = poison
; run: bf800000 = poison

define i32 @fptosi_from_half(half %a) {
  %r = fptosi half %a to i32
  ret i32 %r
}
; run: fbff = ffff0020
; run: fc00 = poison
; run: 7c00 = poison

define i10 @is_class_155(<10 x float> %a) {
  %lanes = call <10 x i1> @llvm.is.fpclass.v10f32(<10 x float> %a, i32 341)
  %r = bitcast <10 x i1> %lanes to i10
  ret i10 %r
}
; run: 7f80000000800000007fffff000000008000000080000001bf800000ff8000007fc000007f800001 = 155

define i10 @is_class_2aa(<10 x float> %a) {
  %lanes = call <10 x i1> @llvm.is.fpclass.v10f32(<10 x float> %a, i32 682)
  %r = bitcast <10 x i1> %lanes to i10
  ret i10 %r
}
; run: 7f80000000800000007fffff000000008000000080000001bf800000ff8000007fc000007f800001 = 2aa

define i10 @is_class_333(<10 x float> %a) {
  %lanes = call <10 x i1> @llvm.is.fpclass.v10f32(<10 x float> %a, i32 819)
  %r = bitcast <10 x i1> %lanes to i10
  ret i10 %r
}
; run: 7f80000000800000007fffff000000008000000080000001bf800000ff8000007fc000007f800001 = 333

define i10 @is_class_0f0(<10 x float> %a) {
  %lanes = call <10 x i1> @llvm.is.fpclass.v10f32(<10 x float> %a, i32 240)
  %r = bitcast <10 x i1> %lanes to i10
  ret i10 %r
}
; run: 7f80000000800000007fffff000000008000000080000001bf800000ff8000007fc000007f800001 = 0f0
