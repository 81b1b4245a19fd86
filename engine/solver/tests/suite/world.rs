//! Random terms and conditions, each beside its values under a list of assignments. The values
//! come from applying the operators one by one, with no help from the term manager.

use fastrand::Rng;
use membound_ops::BinaryOp::*;
use membound_ops::{BinaryOp, Bits, Comparison, Overflow, UnaryOp, mask};
use membound_term::{Array, Budgets, Cond, Model, Order, Term, Terms};

const BINARY: [BinaryOp; 19] = [
    Add, Add, Add, Sub, Sub, Sub, Mul, Mul, UDiv, SDiv, URem, SRem, And, And, Or, Xor, Shl, LShr,
    AShr,
];
pub const COMPARISONS: [Comparison; 6] = {
    use Comparison::*;
    [Eq, Ne, ULt, ULe, SLt, SLe]
};
pub const OVERFLOWS: [Overflow; 6] = {
    use Overflow::*;
    [UAdd, SAdd, USub, SSub, UMul, SMul]
};

#[derive(Clone)]
pub struct Value {
    pub term: Term,
    pub rows: Vec<Bits>,
}

#[derive(Clone)]
pub struct Truth {
    pub cond: Cond,
    pub rows: Vec<bool>,
}

impl Value {
    pub fn width(&self) -> u32 {
        self.rows[0].width()
    }

    pub fn zip<T>(&self, other: &Self, operation: impl Fn(&Bits, &Bits) -> T) -> Vec<T> {
        self.rows.iter().zip(&other.rows).map(|(a, b)| operation(a, b)).collect()
    }
}

pub struct World {
    pub terms: Terms,
    pub random: Rng,
    /// One for each row.
    pub models: Vec<Model>,
    pub values: Vec<Value>,
    pub truths: Vec<Truth>,
    widths: Vec<u32>,
    /// Its bytes follow from the row and the index.
    array: Option<Array>,
}

impl World {
    fn new(seed: u64, rows: usize, widths: Vec<u32>) -> Self {
        let always = Truth { cond: Cond::TRUE, rows: vec![true; rows] };
        let mut terms = Terms::new();
        if seed % 7 < 3 {
            let order = if seed.is_multiple_of(7) { Order::SelectorsFirst } else { Order::AsRead };
            terms.set_budgets(Budgets { cases: 4, order, ..Budgets::default() });
        } else if seed % 7 == 3 {
            terms.set_budgets(Budgets {
                single: 8,
                exact: 4,
                is_circuit: true,
                ..Budgets::default()
            });
        }
        Self {
            terms,
            random: Rng::with_seed(seed),
            models: vec![Model::default(); rows],
            values: Vec::new(),
            truths: vec![always],
            widths,
            array: None,
        }
    }

    /// Three small variables, and a row for each of their assignments.
    pub fn complete(seed: u64, widths: &[u32]) -> Self {
        let mut world = Self::new(seed, 8 * 4 * 5, widths.to_vec());
        let (width, low) =
            (widths[world.random.usize(..widths.len())].clamp(4, 64), world.random.u64(..11));
        let x = world.terms.variable(3);
        let y = world.terms.variable(2);
        let z = world.terms.bounded_variable(width, low, low + 4, low);
        world.assign(x, |_, row| row as u128 % 8);
        world.assign(y, |_, row| row as u128 / 8 % 4);
        world.assign(z, |_, row| row as u128 / 32 + u128::from(low));
        world
    }

    /// Variables of all sizes and an array, and rows that favour edge cases.
    pub fn sampled(seed: u64) -> Self {
        let widths: &[u32] = match seed % 5 {
            0 => &[64],
            1 => &[1, 8, 64],
            2 => &[8, 16, 32],
            3 => &[7, 64, 127, 128],
            _ => &[8, 64, 128, 200],
        };
        let mut world = Self::new(seed, 48, widths.to_vec());
        world.array = Some(world.terms.array());
        for _ in 0..4 {
            let width = world.any_width();
            if width > 64 || world.random.bool() {
                let variable = world.terms.variable(width);
                world.assign(variable, |world, _| world.number(width));
            } else {
                let (a, b) = (world.number(width) as u64, world.number(width) as u64);
                let (low, high) = (a.min(b), a.max(b));
                let variable = world.terms.bounded_variable(width, low, high, low);
                world.assign(variable, |world, _| {
                    let inside = world.random.u64(low..=high);
                    [low, high, inside, low.saturating_add(1).min(high)][world.random.usize(..4)]
                        .into()
                });
            }
        }
        world
    }

    fn assign(&mut self, variable: Term, mut value: impl FnMut(&mut Self, usize) -> u128) {
        let width = self.terms.width(variable);
        let rows: Vec<Bits> =
            (0..self.models.len()).map(|row| Bits::new(width, value(self, row))).collect();
        for (model, bits) in self.models.iter_mut().zip(&rows) {
            model.set_bits(&self.terms, variable, bits.clone());
        }
        self.values.push(Value { term: variable, rows });
    }

    fn any_width(&mut self) -> u32 {
        self.widths[self.random.usize(..self.widths.len())]
    }

    fn number(&mut self, width: u32) -> u128 {
        let power = 1u128 << self.random.u32(..width.min(128));
        let small = 1u128 << self.random.u32(..5);
        mask(width)
            & match self.random.u32(..12) {
                0..4 => self.random.u128(..13),
                4 => self.random.u128(..5).wrapping_neg(),
                5 => power,
                6 => power - 1,
                7 => small.wrapping_neg(),
                8 => small,
                9 => (mask(width) / 2).wrapping_add(self.random.u128(..3)),
                _ => self.random.u128(..),
            }
    }

    fn constant(&mut self, bits: Bits) -> Value {
        Value { term: self.terms.bits(bits.clone()), rows: vec![bits; self.models.len()] }
    }

    /// Mostly a recent one, so that terms grow deep.
    pub fn value(&mut self) -> Value {
        let count = self.values.len();
        let first = if self.random.bool() { count.saturating_sub(4) } else { 0 };
        self.values[self.random.usize(first..count)].clone()
    }

    pub fn truth(&mut self) -> Truth {
        let count = self.truths.len();
        let first = if self.random.bool() { count.saturating_sub(4) } else { 0 };
        let Truth { cond, rows } = self.truths[self.random.usize(first..count)].clone();
        match self.random.bool() {
            true => Truth { cond, rows },
            false => Truth { cond: !cond, rows: rows.iter().map(|holds| !holds).collect() },
        }
    }

    /// A second operand for `first`.
    pub fn partner(&mut self, first: &Value) -> Value {
        let width = first.width();
        match self.random.u32(..8) {
            0..3 => {
                let number = self.number(width);
                self.constant(Bits::new(width, number))
            }
            3 => {
                let taken = first.rows[self.random.usize(..first.rows.len())].clone();
                self.constant(taken)
            }
            _ => {
                let value = self.value();
                self.resize(value, width)
            }
        }
    }

    pub fn pair(&mut self) -> (Value, Value) {
        let (value, width) = (self.value(), self.any_width());
        let keep = self.widths.contains(&value.width()) && self.random.u32(..4) > 0;
        let a = if keep { value } else { self.resize(value, width) };
        let b = self.partner(&a);
        if self.random.u32(..5) == 0 { (b, a) } else { (a, b) }
    }

    fn resize(&mut self, value: Value, width: u32) -> Value {
        let rows = value.rows.iter();
        let (term, rows) = if width < value.width() {
            let low =
                if self.random.bool() { 0 } else { self.random.u32(..=value.width() - width) };
            (
                self.terms.extract(value.term, low, width),
                rows.map(|a| a.extract(low, width)).collect(),
            )
        } else if self.random.u32(..4) == 0 {
            (
                self.terms.sign_extend(value.term, width),
                rows.map(|a| a.sign_extend(width)).collect(),
            )
        } else {
            (
                self.terms.zero_extend(value.term, width),
                rows.map(|a| a.zero_extend(width)).collect(),
            )
        };
        Value { term, rows }
    }

    /// Adds one random term or condition.
    pub fn grow(&mut self) {
        if self.random.u32(..3) == 0 {
            let truth = self.new_truth();
            self.truths.push(truth);
        } else {
            let value = self.new_value();
            if !self.terms.is_constant(value.term) {
                self.values.push(value);
            } else {
                let constant = self.terms.as_bits(value.term);
                assert!(value.rows.iter().all(|row| Some(row) == constant), "a wrong constant");
            }
        }
    }

    fn new_truth(&mut self) -> Truth {
        let (p, q) = (self.truth(), self.truth());
        let both = p.rows.iter().zip(&q.rows);
        let (cond, rows) = match self.random.u32(..10) {
            0..3 => (self.terms.and(p.cond, q.cond), both.map(|(p, q)| p & q).collect()),
            3 => (self.terms.or(p.cond, q.cond), both.map(|(p, q)| p | q).collect()),
            4 => {
                let ((a, b), op) = (self.pair(), OVERFLOWS[self.random.usize(..6)]);
                (self.terms.overflows(op, a.term, b.term), a.zip(&b, |a, b| op.on_bits(a, b)))
            }
            _ => {
                let ((a, b), op) = (self.pair(), COMPARISONS[self.random.usize(..6)]);
                (self.terms.compare(op, a.term, b.term), a.zip(&b, |a, b| op.on_bits(a, b)))
            }
        };
        Truth { cond, rows }
    }

    fn new_value(&mut self) -> Value {
        let (a, b) = self.pair();
        let (width, truth) = (a.width(), self.truth());
        let (term, rows) = match (self.random.u32(..20), self.array) {
            (0..3, _) => {
                let (a, b) = if self.random.bool() { (a, b) } else { (self.partner(&a), b) };
                let chosen =
                    |(row, &holds): (usize, &bool)| if holds { &a } else { &b }.rows[row].clone();
                (
                    self.terms.ite(truth.cond, a.term, b.term),
                    truth.rows.iter().enumerate().map(chosen).collect(),
                )
            }
            (3, _) => (
                self.terms.bit(truth.cond),
                truth.rows.iter().map(|&p| Bits::new(1, p.into())).collect(),
            ),
            (4, _) => {
                use UnaryOp::*;
                let choices = [CountOnes, LeadingZeros, TrailingZeros, ReverseBits, SwapBytes];
                let op = choices[self.random.usize(..if width % 8 == 0 { 5 } else { 4 })];
                (self.terms.unary(op, a.term), a.rows.iter().map(|a| op.on_bits(a)).collect())
            }
            (5 | 6, _) if width > 1 => {
                // The top of one term on the bottom of another, or of the same.
                let (cut, b) =
                    (self.random.u32(1..width), if self.random.bool() { &a } else { &b });
                let high = self.terms.extract(a.term, cut, width - cut);
                let low = self.terms.extract(b.term, 0, cut);
                let rows = a.zip(b, |a, b| a.extract(cut, width - cut).concat(&b.extract(0, cut)));
                (self.terms.concat(high, low), rows)
            }
            (7, Some(array)) => return self.read(array, b),
            _ => {
                let op = BINARY[self.random.usize(..BINARY.len())];
                (self.terms.binary(op, a.term, b.term), a.zip(&b, |a, b| op.on_bits(a, b)))
            }
        };
        Value { term, rows }
    }

    fn read(&mut self, array: Array, index: Value) -> Value {
        let index = self.resize(index, 64);
        let mut rows = Vec::new();
        for (row, (model, index)) in self.models.iter_mut().zip(&index.rows).enumerate() {
            let index = index.low_u128() as u64;
            let byte = Rng::with_seed(index ^ (row as u64) << 20).u8(..);
            model.set_byte(array, index, byte);
            rows.push(Bits::new(8, byte.into()));
        }
        Value { term: self.terms.select(array, index.term), rows }
    }
}
