//! Assignments for which rustc stores more or less than the value has.

use super::Planner;
use crate::ffi::{Opcode, Value};
use crate::lower::values::Check;
use crate::lower::values::alignment::Point;
use crate::lower::values::homes::Home;
use crate::lower::values::padding::has_padding;
use crate::mir::{Action, Operand, Place, Source, Statement};
use crate::value_types::{Field, Kind, ValueType};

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
    /// Rust 1.99 stores a few constants as one integer, with zeros for the padding between them.
    /// Gives a check, and the instruction that it comes before.
    pub(super) fn merged_store(&mut self, point: Point) -> Option<(Check, Value)> {
        let statement = self.body.statement(point);
        let (Action::Assign(to, Source::Aggregate(fields)), Some(at)) =
            (&statement.action, statement.position)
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
        let store = slot.users().filter(is_whole).find(|&it| self.position_of(it) == Some(at))?;
        Some((Check::ResetPadding(slot.into(), ty), store.next()?))
    }

    /// rustc stores nothing for a constant that is all uninitialized, from Rust 1.99 on not as a field
    /// either, nor for the rest of a union. The MIR does not say what a constant holds, so the place is
    /// made uninitialized before whatever is stored. Gives no check if that is needed and cannot be had.
    pub(super) fn skipped_store(&mut self, point: Point) -> Option<(Option<Check>, Value)> {
        let Action::Assign(place, source) = &self.body.statement(point).action else { return None };
        let (has_constant, is_aggregate) = match source {
            Source::Constant => (true, false),
            Source::Aggregate(fields) => (fields.contains(&Operand::OtherConstant), true),
            _ => return None,
        };
        (!self.begins_life_of(place, point)).then_some(())?;
        let ty = self.type_of(place).filter(|ty| ty.size > 0)?;
        let may_skip = match (has_constant, is_aggregate) {
            (true, true) => may_have_undefined_field(&ty),
            (true, false) => may_be_all_undefined(&ty),
            (false, _) => matches!(ty.kind, Kind::Union(_)),
        };
        may_skip.then_some(())?;
        if let Some((address, start)) = self.address_of(place).zip(self.start_of(point)) {
            return Some((Some(Check::Undefine(address, ty.size)), start));
        }
        let is_lost = has_constant && self.may_overwrite(place) && !self.is_stored(point)?;
        Some((None, *self.alignment.ends.get(&point).filter(|_| is_lost)?))
    }

    /// Whether as much is written at its position as all the statements there ask for.
    fn is_stored(&mut self, point: Point) -> Option<bool> {
        let (run, at) = (self.alignment.run_of(point)?, self.body.statement(point).position);
        let own = run.code().filter(|&it| self.position_in_mir(it) == at);
        let written: u64 = own.filter_map(|it| self.bytes_assigned(it)).sum();
        let alike = run.points.iter().map(|&it| self.body.statement(it));
        let asked = alike.filter(|it| it.position == at).map(|it| self.bytes_asked(it));
        Some(asked.sum::<Option<u64>>().is_some_and(|asked| written >= asked))
    }

    fn bytes_asked(&mut self, statement: &Statement) -> Option<u64> {
        let (Action::Assign(place, source), true) =
            (&statement.action, self.is_assignment(statement))
        else {
            return Some(0);
        };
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
