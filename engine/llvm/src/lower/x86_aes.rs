//! The AES instructions of x86, as the steps of FIPS 197.

use std::sync::LazyLock;

use membound_ops::BinaryOp;
use membound_ops::Signedness::Unsigned;

use super::{Lanes, Lowerer, Scalar};

/// What `x^8` is in AES's field.
const REDUCTION: u8 = 0x1B;

/// The first rows of the matrices that mix a column, and unmix it. Each further row is rotated.
const MIX: [u8; 4] = [2, 3, 1, 1];
const UNMIX: [u8; 4] = [14, 11, 13, 9];

type Substitution = [u8; 256];

/// The S-box and its inverse.
static SUBSTITUTIONS: LazyLock<[Substitution; 2]> = LazyLock::new(|| {
    // The powers of 3 are all elements but zero, so they give each one's inverse.
    let triple = |&it: &u8| Some(it ^ it << 1 ^ ((it >> 7) * REDUCTION));
    let powers: Vec<u8> = std::iter::successors(Some(1), triple).take(256).collect();
    let [mut forward, mut backward] = [[0; 256]; 2];
    for (&byte, &inverse) in powers.iter().zip(powers.iter().rev()).chain([(&0, &0)]) {
        let image = (0..5).fold(0x63, |sum, by| sum ^ inverse.rotate_left(by));
        (forward[usize::from(byte)], backward[usize::from(image)]) = (image, byte);
    }
    [forward, backward]
});

impl Lowerer<'_> {
    pub(super) fn aes_intrinsic(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        let [forward, backward] = &*SUBSTITUTIONS;
        let state = self.regroup(args.first()?, 8);
        let bytes = match (name, args) {
            ("aesenc", [_, key]) => self.aes_round(&state, key, (forward, 1), Some(MIX)),
            ("aesenclast", [_, key]) => self.aes_round(&state, key, (forward, 1), None),
            ("aesdec", [_, key]) => self.aes_round(&state, key, (backward, 3), Some(UNMIX)),
            ("aesdeclast", [_, key]) => self.aes_round(&state, key, (backward, 3), None),
            ("aesimc", [_]) => self.mix_columns(&state, UNMIX),
            ("aeskeygenassist", [_, [constant]]) => {
                let mut bytes = Lanes::new();
                for word in [&state[4..8], &state[12..]] {
                    let word: Lanes = word.iter().map(|&it| self.substitute(it, forward)).collect();
                    let first = self.binary(BinaryOp::Xor, word[1], *constant);
                    bytes.extend(word.iter().copied().chain([first, word[2], word[3], word[0]]));
                }
                bytes
            }
            _ => return None,
        };
        Some(self.regroup(&bytes, 64))
    }

    /// Each row moves left by `shift` times its number.
    fn aes_round(
        &mut self,
        state: &[Scalar],
        key: &[Scalar],
        (table, shift): (&Substitution, usize),
        matrix: Option<[u8; 4]>,
    ) -> Lanes {
        let shifted = state
            .chunks(16)
            .flat_map(|block| (0..16).map(move |at| block[(at + at % 4 * shift * 4) % 16]));
        let mut bytes: Lanes = shifted.map(|byte| self.substitute(byte, table)).collect();
        if let Some(matrix) = matrix {
            bytes = self.mix_columns(&bytes, matrix);
        }
        let key = self.regroup(key, 8);
        self.pairwise(&bytes, &key, |this, byte, key| this.binary(BinaryOp::Xor, byte, key))
    }

    fn substitute(&mut self, byte: Scalar, table: &Substitution) -> Scalar {
        let (rows, _) = table.as_chunks();
        let rows: Lanes = rows.iter().map(|&row| self.int(128, u128::from_le_bytes(row))).collect();
        let number = self.slice(byte, 4, 4);
        let row = self.choose_lane(&rows, number);
        self.byte_at(row, byte)
    }

    fn mix_columns(&mut self, state: &[Scalar], matrix: [u8; 4]) -> Lanes {
        let mut mixed = Lanes::new();
        for column in state.chunks(4) {
            let multiples: Vec<Lanes> = column.iter().map(|&byte| self.doublings(byte)).collect();
            for row in 0..4 {
                let addends = (0..4).flat_map(|at| {
                    let (factor, multiples) = (matrix[at], &multiples[(row + at) % 4]);
                    (0..4).filter(move |bit| factor >> bit & 1 == 1).map(|bit| multiples[bit])
                });
                mixed.push(self.reduce(BinaryOp::Xor, &addends.collect::<Lanes>()));
            }
        }
        mixed
    }

    /// The byte times 1, 2, 4 and 8 in the field.
    fn doublings(&mut self, byte: Scalar) -> Lanes {
        let mut multiples = Lanes::from_slice(&[byte]);
        for last in 0..3 {
            let carry = self.sign_bit(multiples[last]);
            let carry = self.resize(Unsigned, carry, 8);
            let parts = [
                self.binary_with(BinaryOp::Shl, multiples[last], 1),
                self.binary_with(BinaryOp::Mul, carry, REDUCTION.into()),
            ];
            multiples.push(self.reduce(BinaryOp::Xor, &parts));
        }
        multiples
    }
}
