//! `__builtin_cpu_supports` asks the same processor as Rust's tests and `cpuid` do.
//!
//! clang expands it to a test of one bit in a static of the compiler's runtime. The test of any
//! other bit stays as it is, and so is unsupported.

use membound_ir::x86_features::{self, WITNESSES};

use super::{Annotator, Body, is, type_within};
use crate::ffi::{Opcode, Value};

/// The 32 bits of `__cpu_model`'s last member, and then those of `__cpu_features2`.
#[rustfmt::skip]
const BITS: [(u64, &str); 57] = [
    (1, "mmx"), (2, "popcnt"), (3, "sse"), (4, "sse2"), (5, "sse3"), (6, "ssse3"), (7, "sse4.1"),
    (8, "sse4.2"), (9, "avx"), (10, "avx2"), (11, "sse4a"), (12, "fma4"), (14, "fma"), (15, "avx512f"),
    (16, "bmi1"), (17, "bmi2"), (18, "aes"), (19, "pclmulqdq"), (20, "avx512vl"), (21, "avx512bw"),
    (22, "avx512dq"), (23, "avx512cd"), (26, "avx512vbmi"), (27, "avx512ifma"),
    (30, "avx512vpopcntdq"), (31, "avx512vbmi2"), (32, "gfni"), (33, "vpclmulqdq"),
    (34, "avx512vnni"), (35, "avx512bitalg"), (36, "avx512bf16"), (37, "avx512vp2intersect"),
    (40, "adx"), (49, "f16c"), (57, "lzcnt"), (58, "movbe"), (69, "rdrand"), (70, "rdseed"),
    (71, "rtm"), (74, "sha"), (76, "tbm"), (78, "vaes"), (81, "xsave"), (82, "xsavec"),
    (83, "xsaveopt"), (84, "xsaves"), (90, "kl"), (92, "widekl"), (93, "avxvnni"),
    (94, "avx512fp16"), (99, "avxifma"), (100, "avxvnniint8"), (101, "avxneconvert"),
    (107, "avxvnniint16"), (108, "sm3"), (109, "sha512"), (110, "sm4"),
];

impl Annotator<'_> {
    pub(super) fn answer_feature_tests(&self, body: &Body) {
        let tests = body.code().filter_map(|inst| Some((inst, self.feature_tested_by(inst)?)));
        for (test, index) in tests.collect::<Vec<_>>() {
            let witnesses = self.editor.int(64, WITNESSES[index]);
            let answer = self.editor.call(test, "membound.has_feature", &[witnesses], test.ty());
            for user in test.users().collect::<Vec<_>>() {
                self.editor.redirect(user, test, answer);
            }
            let masked = test.operand(0);
            [test, masked, masked.operand(0)].into_iter().for_each(|it| self.editor.erase(it));
        }
    }

    /// Its place in the table of features, if the instruction is `(word & bit) == bit`.
    fn feature_tested_by(&self, test: Value) -> Option<usize> {
        let is_private = |inst: Value, opcode| is(inst, opcode) && inst.users().count() == 1;
        let masked = is(test, Opcode::ICmp).then(|| test.operand(0))?;
        let word = is_private(masked, Opcode::And).then(|| masked.operand(0))?;
        let first = self.first_bit_at(is_private(word, Opcode::Load).then(|| word.operand(0))?)?;
        let is_test = test.int_predicate() == llvm_sys::LLVMIntPredicate::LLVMIntEQ as u32
            && test.operand(1) == masked.operand(1);
        let mask = masked.operand(1).as_u64().filter(|mask| is_test && mask.is_power_of_two())?;
        let (_, name) = BITS.iter().find(|it| it.0 == first + u64::from(mask.trailing_zeros()))?;
        x86_features::position(name)
    }

    fn first_bit_at(&self, address: Value) -> Option<u64> {
        let is_gep = address.is_expression() && address.operation() == Opcode::GetElementPtr;
        match &*if is_gep { address.operand(0) } else { address }.name() {
            "__cpu_model" => Some(0),
            "__cpu_features2" if is_gep => {
                let count = address.operand_count();
                let stride = self.data.size(type_within(address, count));
                Some(32 + 8 * stride * address.operand(count - 1).as_u64()?)
            }
            "__cpu_features2" => Some(32),
            _ => None,
        }
    }
}
