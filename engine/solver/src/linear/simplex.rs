//! Whether bounds on linear combinations can all hold in the rationals. This is the simplex method
//! of Dutertre and de Moura (CAV 2006), in which bounds come and go and the tableau stays.
//!
//! `None` means that a number outgrew `i128`. The tableau is then of no further use.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use batsat::Lit;

use super::fraction::Fraction;

/// After this many pivots in one check, Bland's rule takes over, which cannot cycle.
const FREE_PIVOTS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unknown(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug)]
pub struct Bound {
    pub unknown: Unknown,
    pub side: Side,
    pub value: i128,
}

pub enum Verdict {
    Feasible,
    /// The reasons of bounds that cannot all hold.
    Conflict(Vec<Lit>),
}

/// Sorted, and without zeros.
type Combination = Vec<(Unknown, Fraction)>;

/// A bound's value and reason.
type Limit = Option<(i128, Lit)>;

struct Column {
    value: Fraction,
    limits: [Limit; 2],
    /// The row that it is the subject of. Without one, its value is within its limits.
    row: Option<usize>,
    /// The rows whose combinations have it.
    users: Vec<usize>,
    /// What it stands for, in unknowns that stand only for themselves.
    meaning: Combination,
}

/// The subject equals the combination.
struct Row {
    subject: Unknown,
    combination: Combination,
}

#[derive(Default)]
pub struct Simplex {
    columns: Vec<Column>,
    rows: Vec<Row>,
    /// Has every subject that is outside its limits.
    suspects: BTreeSet<Unknown>,
    /// How many bounds and entries of rows have been worked on.
    steps: u64,
    replaced: Vec<(Unknown, Side, Limit)>,
}

impl Side {
    fn opposite(self) -> Side {
        if self == Side::Lower { Side::Upper } else { Side::Lower }
    }

    /// How a value beyond a bound on this side compares with it.
    fn beyond(self) -> Ordering {
        if self == Side::Lower { Ordering::Less } else { Ordering::Greater }
    }
}

impl Simplex {
    fn column(&self, unknown: Unknown) -> &Column {
        &self.columns[unknown.0 as usize]
    }

    fn column_mut(&mut self, unknown: Unknown) -> &mut Column {
        &mut self.columns[unknown.0 as usize]
    }

    fn limit(&self, unknown: Unknown, side: Side) -> Limit {
        self.column(unknown).limits[side as usize]
    }

    pub fn value(&self, unknown: Unknown) -> Fraction {
        self.column(unknown).value
    }

    pub fn fresh(&mut self) -> Unknown {
        let unknown = Unknown(self.columns.len() as u32);
        self.columns.push(Column {
            value: Fraction::ZERO,
            limits: [None; 2],
            row: None,
            users: Vec::new(),
            meaning: vec![(unknown, 1.into())],
        });
        unknown
    }

    /// An unknown that equals a sorted sum of fresh ones.
    pub fn sum(&mut self, addends: &[(Unknown, i128)]) -> Option<Unknown> {
        let meaning: Combination =
            addends.iter().map(|&(unknown, factor)| (unknown, factor.into())).collect();
        let (mut combination, mut value) = (Combination::new(), Fraction::ZERO);
        for &(unknown, factor) in &meaning {
            let column = self.column(unknown);
            let expanded = column.row.map_or(&column.meaning, |row| &self.rows[row].combination);
            combination = combine(&combination, factor, expanded, |_, _| ())?;
            value = value.plus(column.value.times(factor)?)?;
        }
        let (subject, row) = (self.fresh(), self.rows.len());
        combination.iter().for_each(|&(unknown, _)| self.column_mut(unknown).users.push(row));
        self.rows.push(Row { subject, combination });
        let column = self.column_mut(subject);
        (column.value, column.row, column.meaning) = (value, Some(row), meaning);
        Some(subject)
    }

    /// What [`retract`](Self::retract) takes to come back to the present bounds.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn retract(&mut self, mark: usize) {
        for (unknown, side, limit) in self.replaced.drain(mark..).rev() {
            self.columns[unknown.0 as usize].limits[side as usize] = limit;
        }
    }

    /// Finds only a conflict with the opposite bound.
    pub fn impose(&mut self, bound: Bound, reason: Lit) -> Option<Verdict> {
        self.steps += 1;
        let Bound { unknown, side, value } = bound;
        let old = self.limit(unknown, side);
        if old.is_some_and(|(old, _)| old.cmp(&value) != side.beyond()) {
            return Some(Verdict::Feasible);
        }
        if let Some((opposite, other)) = self.limit(unknown, side.opposite())
            && opposite.cmp(&value) == side.beyond()
        {
            return Some(Verdict::Conflict(vec![reason, other]));
        }
        self.replaced.push((unknown, side, old));
        self.column_mut(unknown).limits[side as usize] = Some((value, reason));
        if self.value(unknown).compare(value) == side.beyond() {
            match self.column(unknown).row {
                Some(_) => _ = self.suspects.insert(unknown),
                None => self.shift(unknown, self.value(unknown).negated()?.plus(value.into())?)?,
            }
        }
        Some(Verdict::Feasible)
    }

    /// Moves an unknown that is no subject.
    fn shift(&mut self, unknown: Unknown, by: Fraction) -> Option<()> {
        self.steps += 1 + self.column(unknown).users.len() as u64;
        self.column_mut(unknown).value = self.value(unknown).plus(by)?;
        for index in 0..self.column(unknown).users.len() {
            let row = &self.rows[self.column(unknown).users[index]];
            let factor = row.combination[position(&row.combination, unknown)].1;
            let subject = row.subject;
            self.column_mut(subject).value = self.value(subject).plus(factor.times(by)?)?;
            if self.broken_limit(subject).is_some() {
                self.suspects.insert(subject);
            }
        }
        Some(())
    }

    fn broken_limit(&self, unknown: Unknown) -> Option<(Side, i128)> {
        [Side::Lower, Side::Upper].into_iter().find_map(|side| {
            let (limit, _) = self.limit(unknown, side)?;
            (self.value(unknown).compare(limit) == side.beyond()).then_some((side, limit))
        })
    }

    /// Also gives `None` after `most_pivots`.
    pub fn check(&mut self, most_pivots: usize) -> Option<Verdict> {
        let mut pivots = 0;
        while let Some(&subject) = self.suspects.first() {
            let (Some(row), Some((side, limit))) =
                (self.column(subject).row, self.broken_limit(subject))
            else {
                self.suspects.pop_first();
                continue;
            };
            let mut free = self.rows[row].combination.iter().filter(|&&(unknown, factor)| {
                let obstacle = if factor.is_positive() { side.opposite() } else { side };
                self.limit(unknown, obstacle)
                    .is_none_or(|(limit, _)| self.value(unknown).compare(limit).is_ne())
            });
            let chosen = match pivots {
                ..FREE_PIVOTS => free.min_by_key(|entry| self.column(entry.0).users.len()),
                _ if pivots < most_pivots => free.next(),
                _ => return None,
            };
            let Some(&(entering, factor)) = chosen else { return self.conflict(row, side) };
            let gap = self.value(subject).negated()?.plus(limit.into())?;
            self.shift(entering, gap.times(factor.inverse()?)?)?;
            self.pivot(row, entering)?;
            self.suspects.insert(entering);
            pivots += 1;
        }
        Some(Verdict::Feasible)
    }

    /// Makes `entering` the subject of the row, and removes it from all others.
    fn pivot(&mut self, row: usize, entering: Unknown) -> Option<()> {
        let leaving = std::mem::replace(&mut self.rows[row].subject, entering);
        let mut rest = std::mem::take(&mut self.rows[row].combination);
        let inverse = rest.remove(position(&rest, entering)).1.inverse()?;
        let solved = combine(&[(leaving, inverse)], inverse.negated()?, &rest, |_, _| ())?;
        (self.column_mut(leaving).row, self.column_mut(entering).row) = (None, Some(row));
        self.column_mut(leaving).users.push(row);
        for user in std::mem::take(&mut self.column_mut(entering).users) {
            if user == row {
                continue;
            }
            let combination = &mut self.rows[user].combination;
            self.steps += (combination.len() + solved.len()) as u64;
            let factor = combination.remove(position(combination, entering)).1;
            *combination = combine(combination, factor, &solved, |unknown, is_present| {
                let users = &mut self.columns[unknown.0 as usize].users;
                if is_present { users.push(user) } else { users.retain(|&other| other != user) }
            })?;
        }
        self.rows[row].combination = solved;
        Some(())
    }

    /// The bounds that keep the row's subject beyond its limit. They are confirmed from the meanings
    /// alone (Farkas's lemma), so that no mistake in the tableau can yield a proof.
    fn conflict(&self, row: usize, side: Side) -> Option<Verdict> {
        let Row { subject, ref combination } = self.rows[row];
        let (mut residue, mut extreme, mut reasons) =
            (Combination::new(), Fraction::ZERO, Vec::new());
        for &(unknown, factor) in combination.iter().chain(&[(subject, (-1).into())]) {
            let obstacle = if factor.is_positive() { side.opposite() } else { side };
            let (limit, reason) = self.limit(unknown, obstacle)?;
            residue = combine(&residue, factor, &self.column(unknown).meaning, |_, _| ())?;
            extreme = extreme.plus(factor.times(limit.into())?)?;
            reasons.push(reason);
        }
        assert!(residue.is_empty() && extreme.compare(0) == side.beyond(), "a wrong tableau");
        Some(Verdict::Conflict(reasons))
    }
}

fn position(combination: &[(Unknown, Fraction)], unknown: Unknown) -> usize {
    combination.binary_search_by_key(&unknown, |entry| entry.0).expect("the row uses it")
}

/// `base + factor * other`. `changed` hears of each unknown that `base` gains or loses.
fn combine(
    base: &[(Unknown, Fraction)],
    factor: Fraction,
    other: &[(Unknown, Fraction)],
    mut changed: impl FnMut(Unknown, bool),
) -> Option<Combination> {
    let mut sum = Combination::with_capacity(base.len() + other.len());
    let mut base = base.iter().copied().peekable();
    for &(unknown, multiple) in other {
        sum.extend(std::iter::from_fn(|| base.next_if(|entry| entry.0 < unknown)));
        let mut total = factor.times(multiple)?;
        match base.next_if(|entry| entry.0 == unknown) {
            Some((_, own)) => total = total.plus(own)?,
            None => changed(unknown, true),
        }
        if total == Fraction::ZERO { changed(unknown, false) } else { sum.push((unknown, total)) }
    }
    sum.extend(base);
    Some(sum)
}
