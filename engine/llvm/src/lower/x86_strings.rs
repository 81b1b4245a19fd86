//! The string comparisons of SSE4.2, such as `pcmpestri`.

use membound_ops::BinaryOp::{And, Or, Xor};
use membound_ops::Signedness::{self, Signed, Unsigned};
use membound_ops::{Comparison, UnaryOp};
use smallvec::smallvec;

use super::{Lanes, Lowerer, Scalar};

/// The fields of the control byte.
const WORDS: u128 = 1;
const SIGNED: u128 = 2;
const METHOD: u32 = 2;
const POLARITY: u32 = 4;
const LAST_OR_WIDE: u128 = 64;

struct Text {
    units: Lanes,
    /// For each unit, whether it comes before the end.
    is_valid: Lanes,
}

impl Lowerer<'_> {
    /// `name` is what follows `pcmp`, as `estri128` or `istrm128`.
    pub(super) fn string_intrinsic(&mut self, name: &str, args: &[&[Scalar]]) -> Option<Lanes> {
        let (operands, control) = match *args {
            [a, b, [control]] => ([(a, None), (b, None)], control),
            [a, &[a_len], b, &[b_len], [control]] => {
                ([(a, Some(a_len)), (b, Some(b_len))], control)
            }
            _ => return None,
        };
        let control = self.as_int(*control)?;
        let width = if control & WORDS == 0 { 8 } else { 16 };
        let [pattern, text] = operands.map(|(bytes, len)| self.text(bytes, width, len));
        let hits: Lanes =
            (0..text.units.len()).map(|at| self.hit(&pattern, &text, at, control)).collect();
        let (mask, last) = (self.join(&hits), hits.len() - 1);
        let result = match name.strip_suffix("128")?.get(4..)? {
            "m" if control & LAST_OR_WIDE == 0 => {
                let mask = self.resize(Unsigned, mask, 128);
                return Some(self.regroup(&[mask], 8));
            }
            "m" => {
                let units: Lanes =
                    hits.iter().map(|&hit| self.resize(Signed, hit, width)).collect();
                return Some(self.regroup(&units, 8));
            }
            "i" if control & LAST_OR_WIDE == 0 => self.unary(UnaryOp::TrailingZeros, mask),
            "i" => {
                let none = self.int(32, hits.len() as u128);
                (0..).zip(hits).fold(none, |found, (at, hit)| {
                    let at = self.int(32, at);
                    self.select(hit, at, found)
                })
            }
            "ic" => self.compare_with(Comparison::Ne, mask, 0),
            "io" => hits[0],
            "is" => self.not(pattern.is_valid[last]),
            "iz" => self.not(text.is_valid[last]),
            "ia" => {
                let has_none = self.compare_with(Comparison::Eq, mask, 0);
                self.binary(And, has_none, text.is_valid[last])
            }
            _ => return None,
        };
        Some(smallvec![self.resize(Unsigned, result, 32)])
    }

    /// Without a length it ends at its first zero. The sign of a length is ignored.
    fn text(&mut self, bytes: &[Scalar], width: u32, len: Option<Scalar>) -> Text {
        let (units, len) = (self.regroup(bytes, width), len.map(|len| self.magnitude(len)));
        let mut goes_on = self.int(1, 1);
        let is_valid = (0..).zip(&units).map(|(at, &unit)| match len {
            Some(len) => {
                let at = self.int(len.width, at);
                self.less(Unsigned, at, len)
            }
            None => {
                let is_own = self.compare_with(Comparison::Ne, unit, 0);
                goes_on = self.binary(And, goes_on, is_own);
                goes_on
            }
        });
        Text { is_valid: is_valid.collect(), units }
    }

    fn hit(&mut self, pattern: &Text, text: &Text, at: usize, control: u128) -> Scalar {
        let count = text.units.len();
        let hit = match control >> METHOD & 3 {
            0 => {
                let each: Lanes =
                    (0..count).map(|own| self.both_have(pattern, own, text, at)).collect();
                self.reduce(Or, &each)
            }
            1 => {
                let sign = if control & SIGNED == 0 { Unsigned } else { Signed };
                self.is_between_ends(sign, pattern, text, at)
            }
            2 => {
                let either = self.binary(Or, pattern.is_valid[at], text.is_valid[at]);
                let ways = [self.not(either), self.both_have(pattern, at, text, at)];
                self.reduce(Or, &ways)
            }
            // The pattern starts here, as far as it fits the vector.
            _ => {
                let fits = |own| {
                    let ways = [
                        self.not(pattern.is_valid[own]),
                        self.both_have(pattern, own, text, at + own),
                    ];
                    self.reduce(Or, &ways)
                };
                let each: Lanes = (0..count - at).map(fits).collect();
                self.reduce(And, &each)
            }
        };
        match control >> POLARITY & 3 {
            1 => self.not(hit),
            3 => self.binary(Xor, hit, text.is_valid[at]),
            _ => hit,
        }
    }

    fn both_have(&mut self, pattern: &Text, own: usize, text: &Text, at: usize) -> Scalar {
        let are_equal = self.compare(Comparison::Eq, pattern.units[own], text.units[at]);
        self.reduce(And, &[pattern.is_valid[own], text.is_valid[at], are_equal])
    }

    /// Each two units of the pattern are the ends of a range.
    fn is_between_ends(
        &mut self,
        sign: Signedness,
        pattern: &Text,
        text: &Text,
        at: usize,
    ) -> Scalar {
        let mut each = Lanes::new();
        for (ends, is_valid) in pattern.units.chunks(2).zip(pattern.is_valid.chunks(2)) {
            let sides = [
                self.less(sign, text.units[at], ends[0]),
                self.less(sign, ends[1], text.units[at]),
            ];
            let is_outside = self.reduce(Or, &sides);
            let is_inside = self.not(is_outside);
            each.push(self.reduce(And, &[is_valid[1], text.is_valid[at], is_inside]));
        }
        self.reduce(Or, &each)
    }
}
