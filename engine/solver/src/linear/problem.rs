//! Logic over linear inequalities between integers. `None` means that a number outgrew `i128`.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::form::{Form, Sum, UNBOUNDED};
use super::fraction::Fraction;
use super::simplex::{Bound, Side, Unknown};
use super::theory::Inequalities;
use crate::sat::{Circuit, Clauses, Wire};
use crate::work::{Budget, Work};

/// What it takes to make a gate with its bounds, and to load it.
const ENCODING: Work = Work::nanos(1500);

#[derive(Default)]
pub struct Problem {
    pub circuit: Circuit,
    clauses: Clauses,
    inequalities: Inequalities,
    /// The unknowns that are not sums of others, with their bounds.
    integers: BTreeMap<Unknown, Form>,
    sums: FxHashMap<Vec<(Unknown, i128)>, Unknown>,
    /// The wires for `unknown <= bound`.
    atoms: BTreeMap<(Unknown, i128), Wire>,
    /// What the SAT solver has yet to be told.
    new_clauses: Vec<Vec<Wire>>,
    new_bounds: Vec<(Wire, Bound)>,
}

impl Problem {
    pub fn integer(&mut self, low: i128, high: i128) -> Form {
        if low == high {
            return low.into();
        }
        let unknown = self.inequalities.simplex.fresh();
        for (side, value) in [(Side::Lower, low), (Side::Upper, high)] {
            if value.abs() < UNBOUNDED {
                self.new_bounds.push((Wire::TRUE, Bound { unknown, side, value }));
            }
        }
        let form = Form { sum: Sum { constant: 0, addends: vec![(unknown, 1)] }, low, high };
        self.integers.insert(unknown, form.clone());
        form
    }

    /// With the bounds that follow from those of its unknowns.
    pub fn form(&self, sum: &Sum) -> Option<Form> {
        let add = |form: Form, (unknown, factor): &(Unknown, i128)| {
            form.plus(*factor, &self.integers[unknown])
        };
        sum.addends.iter().try_fold(sum.constant.into(), add)
    }

    /// For bounds that the form keeps in every solution of the query.
    pub fn narrowed(&mut self, mut form: Form, (low, high): (i128, i128)) -> Option<Form> {
        if form.low < low {
            self.require_at_most(Wire::TRUE, &form.times(-1)?, -low)?;
        }
        if high < form.high {
            self.require_at_most(Wire::TRUE, &form, high)?;
        }
        (form.low, form.high) = (form.low.max(low), form.high.min(high));
        Some(form)
    }

    /// `form <= limit` as a bound on one unknown, which all multiples of the form share. Rounding
    /// it to an integer is what lets rationals refute most claims about strides.
    fn bound(&mut self, form: &Form, limit: i128) -> Option<Bound> {
        let stride = i128::try_from(form.sum.stride()).ok()?;
        let divisor = stride * form.sum.addends[0].1.signum();
        let addends: Vec<(Unknown, i128)> =
            form.sum.addends.iter().map(|&(unknown, factor)| (unknown, factor / divisor)).collect();
        let unknown = match (&addends[..], self.sums.get(&addends)) {
            (&[(unknown, _)], _) | (_, Some(&unknown)) => unknown,
            _ => {
                let sum = self.inequalities.simplex.sum(&addends)?;
                *self.sums.entry(addends).or_insert(sum)
            }
        };
        let value = limit.checked_sub(form.sum.constant)?.div_euclid(stride);
        Some(match divisor {
            1.. => Bound { unknown, side: Side::Upper, value },
            _ => Bound { unknown, side: Side::Lower, value: value.checked_neg()? },
        })
    }

    pub fn at_most(&mut self, form: &Form, limit: i128) -> Option<Wire> {
        if form.sum.addends.is_empty() {
            return Some((form.sum.constant <= limit).into());
        } else if form.high <= limit || limit < form.low {
            return Some((form.high <= limit).into());
        }
        let Bound { unknown, side, value } = self.bound(form, limit)?;
        match side {
            Side::Upper => self.atom(unknown, value),
            Side::Lower => Some(!self.atom(unknown, value.checked_sub(1)?)?),
        }
    }

    pub fn between(&mut self, form: &Form, low: i128, high: i128) -> Option<Wire> {
        let (below, within) = (self.at_most(form, low.checked_sub(1)?)?, self.at_most(form, high)?);
        Some(self.circuit.and(within, !below))
    }

    fn atom(&mut self, unknown: Unknown, value: i128) -> Option<Wire> {
        if let Some(&wire) = self.atoms.get(&(unknown, value)) {
            return Some(wire);
        }
        let (wire, next) = (self.circuit.input(), value.checked_add(1)?);
        self.new_bounds.push((wire, Bound { unknown, side: Side::Upper, value }));
        self.new_bounds.push((!wire, Bound { unknown, side: Side::Lower, value: next }));
        let stronger = self.atoms.range((unknown, i128::MIN)..(unknown, value)).next_back();
        let weaker = self.atoms.range((unknown, next)..=(unknown, i128::MAX)).next();
        self.new_clauses.extend(stronger.map(|(_, &stronger)| vec![!stronger, wire]));
        self.new_clauses.extend(weaker.map(|(_, &weaker)| vec![!wire, weaker]));
        self.atoms.insert((unknown, value), wire);
        Some(wire)
    }

    pub fn require_any(&mut self, wires: Vec<Wire>) {
        self.new_clauses.push(wires);
    }

    /// Says nothing about where `when` is false, and takes no account of the form's own bounds.
    pub fn require_at_most(&mut self, when: Wire, form: &Form, limit: i128) -> Option<()> {
        if form.sum.addends.is_empty() {
            self.require_any(vec![!when, (form.sum.constant <= limit).into()]);
        } else if when != Wire::FALSE {
            let bound = self.bound(form, limit)?;
            self.new_bounds.push((when, bound));
        }
        Some(())
    }

    pub fn require_between(&mut self, when: Wire, form: &Form, ends: (i128, i128)) -> Option<()> {
        self.require_at_most(when, &form.times(-1)?, ends.0.checked_neg()?)?;
        self.require_at_most(when, form, ends.1)
    }

    pub fn require_equal(&mut self, when: Wire, a: &Form, b: &Form) -> Option<()> {
        self.require_between(when, &a.plus(-1, b)?, (0, 0))
    }

    /// Whether there may be a solution; `None` if the budget runs out.
    pub fn may_hold(&mut self, budget: Budget) -> Option<bool> {
        let bounds = self.new_bounds.iter().map(|bound| &bound.0);
        let wires = self.new_clauses.iter().flatten().chain(bounds).copied();
        budget.spend(ENCODING * self.clauses.load(&self.circuit, wires) as u64);
        self.new_clauses.drain(..).for_each(|clause| self.clauses.assert(&clause));
        for (wire, bound) in self.new_bounds.drain(..) {
            self.inequalities.attach(self.clauses.literal(wire).expect("it was loaded"), bound);
        }
        self.clauses.can_hold_in(&mut self.inequalities, &[], budget)
    }

    /// In the latest solution, rounded down.
    pub fn value(&self, form: &Form) -> Option<i128> {
        let simplex = (!self.inequalities.is_lost).then_some(&self.inequalities.simplex)?;
        let add = |sum: Fraction, &(unknown, factor): &(Unknown, i128)| {
            sum.plus(simplex.value(unknown).times(factor.into())?)
        };
        Some(form.sum.addends.iter().try_fold(form.sum.constant.into(), add)?.floor())
    }

    /// Rules out one fraction of the latest solution, or gives `None` if it has none.
    pub fn exclude_fraction(&mut self) -> Option<()> {
        let value = |&unknown| (unknown, self.inequalities.simplex.value(unknown));
        let (unknown, value) = self.integers.keys().map(value).find(|entry| !entry.1.is_whole())?;
        self.atom(unknown, value.floor()).map(drop)
    }
}
