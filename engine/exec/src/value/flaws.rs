//! How undefined bits and poison pass through operations.
//!
//! Correct code moves and masks undefined bits all the time, so a result bit is undefined only if
//! an undefined operand bit can change it.

use membound_ops::{BinaryOp, Comparison};
use membound_term::{Cond, Term};

use super::{Parts, Value, Values};
use crate::outcome::FindingKind;

const POISON_WIDTH: u32 = 8;

impl Values {
    pub fn has_undefined_bits(&mut self, parts: Parts) -> Cond {
        parts.undefined.map_or(Cond::FALSE, |mask| self.terms.non_zero(mask))
    }

    pub fn is_poison(&mut self, parts: Parts) -> Cond {
        parts.poison.map_or(Cond::FALSE, |code| self.terms.non_zero(code))
    }

    pub fn is_flawed(&mut self, operands: &[Parts]) -> Cond {
        operands.iter().fold(Cond::FALSE, |flawed, &parts| {
            let (undefined, poison) = (self.has_undefined_bits(parts), self.is_poison(parts));
            let either = self.terms.or(undefined, poison);
            self.terms.or(flawed, either)
        })
    }

    pub fn poisoned(&mut self, parts: Parts, when: Cond, cause: FindingKind) -> Parts {
        let code = self.terms.constant(POISON_WIDTH, cause as u128 + 1);
        let before = parts.poison.unwrap_or_else(|| self.terms.constant(POISON_WIDTH, 0));
        Parts { poison: Some(self.terms.ite(when, code, before)), ..parts }
    }

    pub fn poison_causes(&mut self, parts: Parts, guard: Cond) -> Vec<(Cond, FindingKind)> {
        let Some(code) = parts.poison else { return Vec::new() };
        (self.terms.alternatives(code, guard).into_iter())
            .filter_map(|(when, code)| {
                let index = self.terms.as_u128(code).expect("poison is a choice of constants");
                Some((when, FindingKind::ALL[index.checked_sub(1)? as usize]))
            })
            .collect()
    }

    /// Memory regroups its bytes freely, so it holds poison as undefined bits, which do not spread.
    pub fn storable(&mut self, value: Value, width: u32) -> Value {
        if !matches!(value, Value::Flawed(_)) {
            return value;
        }
        let parts = self.expand(value, width);
        let poison = self.is_poison(parts);
        let mask = self.mask_when(poison, width);
        let undefined = self.either_mask(parts.undefined, mask);
        self.pack(Parts { undefined, poison: None, ..parts })
    }

    pub fn first_poison(&mut self, operands: &[Parts]) -> Option<Term> {
        operands.iter().filter_map(|parts| parts.poison).reduce(|first, second| {
            let is_first = self.terms.non_zero(first);
            self.terms.ite(is_first, first, second)
        })
    }

    /// `result`, wholly undefined if any bit of an operand is.
    pub fn with_flaws_of(&mut self, result: Parts, operands: &[Parts]) -> Parts {
        let width = self.terms.width(result.bits);
        let mut undefined = result.undefined;
        for &operand in operands {
            let any = self.has_undefined_bits(operand);
            let mask = self.mask_when(any, width);
            undefined = self.either_mask(undefined, mask);
        }
        let inherited = Parts { poison: self.first_poison(operands), ..result };
        Parts { undefined, poison: self.first_poison(&[inherited, result]), ..result }
    }

    pub fn binary_with_flaws(&mut self, op: BinaryOp, a: Parts, b: Parts) -> Parts {
        let result = Parts::plain(self.terms.binary(op, a.bits, b.bits));
        let poison = self.first_poison(&[a, b]);
        let Some(either) = self.either_mask(a.undefined, b.undefined) else {
            return Parts { poison, ..result };
        };
        let undefined = match op {
            BinaryOp::Xor => either,
            BinaryOp::And | BinaryOp::Or => {
                let (open_a, open_b) = (self.undecisive(op, a), self.undecisive(op, b));
                let open = self.terms.binary(BinaryOp::And, open_a, open_b);
                self.terms.binary(BinaryOp::And, either, open)
            }
            // Carries travel upwards only.
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => {
                let zero = self.terms.constant(self.terms.width(either), 0);
                let above = self.terms.sub(zero, either);
                self.terms.binary(BinaryOp::Or, either, above)
            }
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => {
                let undefined = a.undefined.map(|mask| self.terms.binary(op, mask, b.bits));
                return self.with_flaws_of(Parts { undefined, poison, ..result }, &[b]);
            }
            _ => return self.with_flaws_of(result, &[a, b]),
        };
        Parts { undefined: Some(undefined), poison, ..result }
    }

    /// The bits that do not settle an `and` or `or` on their own.
    fn undecisive(&mut self, op: BinaryOp, parts: Parts) -> Term {
        let neutral = if op == BinaryOp::And { parts.bits } else { self.terms.not(parts.bits) };
        parts.undefined.map_or(neutral, |mask| self.terms.binary(BinaryOp::Or, neutral, mask))
    }

    /// Whether the undefined bits of two integers can change how they compare.
    pub fn comparison_is_undefined(&mut self, op: Comparison, a: Parts, b: Parts) -> Cond {
        let Some(either) = self.either_mask(a.undefined, b.undefined) else { return Cond::FALSE };
        let any = self.terms.non_zero(either);
        let open = match op {
            Comparison::Eq | Comparison::Ne => {
                let differing = self.terms.binary(BinaryOp::Xor, a.bits, b.bits);
                let defined = self.terms.not(either);
                let differing = self.terms.binary(BinaryOp::And, differing, defined);
                !self.terms.non_zero(differing)
            }
            _ => {
                let ((least_a, most_a), (least_b, most_b)) =
                    (self.extremes(op, a), self.extremes(op, b));
                let can_hold = self.terms.compare(op, least_a, most_b);
                let must_hold = self.terms.compare(op, most_a, least_b);
                self.terms.and(can_hold, !must_hold)
            }
        };
        self.terms.and(any, open)
    }

    /// The least and greatest values, in the order of `op`, that the undefined bits allow.
    fn extremes(&mut self, op: Comparison, parts: Parts) -> (Term, Term) {
        let Some(mask) = parts.undefined else { return (parts.bits, parts.bits) };
        let set = self.terms.binary(BinaryOp::Or, parts.bits, mask);
        let cleared = self.terms.binary(BinaryOp::Xor, set, mask);
        if matches!(op, Comparison::ULt | Comparison::ULe) {
            return (cleared, set);
        }
        let width = self.terms.width(mask);
        let sign = self.sign_bit(width);
        let open_sign = self.terms.binary(BinaryOp::And, mask, sign);
        let mut flip = |bits: Term| self.terms.binary(BinaryOp::Xor, bits, open_sign);
        (flip(cleared), flip(set))
    }

    pub fn sign_bit(&mut self, width: u32) -> Term {
        let (one, top) =
            (self.terms.constant(width, 1), self.terms.constant(width, (width - 1).into()));
        self.terms.binary(BinaryOp::Shl, one, top)
    }

    pub fn mask_when(&mut self, cond: Cond, width: u32) -> Option<Term> {
        (cond != Cond::FALSE).then(|| {
            let (ones, zero) = (self.terms.ones(width), self.terms.constant(width, 0));
            self.terms.ite(cond, ones, zero)
        })
    }

    fn either_mask(&mut self, a: Option<Term>, b: Option<Term>) -> Option<Term> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.terms.binary(BinaryOp::Or, a, b)),
            _ => a.or(b),
        }
    }

    /// Gives undefined bits and poison an arbitrary but fixed value.
    pub fn freeze(&mut self, value: Value, width: u32, guard: Cond) -> Value {
        if value.is_defined() {
            return value;
        }
        let value = self.storable(value, width);
        let parts = self.expand(value, width);
        let Some(mask) = parts.undefined else { return value };
        let known = self.integer(value, width, guard).bits;
        let arbitrary = self.terms.variable(width);
        let change = self.terms.binary(BinaryOp::And, arbitrary, mask);
        let frozen = Value::Plain(self.terms.binary(BinaryOp::Xor, known, change));
        let (any, intact) = (self.terms.non_zero(mask), self.pack(parts.without_flaws()));
        self.choose(any, frozen, intact, width)
    }
}
