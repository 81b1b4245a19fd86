//! Turns stack slots into registers, one for each field.
//!
//! A slot qualifies if its address goes nowhere, and every access is at a constant offset, in
//! bounds, aligned and surely within the lifetime: then no check on it could fail. Registers carry
//! undefined bits and provenance as memory does, so the values lose nothing either.

use super::slots::{Place, Slots, Stages};
use crate::{Align, Constant, Draft, Inst, Operand, Reg};

/// Positions in a slot are bits of a `u128`.
const MAX_SLOT_BYTES: u64 = 127;
/// Past these limits one copy is cheaper than the loads and stores that would replace it.
const MAX_COPIED_FIELDS: u32 = 8;
const MAX_UNKNOWN_BYTES: u32 = 16;

/// How a slot divides into fields.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Shape {
    /// Positions at which a field starts or ends.
    cuts: u128,
    /// Positions inside a scalar, where no cut may be.
    inside: u128,
    /// Bytes that belong to a scalar.
    known: u128,
    /// Bytes that are copied or filled.
    copied: u128,
}

fn span(start: u64, length: u64) -> u128 {
    ((1 << length) - 1) << start
}

impl Shape {
    fn is_consistent(self) -> bool {
        self.cuts & self.inside == 0
    }

    /// Adds what `other` says of `length` bytes, which are at `from` there and at `to` here.
    fn learn(mut self, to: u64, other: Shape, from: u64, length: u64) -> Shape {
        let moved = |bits: u128| (bits >> from & span(0, length)) << to;
        self.cuts |= moved(other.cuts);
        self.inside |= moved(other.inside);
        self.known |= moved(other.known);
        self
    }

    /// The start and length of each piece that is ever accessed.
    fn fields(self) -> impl Iterator<Item = (u64, u64)> {
        let mut cuts = self.cuts;
        let pieces = std::iter::from_fn(move || {
            let start = cuts.trailing_zeros();
            cuts &= cuts.wrapping_sub(1);
            (cuts != 0).then(|| (u64::from(start), u64::from(cuts.trailing_zeros() - start)))
        });
        pieces.filter(move |(start, _)| (self.known | self.copied) >> start & 1 == 1)
    }
}

/// Whether any slot was promoted. Needs the blocks in reverse postorder.
pub(super) fn run(draft: &mut Draft) -> bool {
    let slots = Slots::find(draft);
    if slots.slots.is_empty() {
        return false;
    }
    let shapes = slots.slots.iter().map(|slot| (slot.size <= MAX_SLOT_BYTES).then(Shape::default));
    let mut survey = Survey { slots: &slots, shapes: shapes.collect(), copies: Vec::new() };
    slots.walk(draft, |inst, stages| survey.note(draft, inst, stages));
    survey.settle();
    if survey.shapes.iter().all(Option::is_none) {
        return false;
    }

    let mut field = |(offset, length): (u64, u64)| {
        let width = length as u32 * 8;
        Field { offset, width, reg: draft.new_register(width) }
    };
    let fields = survey.shapes.iter().map(|s| s.map(|s| s.fields().map(&mut field).collect()));
    let rewriter = Rewriter { slots: &slots, fields: fields.collect() };
    for (slot, fields) in slots.slots.iter().zip(&rewriter.fields) {
        for field in fields.iter().flatten() {
            super::names::name_field(draft, slot.address, field.offset, field.reg);
        }
    }
    let mut replacement = Vec::new();
    for index in 0..draft.blocks.len() {
        let old = std::mem::take(&mut draft.blocks[index].code);
        let mut code = Vec::with_capacity(old.len());
        for (inst, location) in old {
            match rewriter.replace(draft, &inst, &mut replacement) {
                Some(()) => code.extend(replacement.drain(..).map(|inst| (inst, location))),
                None => code.push((inst, location)),
            }
        }
        draft.blocks[index].code = code;
    }
    true
}

struct Survey<'a> {
    slots: &'a Slots,
    /// By slot; none for one that stays in memory.
    shapes: Vec<Option<Shape>>,
    /// Copies between slots, and their lengths.
    copies: Vec<(Place, Place, u64)>,
}

impl Survey<'_> {
    fn note(&mut self, draft: &Draft, inst: &Inst, stages: &[Stages]) {
        inst.operands(|&operand, _| {
            if self.slots.place(operand).is_some_and(|place| !stages[place.slot].surely_live()) {
                self.reject(operand);
            }
        });
        let length = |len| draft.constants.as_int(len).and_then(|len| u64::try_from(len).ok());
        match *inst {
            Inst::Load { width, align, ptr, offset, .. } => self.scalar(ptr, offset, width, align),
            Inst::Store { width, align, src, ptr, offset, .. } => {
                self.reject(src);
                self.scalar(ptr, offset, width, align);
            }
            Inst::Copy { to_align, from_align, to, from, len, .. } => {
                self.reject(len);
                self.range(to, length(len), to_align);
                self.range(from, length(len), from_align);
                match (self.slots.place(to), self.slots.place(from), length(len)) {
                    (Some(a), Some(b), _) if a.slot == b.slot => self.reject(to),
                    (Some(to), Some(from), Some(length)) => self.copies.push((to, from, length)),
                    _ => {}
                }
            }
            Inst::Fill { align, to, byte, len, .. } => {
                self.reject(len);
                self.range(to, length(len).filter(|_| byte.reg().is_none()), align);
            }
            // With several starts, the pointer might be left over from an earlier lifetime.
            Inst::Offset { dst, .. }
                if self.slots.place(dst).is_some_and(|p| self.slots.slots[p.slot].starts == 1) => {}
            Inst::ClearSlot { .. } => {}
            _ => inst.operands(|&operand, _| self.reject(operand)),
        }
    }

    fn reject(&mut self, pointer: Operand) {
        if let Some(place) = self.slots.place(pointer) {
            self.shapes[place.slot] = None;
        }
    }

    fn scalar(&mut self, pointer: Operand, offset: u32, width: u32, align: Align) {
        let Some(mut place) = self.slots.place(pointer) else { return };
        place.offset += u64::from(offset);
        let length = u64::from(width / 8);
        match &mut self.shapes[place.slot] {
            Some(shape) if width.is_multiple_of(8) && self.slots.fits(place, length, align) => {
                shape.cuts |= 1 << place.offset | 1 << (place.offset + length);
                shape.inside |= span(place.offset + 1, length - 1);
                shape.known |= span(place.offset, length);
            }
            shape => *shape = None,
        }
    }

    fn range(&mut self, pointer: Operand, length: Option<u64>, align: Align) {
        let Some(place) = self.slots.place(pointer) else { return };
        match (&mut self.shapes[place.slot], length) {
            (Some(shape), Some(length @ 1..)) if self.slots.fits(place, length, align) => {
                shape.cuts |= 1 << place.offset | 1 << (place.offset + length);
                shape.copied |= span(place.offset, length);
            }
            (shape, _) => *shape = None,
        }
    }

    /// Gives both ends of each copy the same fields, and rejects the slots without a clear shape.
    fn settle(&mut self) {
        for shape in &mut self.shapes {
            *shape = shape.filter(|shape| shape.is_consistent());
        }
        self.spread();
        for (shape, slot) in self.shapes.iter_mut().zip(&self.slots.slots) {
            let Some(shape) = shape else { continue };
            // Bytes that are only ever copied travel in pieces no larger than a word.
            let step = slot.align.bytes().clamp(4, 8) as usize;
            let words = (0..slot.size).step_by(step).fold(0, |cuts, at| cuts | 1 << at);
            shape.cuts |= words & shape.copied & !shape.known;
        }
        self.spread();
        for shape in &mut self.shapes {
            *shape = shape.filter(|shape| {
                shape.copied == 0
                    || shape.known != 0
                        && (shape.copied & !shape.known).count_ones() <= MAX_UNKNOWN_BYTES
                        && (shape.copied & shape.cuts).count_ones() <= MAX_COPIED_FIELDS
            });
        }
    }

    fn spread(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(a, b, length) in &self.copies {
                for (to, from) in [(a, b), (b, a)] {
                    if let (Some(old), Some(other)) = (self.shapes[to.slot], self.shapes[from.slot])
                    {
                        let new = old.learn(to.offset, other, from.offset, length);
                        self.shapes[to.slot] = new.is_consistent().then_some(new);
                        changed |= new != old;
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Field {
    offset: u64,
    width: u32,
    reg: Reg,
}

struct Rewriter<'a> {
    slots: &'a Slots,
    /// By slot, in order of offset.
    fields: Vec<Option<Vec<Field>>>,
}

impl Rewriter<'_> {
    /// The fields in `length` bytes from `pointer + skip`, with their distance from there, if the
    /// pointer is into a promoted slot.
    fn fields(
        &self,
        pointer: impl Into<Operand>,
        skip: u32,
        length: u64,
    ) -> Option<impl Iterator<Item = (u32, Field)>> {
        let place = self.slots.place(pointer)?;
        let start = place.offset + u64::from(skip);
        let within = move |field: &Field| {
            let distance = field.offset.checked_sub(start).filter(|&distance| distance < length)?;
            Some((distance as u32, *field))
        };
        Some(self.fields[place.slot].as_ref()?.iter().filter_map(within))
    }

    /// Adds to `out` what replaces `inst`, if that touches a promoted slot.
    fn replace(&self, draft: &mut Draft, inst: &Inst, out: &mut Vec<Inst>) -> Option<()> {
        let mut forget = |slot: Operand| {
            for (_, field) in self.fields(slot, 0, u64::MAX)? {
                out.push(Inst::Move { dst: field.reg, src: draft.constant(Constant::Undefined) });
            }
            Some(())
        };
        match *inst {
            Inst::Slot { dst: slot, .. }
            | Inst::BeginSlot { dst: slot, .. }
            | Inst::EndSlot { slot }
            | Inst::Move { dst: slot, .. } => forget(slot.into())?,
            Inst::ClearSlot { slot } => forget(slot)?,
            Inst::Offset { dst, .. } => {
                self.fields[self.slots.place(dst)?.slot].as_ref().map(drop)?
            }
            Inst::Load { dst, ptr, offset, .. } => {
                let field = self.fields(ptr, offset, 1)?;
                out.extend(field.map(|(_, field)| Inst::Move { dst, src: field.reg.into() }));
            }
            Inst::Store { src, ptr, offset, .. } => {
                let field = self.fields(ptr, offset, 1)?;
                out.extend(field.map(|(_, field)| Inst::Move { dst: field.reg, src }));
            }
            Inst::Fill { to, byte, len, .. } => {
                let byte = draft.constants.as_int(byte);
                for (_, field) in self.fields(to, 0, draft.constants.as_int(len)? as u64)? {
                    let value = byte.map_or(Constant::Undefined, |b| repeat(b as u8, field.width));
                    out.push(Inst::Move { dst: field.reg, src: draft.constant(value) });
                }
            }
            Inst::Copy { to_align, from_align, to, from, len, .. } => {
                let length = draft.constants.as_int(len)? as u64;
                match (self.fields(to, 0, length), self.fields(from, 0, length)) {
                    (Some(to), Some(from)) => out.extend(
                        to.zip(from)
                            .map(|(to, from)| Inst::Move { dst: to.1.reg, src: from.1.reg.into() }),
                    ),
                    (Some(to), None) => out.extend(to.map(|(offset, Field { width, reg, .. })| {
                        let align = from_align.at(offset.into());
                        Inst::Load {
                            mode: crate::AccessMode::Plain,
                            width,
                            align,
                            dst: reg,
                            ptr: from,
                            offset,
                        }
                    })),
                    (None, Some(from)) => {
                        out.extend(from.map(|(offset, Field { width, reg, .. })| {
                            let align = to_align.at(offset.into());
                            Inst::Store {
                                mode: crate::AccessMode::Plain,
                                width,
                                align,
                                src: reg.into(),
                                ptr: to,
                                offset,
                            }
                        }))
                    }
                    (None, None) => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }
}

fn repeat(byte: u8, width: u32) -> Constant {
    let word = |index: u32| u64::from_ne_bytes([byte; 8]) >> (64 - (width - index * 64).min(64));
    Constant::Bits { width, words: (0..width.div_ceil(64)).map(word).collect() }
}
