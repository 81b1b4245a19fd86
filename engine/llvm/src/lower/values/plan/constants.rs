//! Assignments for which rustc stores more or less than the value has.

use super::Planner;
use crate::ffi::{Opcode, Value};
use crate::lower::values::alignment::Point;
use crate::lower::values::homes::Home;
use crate::lower::values::padding::has_padding;
use crate::lower::values::{Check, Wanted};
use crate::mir::{Action, Operand, Place, Source, Statement};
use crate::value_types::{Field, Kind, ValueType};

const LOST_WRITE: &str = "a write of an uninitialized constant, which rustc leaves out; \
                          call `MaybeUninit::uninit()` in its place";

fn may_be_all_undefined(ty: &ValueType) -> bool {
    match &ty.kind {
        Kind::Anything | Kind::Union(_) => true,
        Kind::Array(element, _) => may_be_all_undefined(element),
        Kind::Struct(fields) | Kind::MayDangle(fields) => {
            fields.iter().all(|field| field.ty.size == 0 || may_be_all_undefined(&field.ty))
        }
        _ => false,
    }
}

fn may_have_undefined_field(ty: &ValueType) -> bool {
    let among =
        |fields: &[Field]| fields.iter().any(|it| it.ty.size > 0 && may_be_all_undefined(&it.ty));
    match &ty.kind {
        Kind::Struct(fields) | Kind::MayDangle(fields) => among(fields),
        Kind::Enum(described) => described.variants.iter().any(|(_, fields)| among(fields)),
        _ => may_be_all_undefined(ty),
    }
}

impl Planner<'_> {
    /// Also gives the instruction that the check comes before.
    pub(super) fn constant(&mut self, point: Point) -> Option<(Wanted, Value)> {
        let merged = self.merged_store(point).map(|(check, before)| (Ok(check), before));
        merged.or_else(|| self.skipped_store(point))
    }

    /// Rust 1.99 stores a few constants as one integer, with zeros for the padding between them.
    fn merged_store(&mut self, point: Point) -> Option<(Check, Value)> {
        let statement = self.body.statement(point);
        let (Action::Assign(to, Source::Aggregate(fields)), Some(at)) =
            (&statement.action, statement.origin)
        else {
            return None;
        };
        fields.iter().all(|field| !matches!(field, Operand::Place(_))).then_some(())?;
        let (Home::Memory(slot), ty) = self.value(to.as_local()?)? else { return None };
        has_padding(&ty).then_some(())?;
        let is_whole = |user: &Value| {
            user.operation() == Opcode::Store
                && user.operand(0).ty().int_width().map(u64::from) == Some(ty.size * 8)
        };
        let store =
            slot.users().filter(is_whole).find(|&it| self.columns.position_of(it) == Some(at))?;
        Some((Check::ResetPadding(slot.into(), ty), store.next()?))
    }

    /// rustc stores nothing for a constant that is all uninitialized, from Rust 1.99 on not as a field
    /// either, nor for the rest of a union. The MIR does not say what a constant holds, so the place is
    /// made uninitialized before whatever is stored.
    fn skipped_store(&mut self, point: Point) -> Option<(Wanted, Value)> {
        let Action::Assign(place, source) = &self.body.statement(point).action else { return None };
        let has_constant = match source {
            Source::Constant => true,
            Source::Aggregate(fields) => fields.contains(&Operand::OtherConstant),
            _ => return None,
        };
        (!self.begins_life_of(place, point)).then_some(())?;
        let ty = self.type_of(place).filter(|ty| ty.size > 0)?;
        let may_skip = match (source, &ty.kind) {
            (Source::Constant, _) => may_be_all_undefined(&ty),
            // `[x; N]` is always stored.
            (Source::Aggregate(all), &Kind::Array(_, count)) if all.len() as u64 != count => false,
            (_, Kind::Union(_)) => true,
            _ => has_constant && may_have_undefined_field(&ty),
        };
        may_skip.then_some(())?;
        if let Some((address, start)) = self.address_of(place).zip(self.start_of(point)) {
            return Some((Ok(Check::Undefine(address, ty.size)), start));
        }
        let is_lost = has_constant && self.may_overwrite(place) && !self.is_stored(point)?;
        Some((Err(LOST_WRITE), *self.alignment.ends.get(&point).filter(|_| is_lost)?))
    }

    /// Whether as much is written at its position as all the statements there ask for. The writes and the
    /// statements that have no match by position, as in a macro of another crate, count as one group.
    fn is_stored(&mut self, point: Point) -> Option<bool> {
        let run = self.alignment.run_of(point)?;
        let statements = || run.points.iter().map(|&it| self.body.statement(it));
        let writes = run
            .code()
            .filter_map(|it| Some((self.columns.position_of(it), self.bytes_assigned(it)?)));
        let writes = Vec::from_iter(writes);
        let assignments = Vec::from_iter(statements().filter(|it| self.is_assignment(it)));
        let group = |at: Option<(u32, u32)>| {
            at.filter(|_| {
                writes.iter().any(|it| it.0 == at) && assignments.iter().any(|it| it.origin == at)
            })
        };
        let own = group(self.body.statement(point).origin);
        let written: u64 = writes.iter().filter(|it| group(it.0) == own).map(|it| it.1).sum();
        let alike = assignments.iter().filter(|it| group(it.origin) == own);
        let asked: Option<u64> = alike.map(|it| self.bytes_asked(&it.action)).sum();
        Some(asked.is_some_and(|asked| written >= asked))
    }

    fn bytes_asked(&mut self, action: &Action) -> Option<u64> {
        let Action::Assign(place, source) = action else { return None };
        let ty = self.type_of(place)?;
        Some(match (source, &ty.kind) {
            (Source::Aggregate(_), Kind::Struct(all)) => all.iter().map(|it| it.ty.size).sum(),
            _ => ty.size,
        })
    }

    /// A variable with one assignment may have no memory at all.
    fn may_overwrite(&self, place: &Place) -> bool {
        let assigns = |it: &&Statement| matches!(&it.action, Action::Assign(to, _) if to == place);
        place.as_local().is_none_or(|local| local <= self.body.parameters)
            || self.body.statements().filter(assigns).count() > 1
    }

    fn begins_life_of(&self, place: &Place, (block, index): Point) -> bool {
        let previous = index.checked_sub(1).map(|it| &self.body.statement((block, it)).action);
        place.as_local().is_some_and(|local| {
            self.body.name_of(local).is_none() || previous == Some(&Action::StorageLive(local))
        })
    }
}
