//! Which locals still own their blocks when the process exits within a function.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Planner;
use crate::ffi::Value;
use crate::lower::values::Check;
use crate::lower::values::alignment::is_slot;
use crate::lower::values::types::primitive_size;
use crate::mir::{Action, Body, Call, Local, Place, Source};

/// The locals whose whole value ends up in a variable, in an argument or behind a pointer.
fn passed_on(body: &Body) -> FxHashSet<Local> {
    let named = (0..body.locals.len()).filter(|&local| body.name_of(local).is_some());
    let (mut pending, mut parts) = (Vec::from_iter(named), FxHashMap::<_, Vec<_>>::default());
    for statement in body.statements() {
        match &statement.action {
            Action::Call(call) => pending.extend(call.arguments.iter().filter_map(Place::as_local)),
            Action::Assign(to, source) if to.is_indirect() => pending.extend(source.whole_locals()),
            Action::Assign(to, source) => {
                parts.entry(to.local).or_default().extend(source.whole_locals())
            }
            _ => {}
        }
    }
    let mut found = FxHashSet::default();
    while let Some(local) = pending.pop() {
        found.insert(local);
        pending.extend(parts.remove(&local).unwrap_or_default());
    }
    found
}

impl Planner<'_> {
    /// The calls whose results stay in temporaries. Where unwinding cannot reach the drop of one,
    /// rustc gives it no slot.
    pub(super) fn owning_calls(&self) -> Vec<Value> {
        let passed_on = passed_on(self.body);
        let may_own = |local| {
            let ty = self.body.type_of(local);
            !ty.starts_with(['*', '&']) && primitive_size(ty, self.word).is_none()
        };
        let calls = self.body.statements().filter_map(|statement| match &statement.action {
            Action::Assign(to, Source::ResultOf(block)) => {
                to.as_local().filter(|&it| may_own(it) && !passed_on.contains(&it))?;
                self.alignment.calls.get(block).copied()
            }
            _ => None,
        });
        calls.collect()
    }

    /// For the variable that is the only argument. A pointer may still read one that was borrowed.
    pub(super) fn vacate_argument(&self, call: &Call) -> Option<Check> {
        let [argument] = &call.arguments[..] else { return None };
        let argument = argument.as_local().filter(|&it| self.body.is_moved_temporary(it))?;
        let Source::Read(place) = self.homes.source_of(argument)? else { return None };
        let local = place.as_local()?;
        let variable = self.alignment.variables.get(&local)?;
        let check = if self.body.is_borrowed(local) { Check::Vacate } else { Check::Clear };
        (variable.fills_slot() && is_slot(variable.slot)).then(|| check(variable.slot))
    }
}
