define <8 x i16> @vcvtps2ph_128_00(<4 x float> %a) {
  %r = call <8 x i16> @llvm.x86.vcvtps2ph.128(<4 x float> %a, i32 0)
  ret <8 x i16> %r
}
; run: be9a8ca9b66d32f046001fe3bfdab537 = 0000000000000000b4d4803b7001bed6
; run: 3be865ef46adfa0ac75893093fbdaea0 = 00000000000000001f437570fac53ded

define <8 x i16> @vcvtps2ph_256_04(<8 x float> %a) {
  %r = call <8 x i16> @llvm.x86.vcvtps2ph.256(<8 x float> %a, i32 4)
  ret <8 x i16> %r
}
; run: 411c3e7d414704ca3c64fd96c704ac2ec5690f403f0007febdf836b0b520d6c2 = 48e24a382328f825eb483800afc2800a
; run: ba2337b6b58387e137fd82dbc05219383da3a6a1c10a814ac2cf06b33724b3ed = 911a801001fbc2912d1dc854d67800a5
