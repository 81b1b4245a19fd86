define <8 x i8> @uadd_sat(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.uadd.sat.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = c8ffff81ff80ff01
; run: ff000f803d015d00 01018005340001ff = ff018f8571015eff

define <8 x i8> @sadd_sat(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.sadd.sat.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 7ffe80817e7f0001
; run: ff000f803d015d00 01018005340001ff = 00018f8571015eff

define <8 x i8> @usub_sat(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.usub.sat.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 0000007f007e0000
; run: ff000f803d015d00 01018005340001ff = fe00007b09015c00

define <8 x i8> @ssub_sat(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.ssub.sat.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 000081807f7e02ff
; run: ff000f803d015d00 01018005340001ff = feff7f8009015c01

define <8 x i8> @umin(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.umin.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 64ff80017f010100
; run: ff000f803d015d00 01018005340001ff = 01000f0534000100

define <8 x i8> @umax(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.umax.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 64ffff80ff7fff01
; run: ff000f803d015d00 01018005340001ff = ff0180803d015dff

define <8 x i8> @smin(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.smin.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 64ff8080ff01ff00
; run: ff000f803d015d00 01018005340001ff = ff008080340001ff

define <8 x i8> @smax(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.smax.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 64ffff017f7f0101
; run: ff000f803d015d00 01018005340001ff = 01010f053d015d00

define <8 x i8> @ucmp(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.ucmp.v8i8.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 0000ff01ff01ffff
; run: ff000f803d015d00 01018005340001ff = 01ffff01010101ff

define <8 x i8> @scmp(<8 x i8> %a, <8 x i8> %b) {
  %r = call <8 x i8> @llvm.scmp.v8i8.v8i8(<8 x i8> %a, <8 x i8> %b)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 0000ffff010101ff
; run: ff000f803d015d00 01018005340001ff = ffff01ff01010101

define <8 x i8> @uadd_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.uadd.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = c8eeee81ee80ee01
; run: ff000f803d015d00 01018005340001ff = ee018f8571015eff

define <8 x i8> @sadd_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.sadd.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = eefeee817eee0001
; run: ff000f803d015d00 01018005340001ff = 00018f8571015eff

define <8 x i8> @usub_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.usub.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 0000ee7fee7eeeee
; run: ff000f803d015d00 01018005340001ff = feeeee7b09015cee

define <8 x i8> @ssub_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.ssub.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 000081eeee7e02ff
; run: ff000f803d015d00 01018005340001ff = feffeeee09015c01

define <8 x i8> @umul_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.umul.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = eeeeee80ee7fff00
; run: ff000f803d015d00 01018005340001ff = ff00eeeeee005d00

define <8 x i8> @smul_overflow(<8 x i8> %a, <8 x i8> %b) {
  %pair = call { <8 x i8>, <8 x i1> } @llvm.smul.with.overflow.v8i8(<8 x i8> %a, <8 x i8> %b)
  %wrapped = extractvalue { <8 x i8>, <8 x i1> } %pair, 0
  %flags = extractvalue { <8 x i8>, <8 x i1> } %pair, 1
  %r = select <8 x i1> %flags, <8 x i8> splat (i8 -18), <8 x i8> %wrapped
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = ee01ee80817fff00
; run: ff000f803d015d00 01018005340001ff = ff00eeeeee005d00

define <8 x i8> @fshl(<8 x i8> %a, <8 x i8> %b, <8 x i8> %c) {
  %r = call <8 x i8> @llvm.fshl.v8i8(<8 x i8> %a, <8 x i8> %b, <8 x i8> %c)
  ret <8 x i8> %r
}
; run: 81c3a5f00f5a3c18 7e3c5a0ff0a5c3e7 1004ff0908070100 = 8133ade00f527918

define i24 @fshl_odd_width(i24 %a, i24 %b, i24 %c) {
  %r = call i24 @llvm.fshl.i24(i24 %a, i24 %b, i24 %c)
  ret i24 %r
}
; run: 123456 abcdef 000000 = 123456
; run: 123456 abcdef 000017 = 55e6f7
; run: 123456 abcdef 00001c = 23456a

define i32 @fshl_constant(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 37)
  ret i32 %r
}
; run: 12345678 9abcdef0 = 468acf13

define <8 x i8> @fshr(<8 x i8> %a, <8 x i8> %b, <8 x i8> %c) {
  %r = call <8 x i8> @llvm.fshr.v8i8(<8 x i8> %a, <8 x i8> %b, <8 x i8> %c)
  ret <8 x i8> %r
}
; run: 81c3a5f00f5a3c18 7e3c5a0ff0a5c3e7 1004ff0908070100 = 7e334a07f0b561e7

define i24 @fshr_odd_width(i24 %a, i24 %b, i24 %c) {
  %r = call i24 @llvm.fshr.i24(i24 %a, i24 %b, i24 %c)
  ret i24 %r
}
; run: 123456 abcdef 000000 = abcdef
; run: 123456 abcdef 000017 = 2468ad
; run: 123456 abcdef 00001c = 6abcde

define i32 @fshr_constant(i32 %a, i32 %b) {
  %r = call i32 @llvm.fshr.i32(i32 %a, i32 %b, i32 37)
  ret i32 %r
}
; run: 12345678 9abcdef0 = c4d5e6f7

define <8 x i8> @ctpop(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.ctpop.v8i8(<8 x i8> %a)
  ret <8 x i8> %r
}
; run: 04fe7f7f7f0801ff = 0107070707010108

define <8 x i8> @bitreverse(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.bitreverse.v8i8(<8 x i8> %a)
  ret <8 x i8> %r
}
; run: d480fc7f7f3f7f2b = 2b013ffefefcfed4

define i48 @bswap(i48 %a) {
  %r = call i48 @llvm.bswap.i48(i48 %a)
  ret i48 %r
}
; run: 010203040506 = 060504030201

define <8 x i8> @ctlz(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.ctlz.v8i8(<8 x i8> %a, i1 false)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 = 0100000001010708

define i8 @ctlz_excluding(i8 %a) {
  %r = call i8 @llvm.ctlz.i8(i8 %a, i1 true)
  ret i8 %r
}
; run: 94 = 00
; run: 00 = poison

define <8 x i8> @cttz(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.cttz.v8i8(<8 x i8> %a, i1 false)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 = 0200070700000008

define i8 @cttz_excluding(i8 %a) {
  %r = call i8 @llvm.cttz.i8(i8 %a, i1 true)
  ret i8 %r
}
; run: 94 = 02
; run: 00 = poison

define <8 x i8> @abs(<8 x i8> %a) {
  %r = call <8 x i8> @llvm.abs.v8i8(<8 x i8> %a, i1 false)
  ret <8 x i8> %r
}
; run: 64ff80807f7f0100 = 640180807f7f0100

define i8 @abs_excluding(i8 %a) {
  %r = call i8 @llvm.abs.i8(i8 %a, i1 true)
  ret i8 %r
}
; run: 94 = 6c
; run: 80 = poison

define i8 @icmp_eq(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp eq <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = c0

define i8 @icmp_ne(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp ne <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 3f

define i8 @icmp_ult(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp ult <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 2b

define i8 @icmp_ule(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp ule <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = eb

define i8 @icmp_ugt(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp ugt <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 14

define i8 @icmp_uge(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp uge <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = d4

define i8 @icmp_slt(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp slt <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 31

define i8 @icmp_sle(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp sle <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = f1

define i8 @icmp_sgt(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp sgt <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = 0e

define i8 @icmp_sge(<8 x i8> %a, <8 x i8> %b) {
  %lanes = icmp sge <8 x i8> %a, %b
  %r = bitcast <8 x i1> %lanes to i8
  ret i8 %r
}
; run: 64ff80807f7f0100 64ffff01ff01ff01 = ce

define i32 @atomic_xchg(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw xchg ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 00000ff0

define i32 @atomic_add(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw add ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 800100e0

define i32 @atomic_sub(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw sub ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 8000e100

define i32 @atomic_and(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw and ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 000000f0

define i32 @atomic_nand(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw nand ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = ffffff0f

define i32 @atomic_or(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw or ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 8000fff0

define i32 @atomic_xor(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw xor ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 8000ff00

define i32 @atomic_max(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw max ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 00000ff0

define i32 @atomic_min(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw min ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 8000f0f0

define i32 @atomic_umax(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw umax ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 8000f0f0

define i32 @atomic_umin(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  atomicrmw umin ptr %p, i32 %b monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 8000f0f0 00000ff0 = 00000ff0

define i32 @compare_exchange(i32 %a, i32 %b) {
  %p = alloca i32
  store i32 %a, ptr %p
  cmpxchg ptr %p, i32 %b, i32 9 monotonic monotonic
  %r = load i32, ptr %p
  ret i32 %r
}
; run: 00000001 00000001 = 00000009
; run: 00000001 00000002 = 00000001
