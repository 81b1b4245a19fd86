//! Where the value of a MIR local is among the instructions.

mod addresses;
mod folded;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub(super) use self::addresses::{Address, Base};
use super::alignment::{Alignment, is_slot};
use super::types::{Types, primitive_size};
use crate::ffi::{DataLayout, Opcode, Shape, Value};
use crate::mir::{Action, Body, Cast, Literal, Local, Operand, Place, Source, Step, text};

/// One scalar or two, each with its offset in the value.
type Registers = SmallVec<[(u64, Register); 2]>;

/// A chain of moves is short, but nothing else says that a listing has no cycle.
pub(super) const LONGEST_CHAIN: usize = 32;

#[derive(Clone)]
pub(super) enum Home {
    /// At this address.
    Memory(Value),
    /// At a place, such as a field of a coroutine.
    Part(Address),
    Registers(Registers),
}

#[derive(Clone, Copy)]
pub(super) enum Register {
    Value(Value),
    Number { bits: u128, size: u64 },
}

pub(super) struct Homes<'a> {
    body: &'a Body,
    alignment: &'a Alignment,
    data: &'a DataLayout,
    /// What each local is assigned, or none if that happens twice: such a one is kept in memory.
    sources: FxHashMap<Local, Option<&'a Source>>,
}

impl<'a> Homes<'a> {
    pub fn new(body: &'a Body, alignment: &'a Alignment, data: &'a DataLayout) -> Homes<'a> {
        let mut sources = FxHashMap::default();
        for statement in body.statements() {
            if let Action::Assign(place, source) = &statement.action
                && let Some(local) = place.as_local()
            {
                sources.entry(local).and_modify(|first| *first = None).or_insert(Some(source));
            }
        }
        Homes { body, alignment, data, sources }
    }

    pub fn source_of(&self, local: Local) -> Option<&'a Source> {
        *self.sources.get(&local)?
    }

    pub fn is_known(&self, local: Local, types: &Types) -> bool {
        self.find(local, types, LONGEST_CHAIN).is_some()
    }

    /// Of a local whose type has `size` bytes. A slot of another size shows that type to be wrong.
    pub fn of(&self, local: Local, size: u64, types: &Types) -> Option<Home> {
        match self.find(local, types, LONGEST_CHAIN) {
            _ if size == 0 => Some(Home::Registers(Registers::new())),
            Some(Home::Memory(slot)) if is_slot(slot) => {
                (self.data.size(slot.allocated_type()) == size).then_some(Home::Memory(slot))
            }
            // A cast of a wide pointer to a thin one keeps the first half.
            Some(Home::Registers(mut registers)) => {
                registers.retain(|(offset, _)| *offset < size);
                Some(Home::Registers(registers))
            }
            home => home,
        }
    }

    fn find(&self, local: Local, types: &Types, depth: usize) -> Option<Home> {
        if self.body.name_of(local).is_some() {
            let slot = self.alignment.variables.get(&local)?.slot;
            let is_copy = slot.name().contains(".dbg.spill");
            return Some(if is_copy {
                Home::Registers(stored_in(slot))
            } else {
                Home::Memory(slot)
            });
        }
        let named = |half| self.alignment.named.get(&(local, half)).copied();
        let registers = match (named(None), named(Some(0)), named(Some(1))) {
            // A parameter that is named after the result points to the room for it.
            (Some(slot), ..) if is_slot(slot) || local == 0 && !slot.is_instruction() => {
                return Some(Home::Memory(slot));
            }
            (Some(slot), ..) if self.alignment.indirect.contains(&slot) => {
                return Some(Home::Memory(slot));
            }
            (Some(whole), ..) => smallvec![(0, Register::Value(whole))],
            (_, Some(a), Some(b)) => self.pair(Register::Value(a), Register::Value(b)),
            // A value that has a name already, or is a constant, is that of the operand.
            (_, first, second) => {
                let mut registers = self.operands_of(local, types, depth.checked_sub(1)?)?;
                registers.sort_by_key(|(offset, _)| *offset);
                match (first, second, &mut registers[..]) {
                    (None, None, _) => {}
                    (Some(new), _, [(0, old), _]) | (_, Some(new), [(0, _), (_, old)]) => {
                        *old = Register::Value(new);
                    }
                    _ => return None,
                }
                registers
            }
        };
        Some(Home::Registers(registers))
    }

    fn pair(&self, first: Register, second: Register) -> Registers {
        let [(size, _), (_, align)] = [first, second].map(|register| match register {
            Register::Value(it) => (self.data.size(it.ty()), self.data.align(it.ty()).bytes()),
            Register::Number { size, .. } => (size, size),
        });
        smallvec![(0, first), (size.next_multiple_of(align), second)]
    }

    /// The registers of a local that was assigned without any instruction.
    fn operands_of(&self, local: Local, types: &Types, depth: usize) -> Option<Registers> {
        match self.source_of(local)? {
            // A discriminant that needs no instruction is the tag.
            Source::Read(place) | Source::Discriminant(place) => self.read(place, types, depth),
            Source::Literal(literal) => number(literal, types),
            Source::Cast(Cast::Unsize, from) => {
                let (old, new) = (self.body.type_of(from.as_local()?), self.body.type_of(local));
                let registers = self.operand(from, types, depth)?;
                if old == new {
                    return Some(registers);
                }
                // An array becomes a slice. The vtable of a trait object is not to be found.
                text::element(text::pointee(new)?)?;
                let length = types.length(text::element(text::pointee(old)?)?.1?)?;
                let length = Register::Number { bits: length.into(), size: types.word };
                Some(self.pair(registers.first()?.1, length))
            }
            // The pointer is all that a box has in registers, unless it has an allocator too.
            Source::Cast(Cast::BoxToPointer, Operand::Place(field)) => {
                let (_, arguments) = self.body.type_of(field.local).split_once('<')?;
                let is_global = text::split(arguments.strip_suffix('>')?, b',').count() == 1;
                self.read(&field.local.into(), types, depth).filter(|_| is_global)
            }
            Source::Cast(Cast::Transmute, Operand::OtherConstant) => {
                Some(smallvec![(0, Register::Value(self.constant_passed_on(local, types)?))])
            }
            // Any other has an instruction, or was folded.
            Source::Cast(Cast::Integer, from) => {
                let size = |local| primitive_size(self.body.type_of(local), types.word);
                let registers = self.operand(from, types, depth);
                registers.filter(|_| from.as_local().and_then(size) == size(local))
            }
            Source::Cast(_, from) => self.operand(from, types, depth),
            Source::Aggregate(fields) => self.aggregate(local, fields, types, depth),
            // A field that is not the first would have had an instruction, unless that was folded.
            Source::Reference(place) | Source::RawPointer(place) => {
                match (self.find(place.local, types, depth)?, place.is_indirect()) {
                    (Home::Memory(slot), false) => Some(smallvec![(0, Register::Value(slot))]),
                    (Home::Registers(pointer), true) => {
                        let is_computed =
                            matches!(pointer.first()?.1, Register::Value(it) if !it.is_constant());
                        (place.steps.len() == 1 || is_computed).then_some(pointer)
                    }
                    _ => None,
                }
            }
            Source::Constant => Some(smallvec![(0, Register::Value(self.tested_for_null(local)?))]),
            Source::ResultOf(_) | Source::Other => None,
        }
    }

    fn operand(&self, operand: &Operand, types: &Types, depth: usize) -> Option<Registers> {
        match operand {
            Operand::Place(place) => self.read(place, types, depth),
            Operand::Literal(literal) => number(literal, types),
            Operand::OtherConstant => None,
        }
    }

    fn read(&self, place: &Place, types: &Types, depth: usize) -> Option<Registers> {
        // Every member of a union is where the one is that it was made from.
        if let [Step::Field { .. }] = place.steps[..]
            && let Some(Source::Aggregate(fields)) = self.source_of(place.local)
            && let [only] = &fields[..]
            && !self.body.is_borrowed(place.local)
            && let Some(registers) = self.operand(only, types, depth.checked_sub(1)?)
        {
            return Some(registers);
        }
        let home = self.find(place.local, types, depth).filter(|_| !place.is_indirect())?;
        let Home::Registers(whole) = home else { return None };
        if place.steps.is_empty() {
            return Some(whole);
        }
        // Debug info lacks the pair of a sum and its overflow.
        if let ([Step::Field { index: 0, .. }], [first, _]) = (&place.steps[..], &whole[..])
            && let Some(ty) = self.body.type_of(place.local).strip_suffix(", bool)")
            && ty.strip_prefix('(').is_some_and(|it| primitive_size(it, types.word).is_some())
        {
            return Some(smallvec![*first]);
        }
        let field = types.locate(place).filter(|it| it.indices.is_empty())?;
        let (start, size) = (field.offset, field.ty?.size());
        let within = |(offset, register): (u64, Register)| {
            Some((offset.checked_sub(start).filter(|&offset| offset < size)?, register))
        };
        Some(whole.into_iter().filter_map(within).collect())
    }

    fn aggregate(
        &self,
        local: Local,
        fields: &[Operand],
        types: &Types,
        depth: usize,
    ) -> Option<Registers> {
        let written = self.body.type_of(local);
        let parts: Vec<_> = fields.iter().map(|field| self.operand(field, types, depth)).collect();
        // The last field of a tuple stays last.
        if let (true, [Some(first), Some(second)]) = (written.starts_with('('), &parts[..])
            && let ([(0, first)], [(0, second)]) = (&first[..], &second[..])
        {
            return Some(self.pair(*first, *second));
        }
        let members = types.find(written).filter(|ty| ty.shape() == Shape::Struct)?.members();
        let is_struct = members.iter().all(|member| member.shape() != Shape::Variants);
        (is_struct && members.len() == parts.len()).then_some(())?;
        let mut registers = Registers::new();
        for (member, part) in members.into_iter().zip(parts).filter(|(it, _)| it.size() > 0) {
            registers.extend(part?.into_iter().map(|(at, it)| (member.offset() + at, it)));
        }
        Some(registers)
    }
}

fn number(literal: &Literal, types: &Types) -> Option<Registers> {
    let size = primitive_size(&literal.ty, types.word)?;
    Some(smallvec![(0, Register::Number { bits: literal.bits, size })])
}

/// A variable that lives in registers is stored once, for a debugger to find it.
fn stored_in(slot: Value) -> Registers {
    let stored = |at: Value| {
        let store = at.users().find(|it| it.opcode() == Opcode::Store && it.operand(1) == at);
        store.map(|store| Register::Value(store.operand(0)))
    };
    let fields = slot.users().filter(|user| user.opcode() == Opcode::GetElementPtr);
    let second = fields.filter_map(|field| field.operand(1).as_u64().zip(stored(field)));
    stored(slot).map(|first| (0, first)).into_iter().chain(second).collect()
}
