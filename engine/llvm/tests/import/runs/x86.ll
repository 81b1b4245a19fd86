define i32 @sse2_pmovmskb_128(<16 x i8> %a) {
  %r = call i32 @llvm.x86.sse2.pmovmskb.128(<16 x i8> %a)
  ret i32 %r
}
; run: 01003457ff79098001008066c700ff43 = 0000092a
; run: 9c26ffcd0780019f3809800080800304 = 0000b52c

define i32 @avx2_pmovmskb(<32 x i8> %a) {
  %r = call i32 @llvm.x86.avx2.pmovmskb(<32 x i8> %a)
  ret i32 %r
}
; run: ff807f5601b48038ffff8002f17f8046810101c6ae01ff86ffd0065336800159 = c6ea9bc4
; run: e1ff01247f805b7f077f80297fffff0464d179bb7fffa0ff807f43150000837f = c4265782

define i32 @sse_movmsk_ps(<4 x float> %a) {
  %r = call i32 @llvm.x86.sse.movmsk.ps(<4 x float> %a)
  ret i32 %r
}
; run: 3fc00000c0e800004040000042c98000 = 00000004
; run: 42c980003f0000003fc0000040200000 = 00000000

define <16 x i8> @ssse3_pshuf_b_128(<16 x i8> %a, <16 x i8> %b) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> %b)
  ret <16 x i8> %r
}
; run: 7f80007f017fbd80a8117f0001010486 7f7f637f010006f3008021248013fac4 = 7f7f017f048611008600040000010000
; run: 800080017380ff4d7f7fff7f00e2067f 89ca86a07fff010101126c0045805c56 = 000000008000060606e2017fff00017f

define <32 x i8> @avx2_pshuf_b(<32 x i8> %a, <32 x i8> %b) {
  %r = call <32 x i8> @llvm.x86.avx2.pshuf.b(<32 x i8> %a, <32 x i8> %b)
  ret <32 x i8> %r
}
; run: 7980c100f5e600a15d5f0008010100a7010200000e8001d1807f7e017f000080 00fc7f2701000080000100ffd301d10001804880040175fd0101088001027fff = a700795d00a7a700a700a700000000a70000d10001007e000000d10000000100

define <8 x i32> @avx2_permd(<8 x i32> %a, <8 x i32> %b) {
  %r = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}
; run: 112d40954886058bed5ec90403cc2f9bffffffff00000001000000000000001a 0000000080000000ffffffff2ed6d46080000000ffffffff5084c63f00000000 = 0000001a0000001a112d40950000001a0000001a112d4095112d40950000001a

define <16 x i8> @sse41_pblendvb(<16 x i8> %a, <16 x i8> %b, <16 x i8> %c) {
  %r = call <16 x i8> @llvm.x86.sse41.pblendvb(<16 x i8> %a, <16 x i8> %b, <16 x i8> %c)
  ret <16 x i8> %r
}
; run: 0501ff80010d50ff6e0172005e6b7f63 ff26004f00545efe01db43efff0980ff 00ff9bff00800071007fff805d690100 = 0526004f015450ff6e0143ef5e6b7f63

define <16 x i8> @sse2_packsswb_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <16 x i8> @llvm.x86.sse2.packsswb.128(<8 x i16> %a, <8 x i16> %b)
  ret <16 x i8> %r
}
; run: ffff7fff800044177fff0000ffffb724 0000ffff00009f643bdc0000da17541c = 00ff00807f00807fff7f807f7f00ff80
; run: 0000800000010000e134f45edb430000 ffff00009315800000009e47f6c8000b = ff0080800080800b0080010080808000

define <16 x i8> @sse2_packuswb_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <16 x i8> @llvm.x86.sse2.packuswb.128(<8 x i16> %a, <8 x i16> %b)
  ret <16 x i8> %r
}
; run: 80006d9500025b09000100018000f50b 80000004c136800041d8ffffffffc125 = 00040000ff00000000ff02ff01010000
; run: 000000008000000000017ffff65e0001 02b8ffff0000ffff000100018000b37f = ff000000010100000000000001ff0001

define <8 x i16> @sse41_packusdw(<4 x i32> %a, <4 x i32> %b) {
  %r = call <8 x i16> @llvm.x86.sse41.packusdw(<4 x i32> %a, <4 x i32> %b)
  ret <8 x i16> %r
}
; run: d43861ceb7a0b785d8df71f4ffffffff 0fbeb716a337b5a60000000180000000 = ffff0000000100000000000000000000
; run: 8000000000000001800000007fffffff ffffffff7fffffffffffffff5a66d71a = 0000ffff0000ffff000000010000ffff

define <16 x i16> @avx2_packssdw(<8 x i32> %a, <8 x i32> %b) {
  %r = call <16 x i16> @llvm.x86.avx2.packssdw(<8 x i32> %a, <8 x i32> %b)
  ret <16 x i16> %r
}
; run: 800000007fffffff00000000ffffffff000000000000001fa786effc7fffffff 8a1f7883ffffffff3bf2f10800000001000000017fffffffffffffffffffffff = 8000ffff7fff000180007fff0000ffff00017fffffffffff0000001f80007fff

define <2 x i64> @sse2_psad_bw(<16 x i8> %a, <16 x i8> %b) {
  %r = call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> %a, <16 x i8> %b)
  ret <2 x i64> %r
}
; run: e200ff01fb4a6c8005ffff0000010777 0001ff0185ef6eff7f00ff36a0807900 = 000000000000027f00000000000003b7
; run: ff0a0f7ff4015e7cbae200a0ffb8de01 5b7f807f06000e808a7fd9e3007f8080 = 00000000000002cd00000000000003c4

define <4 x i32> @sse2_pmadd_wd(<8 x i16> %a, <8 x i16> %b) {
  %r = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %a, <8 x i16> %b)
  ret <4 x i32> %r
}
; run: 8000c46a7fffdeea000000021b2a0b6a 000000058000ffff00010001dee40000 = fffed612c000a11600000002fc7c9d68
; run: 13e90000ffff63da000e96fc00008369 ffff0000ffff0e85000f80000000bfc4 = ffffec1705a9cc43348200d21f42f364

define <8 x i16> @ssse3_pmadd_ub_sw_128(<16 x i8> %a, <16 x i8> %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.pmadd.ub.sw.128(<16 x i8> %a, <16 x i8> %b)
  ret <8 x i16> %r
}
; run: ea0280ffe380ff2f71047f7f7f7f801b 0001a38000ff007e7f010105ffff6848 = 00028000ff801722381302faff023b98
; run: 4400f88005000500fb80d6f0ffffff7e ff7f8062078c039c017fff7f00010000 = ffbcb5000023000f407b763a00ff0000

define <16 x i8> @sse2_pavg_b(<16 x i8> %a, <16 x i8> %b) {
  %r = call <16 x i8> @llvm.x86.sse2.pavg.b(<16 x i8> %a, <16 x i8> %b)
  ret <16 x i8> %r
}
; run: 7fbe08b96147f601ffdbd2330a80849b d27f0101e6308f11000084c60cf55280 = a99f055da43cc309806eab7d0bbb6b8e
; run: 59dbff0a001328ff91ff01000000ff4a c980068080011d7fff4fac9ae6ff8065 = 91ae8345400a23bfc8a7574d7380c058

define <8 x i16> @sse2_pmulh_w(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulh.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 176a0001800042c134567fff5e2f8000 0004674349df00015c8a0001ffff7fff = 00000000db10000012eb0000ffffc000
; run: af3091f6ffffffff0000e9a50001699e 0de6571d47faff840001000700007fff = fb9cda8effff00000000ffff000034ce

define <8 x i16> @sse2_pmulhu_w(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.pmulhu.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 7fff3de0afac7fffffff8000b3e6ed99 000500017fff4a128000ffffd0bd9669 = 0002000057d525087fff7fff92af8b99
; run: ffff7fff00007fff7d04000100010000 236780007fff0cf01b73000a000a4f73 = 23663fff000006770d67000000000000

define <8 x i16> @ssse3_pmul_hr_sw_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.pmul.hr.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 6da978057172ffff0001000000000a39 87ac8e0c00018000000f000900029bec = 98ea952700010001000000000000f802
; run: 1a220001687496a58a8d87e07fff8000 5f7d000000060001982400005f94310f = 137f00000005ffff5f4c00005f93cef1

define <8 x i16> @ssse3_phadd_sw_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phadd.sw.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 7fffee5cffff1d130000800053ced109 77bfffff7ffff53a79cba50a0000ffff = 77be75391ed5ffff6e5b1d12800024d7
; run: 80006d1e08bb873445f9ffff8000000c 7fff7fff3492000bc8560011000b0004 = 7fff349dc867000fed1e8fef45f8800c

define <8 x i16> @ssse3_phsub_w_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.phsub.w.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 9a57b4537fff7fff00014de200010008 9cdf0000000f000000117fffd0fdffff = 6321fff17fee2f0219fc00004de10007
; run: 9e610004ae1e0010ffff000100000000 ffff7fff1f490001000340bf5c814f2b = 8000e0b840bcf2aa61a351f200020000

define <8 x i16> @ssse3_psign_w_128(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.ssse3.psign.w.128(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 3b3b407e80000f5ba8f70000000e8000 7fffc7a180009c39ffff00047fff8000 = 3b3bbf828000f0a557090000000e8000
; run: 00038139000080006a09c05500040000 00010b0e7fff80000001bcfb80001c3f = 00038139000080006a093fabfffc0000

define <8 x i32> @avx2_phadd_d(<8 x i32> %a, <8 x i32> %b) {
  %r = call <8 x i32> @llvm.x86.avx2.phadd.d(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}
; run: 00000000000000017fffffff00000000f9125b6466376b92483a17de5361dba4 00000010800000000000001164bdfac1d332991e8297d497f8bba24a8efb1fa3 = 8000001064bdfad2000000017fffffff55ca6db587b6c1ed5f49c6f69b9bf382

define i32 @sse41_ptestz(<2 x i64> %a, <2 x i64> %b) {
  %r = call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  ret i32 %r
}
; run: 00000000000000010000000000000000 00000000000000000000000000000002 = 00000001
; run: 00000000000000030000000000000000 00000000000000010000000000000000 = 00000000
; run: 00000000000000000000000000000001 00000000000000000000000000000003 = 00000000

define i32 @sse41_ptestc(<2 x i64> %a, <2 x i64> %b) {
  %r = call i32 @llvm.x86.sse41.ptestc(<2 x i64> %a, <2 x i64> %b)
  ret i32 %r
}
; run: 00000000000000010000000000000000 00000000000000000000000000000002 = 00000000
; run: 00000000000000030000000000000000 00000000000000010000000000000000 = 00000001
; run: 00000000000000000000000000000001 00000000000000000000000000000003 = 00000000

define i32 @sse41_ptestnzc(<2 x i64> %a, <2 x i64> %b) {
  %r = call i32 @llvm.x86.sse41.ptestnzc(<2 x i64> %a, <2 x i64> %b)
  ret i32 %r
}
; run: 00000000000000010000000000000000 00000000000000000000000000000002 = 00000000
; run: 00000000000000030000000000000000 00000000000000010000000000000000 = 00000000
; run: 00000000000000000000000000000001 00000000000000000000000000000003 = 00000001

define <8 x i16> @sse2_psll_w(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.psll.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 7fffa9ba68f7526cffff8000875cffff 00000000000000050000000000000003 = fff84dd047b89360fff800003ae0fff8
; run: 3de87fff00000000000f0010ffff0001 00000000000000000000000100000000 = 00000000000000000000000000000000

define <4 x i32> @sse2_pslli_d(<4 x i32> %a, i32 %b) {
  %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %a, i32 %b)
  ret <4 x i32> %r
}
; run: 0ab04a87eba7323e7fffffff00000001 0000001f = 80000000000000008000000080000000
; run: 00000001b63ed11d212532de0000001b 00000020 = 00000000000000000000000000000000

define <4 x i32> @avx2_psllv_d(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psllv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 87654321876543218765432187654321 ffffffff000000200000000500000000 = 0000000000000000eca8642087654321

define <8 x i16> @sse2_psrl_w(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.psrl.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 13bf5484000000000001904000006120 00000000000000050000000000000003 = 02770a90000000000000120800000c24
; run: 00007fff7fff000000007b9880008000 00000000000000000000000100000000 = 00000000000000000000000000000000

define <4 x i32> @sse2_psrli_d(<4 x i32> %a, i32 %b) {
  %r = call <4 x i32> @llvm.x86.sse2.psrli.d(<4 x i32> %a, i32 %b)
  ret <4 x i32> %r
}
; run: 0000001fa6fa0c12000000004df30994 0000001f = 00000000000000010000000000000000
; run: cd6e1ffb4607d62568af8bb900000000 00000020 = 00000000000000000000000000000000

define <4 x i32> @avx2_psrlv_d(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrlv.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 87654321876543218765432187654321 ffffffff000000200000000500000000 = 0000000000000000043b2a1987654321

define <8 x i16> @sse2_psra_w(<8 x i16> %a, <8 x i16> %b) {
  %r = call <8 x i16> @llvm.x86.sse2.psra.w(<8 x i16> %a, <8 x i16> %b)
  ret <8 x i16> %r
}
; run: 7fff000180007fffec22126900018000 00000000000000050000000000000003 = 0fff0000f0000ffffd84024d0000f000
; run: 76e60001ffff8000420ecc157fff0000 00000000000000000000000100000000 = 00000000ffffffff0000ffff00000000

define <4 x i32> @sse2_psrai_d(<4 x i32> %a, i32 %b) {
  %r = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %a, i32 %b)
  ret <4 x i32> %r
}
; run: 800000000000000035e1ae0000000015 0000001f = ffffffff000000000000000000000000
; run: 000000008000000016a39bc79907e9da 00000020 = 00000000ffffffff00000000ffffffff

define <4 x i32> @avx2_psrav_d(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.avx2.psrav.d(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 87654321876543218765432187654321 ffffffff000000200000000500000000 = fffffffffffffffffc3b2a1987654321

define i32 @sse42_crc32_32_8(i32 %a, i8 %b) {
  %r = call i32 @llvm.x86.sse42.crc32.32.8(i32 %a, i8 %b)
  ret i32 %r
}
; run: 7fffffff 55 = c9d66261
; run: 00000001 11 = 105ec76f

define i64 @sse42_crc32_64_64(i64 %a, i64 %b) {
  %r = call i64 @llvm.x86.sse42.crc32.64.64(i64 %a, i64 %b)
  ret i64 %r
}
; run: 0000000000000000 836bdf6f0a23fbd4 = 000000000cd9e1d8
; run: 0000000000000001 7fffffffffffffff = 000000000f85bf12

define <2 x i64> @pclmulqdq(<2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.pclmulqdq(<2 x i64> %a, <2 x i64> %b, i8 16)
  ret <2 x i64> %r
}
; run: 3d1cbb7ee10a2e931b45e83418113f91 453d76db7f024ca4272ff6861df85c6e = 06a55c875fa4ef1f06af009f983848e4

define i32 @bmi_pext_32(i32 %a, i32 %b) {
  %r = call i32 @llvm.x86.bmi.pext.32(i32 %a, i32 %b)
  ret i32 %r
}
; run: 12345678 f0f00ff1 = 000026ce

define i32 @bmi_pdep_32(i32 %a, i32 %b) {
  %r = call i32 @llvm.x86.bmi.pdep.32(i32 %a, i32 %b)
  ret i32 %r
}
; run: 12345678 f0f00ff1 = 20b003c0

define i32 @bmi_bzhi_32(i32 %a, i32 %b) {
  %r = call i32 @llvm.x86.bmi.bzhi.32(i32 %a, i32 %b)
  ret i32 %r
}
; run: ffffffff 00000000 = 00000000
; run: ffffffff 00000105 = 0000001f
; run: ffffffff 00000020 = ffffffff

define <2 x i32> @addcarry(i8 %a, i32 %b, i32 %c) {
  %pair = call { i8, i32 } @llvm.x86.addcarry.32(i8 %a, i32 %b, i32 %c)
  %flag = extractvalue { i8, i32 } %pair, 0
  %sum = extractvalue { i8, i32 } %pair, 1
  %carry = zext i8 %flag to i32
  %low = insertelement <2 x i32> poison, i32 %sum, i8 0
  %r = insertelement <2 x i32> %low, i32 %carry, i8 1
  ret <2 x i32> %r
}
; run: 02 ffffffff 00000000 = 0000000100000000
; run: 01 00000005 00000005 = 000000000000000b
; run: 00 00000001 ffffffff = 0000000100000000

define <2 x i32> @subborrow(i8 %a, i32 %b, i32 %c) {
  %pair = call { i8, i32 } @llvm.x86.subborrow.32(i8 %a, i32 %b, i32 %c)
  %flag = extractvalue { i8, i32 } %pair, 0
  %sum = extractvalue { i8, i32 } %pair, 1
  %carry = zext i8 %flag to i32
  %low = insertelement <2 x i32> poison, i32 %sum, i8 0
  %r = insertelement <2 x i32> %low, i32 %carry, i8 1
  ret <2 x i32> %r
}
; run: 02 ffffffff 00000000 = 00000000fffffffe
; run: 01 00000005 00000005 = 00000001ffffffff
; run: 00 00000001 ffffffff = 0000000100000002

define i32 @bmi_bextr_32(i32 %a, i32 %b) {
  %r = call i32 @llvm.x86.bmi.bextr.32(i32 %a, i32 %b)
  ret i32 %r
}
; run: b82b2e1c 09070804 = 000000e1
; run: 6c809d56 0907091c = 00000006
; run: c9dc5112 09070420 = 00000000
; run: 1289e3be 09072800 = 1289e3be

define <16 x i16> @avx2_mpsadbw(<32 x i8> %a, <32 x i8> %b) {
  %r = call <16 x i16> @llvm.x86.avx2.mpsadbw(<32 x i8> %a, <32 x i8> %b, i8 53)
  ret <16 x i16> %r
}
; run: e8b5ff8efa7feccc52e4b9b5bad4e45db84558a65a0c76785a54d8c2a3eeba0e d81e6b7d884536748b191e366104ae26bbfa6a9fd09b9ef58955a671f9e9b3ec = 01c5018f017c01ba0168017701440199005e013300c100af00e3009f00cf00b3

define i64 @bswap_in_assembly(i64 %x) {
  %r = call i64 asm "bswap ${0:q}", "=r,0"(i64 %x)
  ret i64 %r
}
; run: 0102030405060708 = 0807060504030201
