//! The SHA-1 and SHA-256 instructions of x86, as the steps of FIPS 180.

use membound_ops::BinaryOp::{Add, And, LShr, Shl, Xor};
use smallvec::smallvec;

use super::{Lanes, Lowerer, Scalar};

const SHA1_CONSTANTS: [u128; 4] = [0x5A82_7999, 0x6ED9_EBA1, 0x8F1B_BCDC, 0xCA62_C1D6];

impl Lowerer<'_> {
    pub(super) fn sha_intrinsic(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        Some(match (name, args) {
            ("sha1rnds4", &[&[d, c, b, a], words, &[stage]]) => {
                let stage = self.as_int(stage)? as usize % 4;
                self.sha1_rounds([a, b, c, d], words, stage)
            }
            ("sha1nexte", &[&[.., a], &[w3, w2, w1, w0]]) => {
                let e = self.rotate_right(a, 2);
                smallvec![w3, w2, w1, self.binary(Add, w0, e)]
            }
            ("sha1msg1", &[words @ &[w3, w2, ..], &[.., w5, w4]]) => {
                self.pairwise(words, &[w5, w4, w3, w2], |this, a, b| this.binary(Xor, a, b))
            }
            ("sha1msg2", &[sums, &[w15, w14, w13, _]]) => {
                let mut words = vec![w13, w14, w15];
                for (at, &sum) in sums.iter().rev().enumerate() {
                    let mixed = self.binary(Xor, sum, words[at]);
                    words.push(self.rotate_right(mixed, 31));
                }
                words.into_iter().skip(3).rev().collect()
            }
            ("sha256rnds2", &[&[h, g, d, c], &[f, e, b, a], &[first, second, ..]]) => {
                let state = self.sha256_round([a, b, c, d, e, f, g, h], first);
                let [a, b, _, _, e, f, ..] = self.sha256_round(state, second);
                smallvec![f, e, b, a]
            }
            ("sha256msg1", &[words @ &[_, w1, w2, w3], &[w4, ..]]) => {
                self.pairwise(words, &[w1, w2, w3, w4], |this, word, next| {
                    let spread = this.spread(next, &[7, 18], Some(3));
                    this.binary(Add, word, spread)
                })
            }
            ("sha256msg2", &[sums, &[.., w14, w15]]) => {
                let mut words = vec![w14, w15];
                for (at, &sum) in sums.iter().enumerate() {
                    let spread = self.spread(words[at], &[17, 19], Some(10));
                    words.push(self.binary(Add, sum, spread));
                }
                words.into_iter().skip(2).collect()
            }
            _ => return None,
        })
    }

    /// The first word, which is in the last lane, has had `e` added to it.
    fn sha1_rounds(&mut self, state: [Scalar; 4], words: &[Scalar], stage: usize) -> Lanes {
        let ([mut a, mut b, mut c, mut d], mut e) = (state, self.int(32, 0));
        let constant = self.int(32, SHA1_CONSTANTS[stage]);
        for &word in words.iter().rev() {
            let mixed = match stage {
                0 => self.choice(b, c, d),
                2 => self.majority(b, c, d),
                _ => self.reduce(Xor, &[b, c, d]),
            };
            let rotated = self.rotate_right(a, 27);
            let sum = self.reduce(Add, &[rotated, mixed, e, word, constant]);
            (a, b, c, d, e) = (sum, a, self.rotate_right(b, 2), c, d);
        }
        smallvec![d, c, b, a]
    }

    /// The word has had the round's constant added to it.
    fn sha256_round(&mut self, [a, b, c, d, e, f, g, h]: [Scalar; 8], word: Scalar) -> [Scalar; 8] {
        let first = [h, self.spread(e, &[6, 11, 25], None), self.choice(e, f, g), word];
        let first = self.reduce(Add, &first);
        let second = [first, self.spread(a, &[2, 13, 22], None), self.majority(a, b, c)];
        [self.reduce(Add, &second), a, b, c, self.binary(Add, d, first), e, f, g]
    }

    /// The exclusive or of the word's rotations and its shift, all to the right.
    fn spread(&mut self, word: Scalar, rotations: &[u128], shift: Option<u128>) -> Scalar {
        let mut parts: Lanes = rotations.iter().map(|&by| self.rotate_right(word, by)).collect();
        parts.extend(shift.map(|by| self.binary_with(LShr, word, by)));
        self.reduce(Xor, &parts)
    }

    fn rotate_right(&mut self, word: Scalar, by: u128) -> Scalar {
        let by = self.int(word.width, by);
        self.funnel((LShr, word), (Shl, word), by)
    }

    /// Bit by bit.
    fn choice(&mut self, which: Scalar, if_set: Scalar, if_clear: Scalar) -> Scalar {
        let differences = self.binary(Xor, if_set, if_clear);
        let changes = self.binary(And, which, differences);
        self.binary(Xor, if_clear, changes)
    }

    fn majority(&mut self, a: Scalar, b: Scalar, c: Scalar) -> Scalar {
        let is_tied = self.binary(Xor, a, b);
        self.choice(is_tied, c, a)
    }
}
