define <2 x i64> @aesni_aesenc(<2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.aesni.aesenc(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %r
}
; run: 6513270e269e0d37f2a74de452e6b438 d23f0824128b2f330c5c7fd0a6a3a450 = 10a3b14eec5a36541d18241ddd862e26
; run: 9531985d5d9dc9f81818e811892f902b 36f675cc81e74ef5e8e25d940ed90475 = b74f5915502611053ada8b979771104e

define <2 x i64> @aesni_aesenclast(<2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.aesni.aesenclast(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %r
}
; run: 6b0d549b6f03675a1600a35a099950d8 8d116ece1738f7d93d9c172411e20b8f = 25723dda50d6d7673c4b929a6e9901ee
; run: 90c192cfd3ac94af0f21ddb66cad4a26 a170b33839263059f28c105d1fb17c23 = c78d65b24fb37f20a2f432137f20bdd4

define <2 x i64> @aesni_aesdec(<2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.aesni.aesdec(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %r
}
; run: 0fd630f1f29d0da9953f48f1a09f76b5 0cb1e29c658cda1495e60af593bd04cf = 68755d39bd9dda2bf4b8b41e70db460a
; run: 8e81973e0becd7b03898d190f9ebdacc 6b4cb2424a23d5962217beaddbc496cb = 3bb62825907f56e4ab3e0e5e37c927cc

define <2 x i64> @aesni_aesdeclast(<2 x i64> %a, <2 x i64> %b) {
  %r = call <2 x i64> @llvm.x86.aesni.aesdeclast(<2 x i64> %a, <2 x i64> %b)
  ret <2 x i64> %r
}
; run: 922766581e27a1c08a6a63ec24ede6a4 ae97ba94d0eda82f8f6d05584ef8aa38 = 08cf4bcaa4bea8306650f0db81c57925
; run: 923a736994e3bf911a61dbe22e44158b 18f135d25f557203301850c5a38fd547 = db29c1362bd3edafd7ba7ffee0c25a89

define <2 x i64> @aesni_aesimc(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.x86.aesni.aesimc(<2 x i64> %a)
  ret <2 x i64> %r
}
; run: 907a70c31012f037b64ce4228c38fb29 = 3cc06ecb4435358111c73bd16174daa9
; run: 7f15052434b9b5df9e7769b10f4205b4 = 1f20f38755a501169329068d1770fe65

define <2 x i64> @aesni_aeskeygenassist_36(<2 x i64> %a) {
  %r = call <2 x i64> @llvm.x86.aesni.aeskeygenassist(<2 x i64> %a, i8 54)
  ret <2 x i64> %r
}
; run: c6f877186d76b07e881ed162ae2eb154 = adb441c3b441f5adaac47208c4723eaa
; run: ec66a78795e761d17731af10506bf2ef = 17ce336ace335c17caf5c74ff5c779ca

define <4 x i64> @aesni_aesenc_256(<4 x i64> %a, <4 x i64> %b) {
  %r = call <4 x i64> @llvm.x86.aesni.aesenc.256(<4 x i64> %a, <4 x i64> %b)
  ret <4 x i64> %r
}
; run: c7a2ea20b2f14c942e05319acb5c74273f98e2774cbd87ad5c90a9587403e430 57ee05cde00902c77ebff206867347214cdd2055930d6eaf14f4733f3e7d1bfb = 02440749296bda6a807b49333870209713fa8e564028171cc4a86f0671c15992
; run: 830e07bc1e398f1012bd4acefaecbd389be4bcfc49b64a0872e6cc3ababced20 6bf46c697d2caf82eeeacbe226e875555790f82ec1d3fcff2a3af4d46b0a18e8 = 20890125bae4745eea286dfc28321fc4313f501f118ce915fdb98c338456ff1a

define <8 x i64> @aesni_aesdeclast_512(<8 x i64> %a, <8 x i64> %b) {
  %r = call <8 x i64> @llvm.x86.aesni.aesdeclast.512(<8 x i64> %a, <8 x i64> %b)
  ret <8 x i64> %r
}
; run: 7f26144b98289fcd59a54a7bb1fee08f571242425051c1ccd17f9acae01f5057ca02135e92b1d3f28ede0d7ac3baea9e13deef86ab1031d0f646e1f40a097c97 4f426dcbb394fb36bb2d420f0f88080b10a3d6b2aa05e11ab2715945795e8229451abd81f1d69ed617f5e837d70820fe119a72d174c9df6acc011cdd9474031b = 196b0307d898a7b6590ee20c1a669378b0c80b4470ced63dde483555282e74f37686141ce1166dd2639f538a315ea221b2025c0df6893f0ac29d1d674208629e
; run: 5affb2297631a992f0ce583505c6af0758d5563dab2cd31ee315128862c33a4fb774eb5248db40af72158370d269a9a5ae658f33fe3b890b93f448b3a5aa3c81 7f1b103cdf1582b0eab477d26415479c65dc9f503f63af83bd0561e6211c70cf49952399c4aaeac137dc76fb0f17a3007e62aa0a1df9fd789c6539382b0537e6 = 49f7a77099d2dcc4e5c96c0b733b79a4cef336db6150966ab3b0c3716c5ec95d36ba51d1e44eabdae316c12b11889f2957d8586ca39b29e690d95473094c4477

define <4 x i32> @sha1rnds4_00(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1rnds4(<4 x i32> %a, <4 x i32> %b, i8 0)
  ret <4 x i32> %r
}
; run: 66d2287672fdf2022a96fb1a14a0f9e7 230d977ee22571594720771f8ca81811 = 4ad08c60c95a7fdf0ac8d64c9f9a86f2
; run: 8cdb305fdd2e16096e36aab0d1bc52d9 fc891b4a6a50df4db4d66a3a47469a4d = 2b587b0b2073afa5387eeaba0fc9f8e9

define <4 x i32> @sha1rnds4_01(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1rnds4(<4 x i32> %a, <4 x i32> %b, i8 1)
  ret <4 x i32> %r
}
; run: 616499c9e25a7605aec6f0245bd86d40 153e7c2a26a2c0bd3b1287fff52ddf5d = 1894fd271365bfc3a9a6e64831fc2316
; run: a8948c893b61867626bb7dbd2d1c9af0 d4c28c2e7c26847f0316909e3bbbe9ea = 93db0889eef197ba7de878eae1bd1a8f

define <4 x i32> @sha1rnds4_02(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1rnds4(<4 x i32> %a, <4 x i32> %b, i8 2)
  ret <4 x i32> %r
}
; run: 482c9cbc43435cc52eae05cf96d0cc5f 88daf4016b4013ef254b0c4e010c4759 = 3f16f3c160d8979ad8daf6624913254d
; run: 519088f590fbbd119c1caaf75e8766ed dbf4a8b2b0c4312d20203626f3fe39c0 = d6e7b7dd1509736b8aaa99644e704ccb

define <4 x i32> @sha1rnds4_03(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1rnds4(<4 x i32> %a, <4 x i32> %b, i8 3)
  ret <4 x i32> %r
}
; run: a7abe1c29e1a8ef4f341e07a83f73f16 74e69a5d0dd27a65bd628881ad1b72db = 580a3697e2e10fea8f75784ec8dc7987
; run: f3aed0b6c7ac1491def88334e647cb8f 8f2c6ec8cc4169a3ae3a2b7fdfe01893 = 1bb1c38082c9d42dea4f70a1b39f28e9

define <4 x i32> @sha1nexte(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1nexte(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 64e50cad66237a0465e7e4236472f1a3 66836886a260cd0b7b45145c1a81682c = bfbcabb1a260cd0b7b45145c1a81682c
; run: fc132d0d113db17d30cbc97d0fef7928 1c2442f9298cb3a570ccec313571810a = 9b290e3c298cb3a570ccec313571810a

define <4 x i32> @sha1msg1(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1msg1(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 1a358ca00d75985d99c94309570dc195 895fd7b326b94c7f9118bb16000f49c8 = 83fccfa95a7859c8109694ba71b48dea
; run: 9d1de2a05d158a2ff2ee4e4519f9919c 353c631cdfd43f371200339d068739fa = 6ff3ace544ec1bb3c7d22d59c62daeab

define <4 x i32> @sha1msg2(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha1msg2(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: a268aa872607679d6050914a9d33a01c 9a2ef80f58ee8571f4998d7c4093f6de = f50c5feda53dd5c34186cf28d07fffe2
; run: 1d87cec31f7296ab7961fd925d39d0a8 fa529ba3fe3bfada7cf20724d953ee26 = c7786833c701231e4064276934837137

define <4 x i32> @sha256msg1(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha256msg1(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: 4fd58dbe7bdc968b7afb2c68774b15d7 bfeaa1551a28f7b324e4e25a15fc899e = 6cc97b1d91e71fe4b72a21738bfba342
; run: 7a86f7a243c71b9abd87a86557b6fb7e 842e7fc229540a6eb12aa1f6d42fddbb = 14ca48a93a146954b7a1a61a8e8990bb

define <4 x i32> @sha256msg2(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.x86.sha256msg2(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}
; run: f3b7a50df373ca533488f87605e999f3 b0a844e52587be6b5c9bcf35873be078 = eda3db90f2718ecd5f4b3cc62edb318f
; run: c215a82a06ec41adea0575438b0d590b a49636a2fa7f0eab4c4f9b0687322e25 = c17e9f72dca115aec7b19897f1cb76be

define <4 x i32> @sha256rnds2(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c) {
  %r = call <4 x i32> @llvm.x86.sha256rnds2(<4 x i32> %a, <4 x i32> %b, <4 x i32> %c)
  ret <4 x i32> %r
}
; run: d86f40f6b239f3c7174c77a2dd02de92 e883a1d45de0099784b5a81842d87208 3908f227c59db9165b0ee76f2ac34446 = 9c581d136a58e879910a26c409aedaa0
; run: 80b0c08bc77024208aa4248c8857f9a4 9cfc865239194242a2eddbbd5464ecc2 c2216b02fc241d0bc9d488b1cfbf3360 = 68907dcd58b99bcd625c25b91fbe71a8
