//! Assignments of constants, for which rustc stores more or less than the value has.
//!
//! Their instructions are told from those around them by their positions in the source.

use std::rc::Rc;

use super::Planner;
use crate::ffi::{Opcode, Value};
use crate::lower::values::Check;
use crate::lower::values::alignment::{Point, code_from};
use crate::lower::values::body::{blocks, instructions};
use crate::lower::values::homes::{Base, Home, LONGEST_CHAIN};
use crate::lower::values::padding::has_padding;
use crate::mir::{Action, Local, Operand, Place, Source, Statement};
use crate::value_types::{Kind, ValueType};

type Position = (u32, u32);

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

fn is_write(inst: Value) -> bool {
    match inst.opcode() {
        Opcode::Store => !inst.operand(1).name().contains(".dbg.spill"),
        Opcode::Call => inst.callee().name().starts_with("llvm.mem"),
        _ => false,
    }
}

fn has_constant_field(action: &Action) -> bool {
    matches!(action, Action::Assign(_, Source::Aggregate(fields))
        if fields.len() > 1 && fields.contains(&Operand::OtherConstant))
}

/// All of it, as one integer.
fn is_store_of(inst: Value, ty: &ValueType) -> bool {
    inst.opcode() == Opcode::Store
        && inst.operand(0).ty().int_width().is_some_and(|bits| u64::from(bits) == ty.size * 8)
}

fn may_access_variable(inst: Value) -> bool {
    match inst.opcode() {
        // That is the result, which is loaded to be returned.
        Opcode::Load => inst.operand(0).name() != "_0",
        Opcode::Call => true,
        _ => is_write(inst),
    }
}

impl Planner<'_> {
    /// Gives a check, and the instruction that it comes before.
    pub(super) fn constant(&mut self, function: Value, point: Point) -> Option<(Check, Value)> {
        let statement = &self.body.blocks[point.0].statements[point.1];
        let (Action::Assign(place, source), Some(at)) = (&statement.action, statement.position)
        else {
            return None;
        };
        match source {
            Source::Aggregate(fields) => {
                let has_constant = has_constant_field(&statement.action);
                let merged = place.as_local().and_then(|to| self.merged_store(to, fields, at));
                merged.or_else(|| {
                    has_constant.then(|| self.skipped_field(function, place, point, at))?
                })
            }
            Source::Constant => self.skipped_store(function, place, point, at),
            _ => None,
        }
    }

    /// Rust 1.99 stores a few constants as one integer, with zeros for the padding between them.
    fn merged_store(
        &mut self,
        to: Local,
        fields: &[Operand],
        at: Position,
    ) -> Option<(Check, Value)> {
        fields.iter().all(|field| !matches!(field, Operand::Place(_))).then_some(())?;
        let (Home::Memory(slot), ty) = self.value(to)? else { return None };
        has_padding(&ty).then_some(())?;
        let distance = |user: Value| {
            user.is_instruction().then_some(())?;
            let (line, column) = user.source_position()?;
            // MIR counts characters, and debug info bytes.
            (is_store_of(user, &ty) && line == at.0 && !self.is_of_another((line, column), at))
                .then(|| (column.abs_diff(at.1), user))
        };
        let (_, store) = slot.users().filter_map(distance).min_by_key(|it| it.0)?;
        Some((Check::ResetPadding(Base::Is(slot), 0, ty), store.next()?))
    }

    /// rustc stores nothing if all of a constant is uninitialized, and only that shows such a one.
    fn skipped_store(
        &mut self,
        function: Value,
        place: &Place,
        point: Point,
        at: Position,
    ) -> Option<(Check, Value)> {
        let (ty, offset) = self.target_of(place)?;
        (ty.size > 0 && may_be_all_undefined(&ty)).then_some(())?;
        let end = *self.alignment.ends.get(&point)?;
        (!self.begins_life_of(place, point) && !self.may_store(function, end, at)).then_some(())?;

        let write = self.place_of(function, point, end).and_then(|before| {
            // The address is still computed.
            let address = before.previous().filter(|it| {
                it.opcode() == Opcode::GetElementPtr
                    && it.source_position() == Some(at)
                    && it.users().next().is_none()
                    && (offset.is_none() || self.count_at(at) == 1)
            });
            let (base, offset) = match address {
                Some(address) => (Base::Is(address), 0),
                None => (self.homes.base_of(place, &self.types)?, offset?),
            };
            Some((Check::Undefine(base, offset, ty.size), before))
        });
        write.or_else(|| self.may_overwrite(place).then_some((Check::LostWrite, end)))
    }

    /// Rust 1.99 stores nothing for a field that is such a constant either. So the whole is made
    /// uninitialized before the other fields are stored.
    fn skipped_field(
        &mut self,
        function: Value,
        place: &Place,
        point: Point,
        at: Position,
    ) -> Option<(Check, Value)> {
        let (ty, offset) = self.target_of(place)?;
        let fields: Vec<&ValueType> = match &ty.kind {
            Kind::Struct(fields) => {
                fields.iter().map(|it| &*it.ty).filter(|it| it.size > 0).collect()
            }
            Kind::Array(element, _) => vec![element; ty.size.checked_div(element.size)? as usize],
            _ => return None,
        };
        let has_such = fields.iter().any(|it| may_be_all_undefined(it));
        (has_such && !self.begins_life_of(place, point)).then_some(())?;
        let mut stores = Vec::from_iter(blocks(function).flat_map(instructions));
        stores.retain(|&it| is_write(it) && it.source_position() == Some(at));
        // A macro may be used twice. The check of an index has this position too.
        let alike = self.body.statements().filter(|it| it.position == Some(at));
        let uses = alike.filter(|it| has_constant_field(&it.action)).count();
        let base = self.homes.base_of(place, &self.types);
        match (stores.first(), base.zip(offset)) {
            (Some(&first), _) if is_store_of(first, &ty) => None,
            (Some(&first), Some((base, offset))) if uses == 1 => {
                Some((Check::Undefine(base, offset, ty.size), first))
            }
            (None, _) if may_be_all_undefined(&ty) => {
                self.skipped_store(function, place, point, at)
            }
            _ if stores.len() < fields.len() * uses && self.may_overwrite(place) => {
                Some((Check::LostWrite, *self.alignment.ends.get(&point)?))
            }
            _ => None,
        }
    }

    /// A variable with one assignment may have no memory at all.
    fn may_overwrite(&self, place: &Place) -> bool {
        let assigns = |it: &&Statement| matches!(&it.action, Action::Assign(to, _) if to == place);
        place.as_local().is_none_or(|local| local <= self.body.parameters)
            || self.body.statements().filter(assigns).count() > 1
    }

    fn target_of(&mut self, place: &Place) -> Option<(Rc<ValueType>, Option<u64>)> {
        let at = self.types.locate(place)?;
        Some((self.value_types.of(at.ty?), at.offset))
    }

    fn begins_life_of(&self, place: &Place, (block, index): Point) -> bool {
        let previous =
            index.checked_sub(1).map(|it| &self.body.blocks[block].statements[it].action);
        place.as_local().is_some_and(|local| {
            self.body.name_of(local).is_none() || previous == Some(&Action::StorageLive(local))
        })
    }

    fn is_of_another(&self, position: Position, own: Position) -> bool {
        let writes = |it: &&Statement| matches!(it.action, Action::Assign(..) | Action::Call(_));
        let mut positions = self.body.statements().filter(writes).filter_map(|it| it.position);
        position != own && positions.any(|it| it == position)
    }

    /// Whether a write on that line, or in the block of `end`, is not known to be another statement's.
    fn may_store(&self, function: Value, end: Value, at: Position) -> bool {
        blocks(function).any(|block| {
            let is_near = end.block() == block;
            let mut positions =
                instructions(block).filter(|&it| is_write(it)).filter_map(Value::source_position);
            positions.any(|it| (is_near || it.0 == at.0) && !self.is_of_another(it, at))
        })
    }

    /// The first instruction of the later statements. None if an access may be of either side, as where
    /// a macro is used twice.
    fn place_of(&self, function: Value, (block, index): Point, end: Value) -> Option<Value> {
        let all = &self.body.blocks;
        let chain = std::iter::successors(all.get(block), |it| all.get(it.next?));
        let later = chain.take(LONGEST_CHAIN).flat_map(|it| &it.statements).skip(index + 1);
        let later: Vec<Position> = later.filter_map(|it| it.position).collect();
        // Any other block is the rest of a loop or a switch that rustc has added.
        let is_of_mir = |name: &str| name == "start" || name.starts_with("bb");
        let mut starts = blocks(function).filter(|it| is_of_mir(&it.as_value().name()));
        let start = starts.find(|&it| code_from(it).any(|inst| inst == end))?;
        let before: Vec<Value> = code_from(start).take_while(|&it| it != end).collect();
        let mut first = end;
        for inst in before.into_iter().rev() {
            let Some(position) = inst.source_position() else { continue };
            let total = self.count_at(position);
            match later.iter().filter(|&&it| it == position).count() {
                0 if total > 0 => return Some(first),
                count if count == total && count > 0 => first = inst,
                _ if may_access_variable(inst) => return None,
                _ => {}
            }
        }
        Some(first)
    }

    fn count_at(&self, position: Position) -> usize {
        self.body.statements().filter(|it| it.position == Some(position)).count()
    }
}
