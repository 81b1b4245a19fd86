//! Linear combinations of unknowns. `None` means that a number outgrew `i128`.

use std::collections::BTreeMap;

use super::fraction::greatest_common_divisor;
use super::simplex::Unknown;

/// As a form's `high`, and negated as its `low`, this means that there is no such bound.
pub const UNBOUNDED: i128 = i128::MAX;

/// A constant plus multiples of unknowns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    pub constant: i128,
    /// Sorted, and without zeros.
    pub addends: Vec<(Unknown, i128)>,
}

impl Sum {
    /// The greatest number that divides all factors.
    pub fn stride(&self) -> u128 {
        self.addends.iter().map(|it| it.1.unsigned_abs()).fold(0, greatest_common_divisor)
    }

    /// Divided and rounded down. The divisor is positive, and divides all factors.
    pub fn over(mut self, divisor: i128) -> Sum {
        self.addends.iter_mut().for_each(|addend| addend.1 /= divisor);
        Sum { constant: self.constant.div_euclid(divisor), ..self }
    }

    /// The part that is a multiple of the positive number, and the rest.
    pub fn split(&self, by: i128) -> [Sum; 2] {
        let (multiples, others) = self.addends.iter().partition(|addend| addend.1 % by == 0);
        let rest = self.constant.rem_euclid(by);
        [
            Sum { constant: self.constant, addends: multiples }.over(by),
            Sum { constant: rest, addends: others },
        ]
    }
}

/// A sum with bounds on its value.
#[derive(Clone, Debug)]
pub struct Form {
    pub sum: Sum,
    pub low: i128,
    pub high: i128,
}

impl From<i128> for Form {
    fn from(constant: i128) -> Form {
        Form { sum: Sum { constant, addends: Vec::new() }, low: constant, high: constant }
    }
}

/// Of two bounds. One that is too large to be said becomes none, or weaker.
pub fn product_of_bounds(a: i128, b: i128) -> i128 {
    a.saturating_mul(b).max(-UNBOUNDED)
}

fn sum_of_upper_bounds(a: i128, b: i128) -> i128 {
    if a.max(b) == UNBOUNDED { UNBOUNDED } else { a.saturating_add(b).max(-UNBOUNDED) }
}

impl Form {
    /// `self + factor * other`
    pub fn plus(&self, factor: i128, other: &Form) -> Option<Form> {
        let mut addends: BTreeMap<Unknown, i128> = self.sum.addends.iter().copied().collect();
        for &(unknown, multiple) in &other.sum.addends {
            let total = addends.entry(unknown).or_default();
            *total = total.checked_add(multiple.checked_mul(factor)?)?;
        }
        let constant = self.sum.constant.checked_add(other.sum.constant.checked_mul(factor)?)?;
        let addends = addends.into_iter().filter(|addend| addend.1 != 0).collect();
        let [a, b] = [other.low, other.high].map(|end| product_of_bounds(end, factor));
        Some(Form {
            sum: Sum { constant, addends },
            low: -sum_of_upper_bounds(self.low.checked_neg()?, -a.min(b)),
            high: sum_of_upper_bounds(self.high, a.max(b)),
        })
    }

    pub fn times(&self, factor: i128) -> Option<Form> {
        Form::from(0).plus(factor, self)
    }

    pub fn shifted(&self, by: i128) -> Option<Form> {
        self.plus(by, &1.into())
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.sum.addends.is_empty().then_some(self.sum.constant)
    }

    pub fn is_bounded(&self) -> bool {
        -UNBOUNDED < self.low && self.high < UNBOUNDED
    }

    /// How far apart its bounds are.
    pub fn span(&self) -> i128 {
        if self.is_bounded() { self.high.saturating_sub(self.low) } else { UNBOUNDED }
    }

    /// Its bounds divided by a positive number, and rounded down.
    pub fn bounds_over(&self, divisor: i128) -> (i128, i128) {
        let low = if self.low <= -UNBOUNDED { -UNBOUNDED } else { self.low.div_euclid(divisor) };
        (low, if self.high == UNBOUNDED { UNBOUNDED } else { self.high.div_euclid(divisor) })
    }
}
