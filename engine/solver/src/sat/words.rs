//! Arithmetic as gates. A word is its bits, least significant first; operands have one length.

use std::rc::Rc;

use membound_ops::BinaryOp;
use membound_term::Term;
use rustc_hash::FxHashMap;

use super::gates::{Circuit, Wire};

pub type Word = Vec<Wire>;
pub type Words = FxHashMap<Term, Rc<[Wire]>>;

pub fn constant(value: u128, len: usize) -> Word {
    (0..len).map(|index| Wire::from(index < 128 && value >> index & 1 == 1)).collect()
}

/// Truncates, or extends with `fill`.
pub fn resized(word: &[Wire], len: usize, fill: Wire) -> Word {
    word.iter().copied().chain(std::iter::repeat(fill)).take(len).collect()
}

pub fn inverted(word: &[Wire]) -> Word {
    word.iter().map(|&bit| !bit).collect()
}

pub fn sign(word: &[Wire]) -> Wire {
    word[word.len() - 1]
}

/// How many bits are left without the leading zeros.
pub fn significant(word: &[Wire]) -> usize {
    word.iter().rposition(|&bit| bit != Wire::FALSE).map_or(0, |index| index + 1)
}

/// Turns the signed order into the unsigned one.
pub fn biased(word: &[Wire]) -> Word {
    let mut word = word.to_vec();
    let top = word.len() - 1;
    word[top] = !word[top];
    word
}

/// Comparing the same two bits again, as in two extended signs, tells nothing new.
fn distinct_pairs(a: &[Wire], b: &[Wire]) -> Vec<(Wire, Wire)> {
    let mut pairs: Vec<(Wire, Wire)> = a.iter().copied().zip(b.iter().copied()).collect();
    pairs.dedup();
    pairs
}

impl Circuit {
    pub fn bitwise(
        &mut self,
        gate: fn(&mut Circuit, Wire, Wire) -> Wire,
        a: &[Wire],
        b: &[Wire],
    ) -> Word {
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn choose(&mut self, cond: Wire, then: &[Wire], otherwise: &[Wire]) -> Word {
        then.iter().zip(otherwise).map(|(&a, &b)| self.mux(cond, a, b)).collect()
    }

    /// The sum and the carry out of it.
    pub fn add(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority(a, b, carry);
        }
        (sum, carry)
    }

    /// The difference, and whether `a` is at least `b`.
    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Wire) {
        self.add(a, &inverted(b), Wire::TRUE)
    }

    fn negate_if(&mut self, cond: Wire, word: &[Wire]) -> Word {
        let flipped: Word = word.iter().map(|&bit| self.xor(bit, cond)).collect();
        self.add(&flipped, &constant(0, word.len()), cond).0
    }

    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        distinct_pairs(a, b)
            .into_iter()
            .fold(Wire::FALSE, |below, (a, b)| self.majority(!a, b, below))
    }

    pub fn equal(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences: Word =
            distinct_pairs(a, b).into_iter().map(|(a, b)| self.xor(a, b)).collect();
        !self.any(differences.into_iter().rev())
    }

    /// The test of the high bits starts at the top, so that all small bounds share it.
    pub fn at_most(&mut self, word: &[Wire], bound: u128) -> Wire {
        let (low, high) = word.split_at(word.len().min((128 - bound.leading_zeros()) as usize));
        if low.len() < 128 && bound >> low.len() != 0 {
            return Wire::TRUE;
        }
        let mut high = high.to_vec();
        high.dedup();
        let (too_high, above) =
            (self.any(high.into_iter().rev()), self.less(&constant(bound, low.len()), low));
        !self.or(too_high, above)
    }

    pub fn between(&mut self, word: &[Wire], low: u128, high: u128) -> Wire {
        let below = low.checked_sub(1).map_or(Wire::FALSE, |bound| self.at_most(word, bound));
        let within = self.at_most(word, high);
        self.and(within, !below)
    }

    pub fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let rows = |word: &[Wire]| word.iter().filter(|&&bit| bit != Wire::FALSE).count();
        // A fixed order makes both spellings of a product the same gates.
        let (a, b) = if (rows(a), a) < (rows(b), b) { (b, a) } else { (a, b) };
        let mut product = constant(0, a.len());
        for (shift, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != Wire::FALSE) {
            let row: Word =
                a[..a.len() - shift].iter().map(|&other| self.and(bit, other)).collect();
            let sum = self.add(&product[shift..], &row, Wire::FALSE).0;
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// Adds `word * factor`. A run of ones in the factor costs one addition and one subtraction.
    pub fn add_multiple(&mut self, total: &mut [Wire], word: &[Wire], mut factor: u128) {
        for shift in 0..total.len() {
            if factor & 1 == 1 {
                let (high, row) = (&total[shift..], &word[..total.len() - shift]);
                let is_run = factor & 7 == 7;
                let sum = if is_run {
                    self.subtract(high, row)
                } else {
                    self.add(high, row, Wire::FALSE)
                };
                total[shift..].copy_from_slice(&sum.0);
                factor = factor.wrapping_add(is_run.into());
            }
            factor >>= 1;
        }
    }

    /// Quotient and remainder, with SMT-LIB's for a zero divisor.
    fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        // A remainder is below the divisor, so it needs no more bits than that has.
        let size = significant(b);
        let divisor = resized(b, size + 1, Wire::FALSE);
        let (mut quotient, mut remainder) = (constant(0, a.len()), constant(0, size));
        for index in (0..significant(a)).rev() {
            remainder.insert(0, a[index]);
            let (reduced, fits) = self.subtract(&remainder, &divisor);
            remainder = self.choose(fits, &reduced[..size], &remainder[..size]);
            quotient[index] = fits;
        }
        let by_zero = !self.any(b.iter().copied());
        let quotient = self.choose(by_zero, &inverted(&constant(0, a.len())), &quotient);
        (quotient, self.choose(by_zero, a, &resized(&remainder, a.len(), Wire::FALSE)))
    }

    fn shift(&mut self, op: BinaryOp, word: &[Wire], amount: &[Wire]) -> Word {
        let fill = if op == BinaryOp::AShr { sign(word) } else { Wire::FALSE };
        let mut word = word.to_vec();
        let stages = word.len().next_power_of_two().trailing_zeros() as usize;
        if op == BinaryOp::Shl {
            word.reverse();
        }
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            let moved = resized(&word[1 << stage..], word.len(), fill);
            word = self.choose(bit, &moved, &word);
        }
        if op == BinaryOp::Shl {
            word.reverse();
        }
        let too_far = self.any(amount[stages..].iter().copied());
        self.choose(too_far, &vec![fill; word.len()], &word)
    }

    pub fn binary(&mut self, op: BinaryOp, a: &[Wire], b: &[Wire]) -> Word {
        match op {
            BinaryOp::Add => self.add(a, b, Wire::FALSE).0,
            BinaryOp::Sub => self.subtract(a, b).0,
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::UDiv => self.divide(a, b).0,
            BinaryOp::URem => self.divide(a, b).1,
            BinaryOp::SDiv | BinaryOp::SRem => {
                let (size_a, size_b) = (self.negate_if(sign(a), a), self.negate_if(sign(b), b));
                let (quotient, remainder) = self.divide(&size_a, &size_b);
                let signs_differ = self.xor(sign(a), sign(b));
                match op {
                    BinaryOp::SDiv => self.negate_if(signs_differ, &quotient),
                    _ => self.negate_if(sign(a), &remainder),
                }
            }
            BinaryOp::And => self.bitwise(Circuit::and, a, b),
            BinaryOp::Or => self.bitwise(Circuit::or, a, b),
            BinaryOp::Xor => self.bitwise(Circuit::xor, a, b),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => self.shift(op, a, b),
        }
    }

    pub fn count_ones(&mut self, bits: &[Wire], len: usize) -> Word {
        if bits.len() <= 1 {
            return resized(bits, len, Wire::FALSE);
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.count_ones(low, len), self.count_ones(high, len));
        self.add(&low, &high, Wire::FALSE).0
    }

    pub fn trailing_zeros(&mut self, word: &[Wire]) -> Word {
        let position = |index: usize| constant(index as u128, word.len());
        (word.iter().enumerate().rev()).fold(position(word.len()), |higher, (index, &bit)| {
            self.choose(bit, &position(index), &higher)
        })
    }
}
