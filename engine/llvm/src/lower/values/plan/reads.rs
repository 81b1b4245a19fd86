//! Reads of what may have been written as another type: through a pointer, or to a union.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Planner, checks_itself};
use crate::lower::values::Check;
use crate::lower::values::homes::{Home, Homes};
use crate::lower::values::validity::{Demands, Strings};
use crate::mir::{Action, Body, Cast, Local, Place, Source};

/// How a variable can be written by others.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Loan {
    Reference,
    RawPointer,
}

pub(super) fn loans(body: &Body, homes: &Homes) -> FxHashMap<Local, Loan> {
    let (mut loans, converted) = (FxHashMap::default(), converted_references(body, homes));
    for statement in body.statements() {
        let Action::Assign(to, Source::Reference(place) | Source::RawPointer(place)) =
            &statement.action
        else {
            continue;
        };
        let loan = match body.type_of(to.local) {
            ty if ty.starts_with("&mut ") => Loan::Reference,
            ty if ty.starts_with("*mut ") => Loan::RawPointer,
            _ => continue,
        };
        let loan = if converted.contains(&to.local) { Loan::RawPointer } else { loan };
        // A reference that is coerced to a pointer has a temporary of its own.
        let place = match homes.source_of(place.local) {
            Some(Source::Reference(borrowed)) if place.is_indirect() => borrowed,
            _ => place,
        };
        if !place.is_indirect() {
            loans.entry(place.local).and_modify(|it| *it = loan.max(*it)).or_insert(loan);
        }
    }
    loans
}

/// Those that are given to a call which returns a `*mut`, such as `as_mut_ptr`.
fn converted_references(body: &Body, homes: &Homes) -> FxHashSet<Local> {
    let is_raw = |local| body.type_of(local).starts_with("*mut ");
    let calls = (0..body.blocks.len()).filter_map(|block| body.call_ending(block));
    let arguments =
        calls.filter(|it| it.destination.is_some_and(is_raw)).flat_map(|it| &it.arguments);
    let unsized_from = |local| match homes.source_of(local) {
        Some(Source::Cast(Cast::Unsize, from)) => from.as_local().unwrap_or(local),
        _ => local,
    };
    arguments.map(|it| unsized_from(it.local)).collect()
}

impl Planner<'_> {
    pub(super) fn read(&mut self, to: &Place, place: &Place) -> Option<()> {
        if checks_itself(self.body.type_of_place(to), self.word) {
            return None;
        }
        if !place.is_indirect() {
            self.read_of_lent_variable(to, place);
        }
        (!place.steps.is_empty()).then_some(())?;
        if self.is_behind_raw_pointer(place) {
            self.whole_read(place);
        }
        let is_raw = self.is_in_union(place)
            || self.is_behind_raw_pointer(place)
            || self.is_in_unchecked_copy(place);
        let strings = if is_raw { Strings::Borrowed } else { Strings::None };
        (is_raw || place.is_indirect()).then(|| self.require_valid(to, strings))?.map(drop)
    }

    /// A comparison or a pattern reads only the tag, and no value is made.
    pub(super) fn discriminant(&mut self, to: Local, place: &Place) -> Option<()> {
        let is_shared = place.is_indirect() || self.lent.contains_key(&place.local);
        (is_shared || !place.steps.is_empty() && self.is_in_union(place)).then_some(())?;
        let ty = self.type_of(place)?;
        let tag = ty.tag().filter(|it| it.has_gaps())?;
        if let (home @ Home::Registers(_), _) = self.value(to)? {
            self.checks.push(Check::ValidTag(home, tag));
        }
        Some(())
    }

    fn is_in_union(&self, place: &Place) -> bool {
        // Debug info may lack a union that is never a variable.
        let is_named = self.body.type_of(place.local).starts_with(char::is_alphabetic);
        self.types.locate(place).map_or(is_named, |at| at.is_in_union)
    }

    /// A temporary that was read through a pointer, and whose own type is not described.
    fn is_in_unchecked_copy(&mut self, place: &Place) -> bool {
        let source = self.homes.source_of(place.local);
        matches!(source, Some(Source::Read(from)) if self.is_behind_raw_pointer(from))
            && self.types.of_local(place.local, self.value_types).is_none()
    }

    /// Few references end as raw pointers. For those the loads ask enough, unless the type has gaps.
    fn read_of_lent_variable(&mut self, to: &Place, place: &Place) -> Option<()> {
        let loan = *self.lent.get(&place.local)?;
        let ty = self.type_of(to)?;
        (loan == Loan::RawPointer || ty.has_gaps()).then_some(())?;
        match self.address_of(place) {
            Some(address) => {
                self.checks.push(Check::Valid(Home::Part(address), ty, Demands::LEAST))
            }
            None => _ = self.require_valid(to, Strings::None),
        }
        Some(())
    }
}
