define <4 x float> @sse_cmp_ps_0(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 0)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 0000000000000000ffffffff00000000

define <4 x float> @sse_cmp_ps_1(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 1)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 000000000000000000000000ffffffff

define <4 x float> @sse_cmp_ps_2(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 2)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 0000000000000000ffffffffffffffff

define <4 x float> @sse_cmp_ps_3(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 3)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffff000000000000000000000000

define <4 x float> @sse_cmp_ps_4(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 4)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffffffffffff00000000ffffffff

define <4 x float> @sse_cmp_ps_5(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 5)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffffffffffffffffffff00000000

define <4 x float> @sse_cmp_ps_6(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 6)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffffffffffff0000000000000000

define <4 x float> @sse_cmp_ps_7(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 7)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 00000000ffffffffffffffffffffffff

define <4 x float> @sse_cmp_ps_8(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 8)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffff00000000ffffffff00000000

define <4 x float> @sse_cmp_ps_9(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 9)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffff0000000000000000ffffffff

define <4 x float> @sse_cmp_ps_10(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 10)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffff00000000ffffffffffffffff

define <4 x float> @sse_cmp_ps_11(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 11)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 00000000000000000000000000000000

define <4 x float> @sse_cmp_ps_12(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 12)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 00000000ffffffff00000000ffffffff

define <4 x float> @sse_cmp_ps_13(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 13)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 00000000ffffffffffffffff00000000

define <4 x float> @sse_cmp_ps_14(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 14)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = 00000000ffffffff0000000000000000

define <4 x float> @sse_cmp_ps_15(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 15)
  ret <4 x float> %r
}
; run: 7fc0000040400000000000003f800000 3f800000c04000008000000040000000 = ffffffffffffffffffffffffffffffff

define <4 x double> @avx_cmp_pd_256_29(<4 x double> %a, <4 x double> %b) {
  %r = call <4 x double> @llvm.x86.avx.cmp.pd.256(<4 x double> %a, <4 x double> %b, i8 29)
  ret <4 x double> %r
}
; run: 7ff8000000000000400800000000000000000000000000003ff0000000000000 3ff0000000000000c00800000000000080000000000000004000000000000000 = 0000000000000000ffffffffffffffffffffffffffffffff0000000000000000

define <2 x double> @sse2_cmp_sd_1(<2 x double> %a, <2 x double> %b) {
  %r = call <2 x double> @llvm.x86.sse2.cmp.sd(<2 x double> %a, <2 x double> %b, i8 1)
  ret <2 x double> %r
}
; run: 00000000000000003ff0000000000000 80000000000000004000000000000000 = 0000000000000000ffffffffffffffff

define <4 x float> @sse_min_ps(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.min.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 40a000003f800000000000007fc00000 c0e000007fc000008000000040000000 = c0e000007fc000008000000040000000
; run: 41100000c00000003f80000040800000 41200000bf8000004100000040400000 = 41100000c00000003f80000040400000

define <4 x float> @sse_max_ss(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse.max.ss(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: 40a000003f800000000000007fc00000 c0e000007fc000008000000040000000 = 40a000003f8000000000000040000000
; run: 41100000c00000003f80000040800000 41200000bf8000004100000040400000 = 41100000c00000003f80000040800000

define <4 x double> @avx_max_pd_256(<4 x double> %a, <4 x double> %b) {
  %r = call <4 x double> @llvm.x86.avx.max.pd.256(<4 x double> %a, <4 x double> %b)
  ret <4 x double> %r
}
; run: 40140000000000003ff000000000000000000000000000007ff8000000000000 c01c0000000000007ff800000000000080000000000000004000000000000000 = 40140000000000007ff800000000000080000000000000004000000000000000
; run: 4022000000000000c0000000000000003ff00000000000004010000000000000 4024000000000000bff000000000000040200000000000004008000000000000 = 4024000000000000bff000000000000040200000000000004010000000000000

define <4 x float> @sse41_round_ps_0(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %a, i32 0)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 = bf8000003f800000c080000040000000

define <4 x float> @sse41_round_ps_1(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %a, i32 1)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 = c000000000000000c080000040000000

define <4 x float> @sse41_round_ps_2(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %a, i32 2)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 = bf8000003f800000c040000040400000

define <4 x float> @sse41_round_ps_11(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %a, i32 11)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 = bf80000000000000c040000040000000

define <4 x float> @sse41_round_ps_7(<4 x float> %a) {
  %r = call <4 x float> @llvm.x86.sse41.round.ps(<4 x float> %a, i32 7)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 = bf8000003f800000c080000040000000

define <2 x double> @sse41_round_sd_1(<2 x double> %a, <2 x double> %b) {
  %r = call <2 x double> @llvm.x86.sse41.round.sd(<2 x double> %a, <2 x double> %b, i32 1)
  ret <2 x double> %r
}
; run: c00c0000000000004004000000000000 4030000000000000c021000000000000 = c00c000000000000c022000000000000

define <4 x float> @sse3_hadd_ps(<4 x float> %a, <4 x float> %b) {
  %r = call <4 x float> @llvm.x86.sse3.hadd.ps(<4 x float> %a, <4 x float> %b)
  ret <4 x float> %r
}
; run: bfa000003f400000c060000040200000 3f0000004040000041800000c1080000 = 4060000040f00000bf000000bf800000

define <4 x double> @avx_hsub_pd_256(<4 x double> %a, <4 x double> %b) {
  %r = call <4 x double> @llvm.x86.avx.hsub.pd.256(<4 x double> %a, <4 x double> %b)
  ret <4 x double> %r
}
; run: bff40000000000003fe8000000000000c00c0000000000004004000000000000 3fe000000000000040080000000000004030000000000000c021000000000000 = 40040000000000004000000000000000c0388000000000004018000000000000

define i32 @sse_comieq_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.comieq.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000000
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000000

define i32 @sse_comilt_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.comilt.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000001
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000000

define i32 @sse_comile_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.comile.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000001
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000000

define i32 @sse_ucomigt_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.ucomigt.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000000
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000000

define i32 @sse_ucomige_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.ucomige.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000000
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000000

define i32 @sse_ucomineq_ss(<4 x float> %a, <4 x float> %b) {
  %r = call i32 @llvm.x86.sse.ucomineq.ss(<4 x float> %a, <4 x float> %b)
  ret i32 %r
}
; run: 0000000000000000000000003f800000 0000000000000000000000003f800000 = 00000000
; run: 0000000000000000000000003f800000 00000000000000000000000040000000 = 00000001
; run: 00000000000000000000000040000000 0000000000000000000000003f800000 = 00000001
; run: 0000000000000000000000007fc00000 0000000000000000000000003f800000 = 00000001

define <4 x i32> @sse2_cvtps2dq(<4 x float> %a) {
  %r = call <4 x i32> @llvm.x86.sse2.cvtps2dq(<4 x float> %a)
  ret <4 x i32> %r
}
; run: 7fc000004f000000c060000040200000 = 8000000080000000fffffffc00000002
; run: 3fc000003f000000c0f800005f0ac723 = 0000000200000000fffffff880000000

define <8 x i32> @avx_cvtt_ps2dq_256(<8 x float> %a) {
  %r = call <8 x i32> @llvm.x86.avx.cvtt.ps2dq.256(<8 x float> %a)
  ret <8 x i32> %r
}
; run: cf32d05ebff333333ff33333cf0000007fc000004f000000c060000040200000 = 80000000ffffffff00000001800000008000000080000000fffffffd00000002
; run: 40a000004080000040400000000000003fc000003f000000c0f800005f0ac723 = 000000050000000400000003000000000000000100000000fffffff980000000

define <4 x i32> @sse2_cvttpd2dq(<2 x double> %a) {
  %r = call <4 x i32> @llvm.x86.sse2.cvttpd2dq(<2 x double> %a)
  ret <4 x i32> %r
}
; run: c00c0000000000004004000000000000 = 0000000000000000fffffffd00000002
; run: c01f00000000000043e158e460913d00 = 0000000000000000fffffff980000000

define i32 @sse_cvtss2si(<4 x float> %a) {
  %r = call i32 @llvm.x86.sse.cvtss2si(<4 x float> %a)
  ret i32 %r
}
; run: 7fc000004f000000c060000040200000 = 00000002
; run: 3fc000003f000000c0f800005f0ac723 = 80000000

define i64 @sse2_cvttsd2si64(<2 x double> %a) {
  %r = call i64 @llvm.x86.sse2.cvttsd2si64(<2 x double> %a)
  ret i64 %r
}
; run: c00c0000000000004004000000000000 = 0000000000000002
; run: c01f00000000000043e158e460913d00 = 8000000000000000

define <4 x float> @sse2_cvtsd2ss(<4 x float> %a, <2 x double> %b) {
  %r = call <4 x float> @llvm.x86.sse2.cvtsd2ss(<4 x float> %a, <2 x double> %b)
  ret <4 x float> %r
}
; run: 4080000040400000400000003f800000 40140000000000003fb999999999999a = 4080000040400000400000003dcccccd

define <4 x float> @sse2_cvtpd2ps(<2 x double> %a) {
  %r = call <4 x float> @llvm.x86.sse2.cvtpd2ps(<2 x double> %a)
  ret <4 x float> %r
}
; run: 7e37e43c8800759cbfb999999999999a = 00000000000000007f800000bdcccccd
