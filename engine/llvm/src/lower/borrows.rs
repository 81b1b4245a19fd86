//! What decides which pointer may access what: promises of parameters, rustc's retags, and casts
//! that expose a pointer.

use std::sync::Arc;

use membound_ir::{
    AccessMode, Align, Borrow, Flags, Inst, Origin, Passing, Reference, Style, std_name,
};
use membound_ops::BinaryOp;
use smallvec::smallvec;

use super::{Lanes, Lowerer, Result, Scalar};
use crate::attributes::Traits;
use crate::ffi::{Block, Opcode, Value};
use crate::retags::{self, Retag, Site};
use crate::value_types::{Kind, Tail, Target, ValueType};

impl Lowerer<'_> {
    /// What LLVM has inferred to be `readonly` is so, and the room for a result is the compiler's.
    pub(super) fn bind_promises(&mut self, lanes: Lanes, traits: &Traits) -> Lanes {
        let Traits { is_exclusive, is_read_only, passing, .. } = *traits;
        let binds = is_exclusive || is_read_only && self.draft.style == Style::AsWritten;
        match lanes[..] {
            [pointer] if binds && passing == Passing::Direct && self.origin != Origin::Model => {
                let has_retag = retags::are_in(self.function.module());
                let borrow = Borrow::Parameter { is_exclusive, is_read_only, has_retag };
                let none = self.int(pointer.width, 0);
                smallvec![self.derive(borrow, pointer, none)]
            }
            _ => lanes,
        }
    }

    pub(super) fn derive(&mut self, borrow: Borrow, pointer: Scalar, len: Scalar) -> Scalar {
        let (src, len) = (pointer.operand, len.operand);
        self.define(pointer.width, |dst| Inst::Retag { borrow, dst, src, len })
    }

    /// std's MIR was optimised with no regard for retags, so only those of its parameters count.
    fn heeds(&self, retag: &Retag) -> bool {
        retag.is_protected || !self.is_of_std
    }

    pub(super) fn retag(&mut self, call: Value, site: Site) -> Result<Lanes> {
        let retag = Retag::of(call).ok_or("a retag of an unknown form")?;
        let (operand, width) = (self.scalar(call.operand(0))?, self.pointer_width());
        if !self.heeds(&retag) {
            return Ok(if site == Site::Register { smallvec![operand] } else { Lanes::new() });
        }
        let kind = match (retag.is_box, retag.is_mutable) {
            (true, _) => Reference::Box,
            (false, true) => Reference::Mutable,
            (false, false) => Reference::Shared,
        };
        let outside_cells = (!retag.is_freeze).then(|| Arc::new(retag.outside_cells()));
        let borrow = Borrow::Reference { kind, is_protected: retag.is_protected, outside_cells };
        let len = self.borrowed_len(call, site, retag.size)?;
        if site == Site::Register {
            return Ok(smallvec![self.derive(borrow, operand, len)]);
        }
        // As a load and a store, it lets the slot become registers. The place may be packed.
        let old = self.load_as(AccessMode::Inspection, width, operand, 0, Align(0));
        let new = self.derive(borrow, old, len);
        self.store_as(AccessMode::Inspection, new, operand, 0, Align(0));
        Ok(Lanes::new())
    }

    /// rustc gives only the size of the part that has a fixed one. That of a slice is found where
    /// the pointer is kept in a variable, as each parameter is.
    fn borrowed_len(&mut self, call: Value, site: Site, fixed: u64) -> Result<Scalar> {
        let width = self.pointer_width();
        let (fixed, word) = (self.int(width, fixed.into()), u64::from(width / 8));
        let store = call.users().find(|it| it.opcode() == Opcode::Store && it.operand(0) == call);
        let place = match site {
            Site::Register => store.map(|store| store.operand(1)),
            Site::Memory => Some(call.operand(0)),
        };
        let Some((slot, offset)) = place.map(slot_and_offset) else { return Ok(fixed) };
        let Some([head, element]) = self.slice_sizes_at(slot, offset) else { return Ok(fixed) };
        let count = match store {
            None => {
                let place = self.scalar(call.operand(0))?;
                self.load_as(AccessMode::Inspection, width, place, word as u32, Align(0))
            }
            Some(store) => {
                let following = std::iter::successors(store.next(), |inst| inst.next());
                let second = following.take(2).find(|it| {
                    it.opcode() == Opcode::Store
                        && slot_and_offset(it.operand(1)) == (slot, offset + word)
                });
                // What has been lowered, and is used below this call, is defined above it.
                match second.map(|it| self.scalar(it.operand(0))) {
                    Some(Ok(count)) if count.width == width => count,
                    _ => return Ok(fixed),
                }
            }
        };
        let [head, element] = [head, element].map(|size| self.int(width, size.into()));
        let tail = self.flagged(BinaryOp::Mul, Flags::NONE, count, element);
        Ok(self.flagged(BinaryOp::Add, Flags::NONE, head, tail))
    }

    /// Of what comes before the slice, and of one element. rustc's own size is rounded up.
    fn slice_sizes_at(&mut self, slot: Value, offset: u64) -> Option<[u64; 2]> {
        let variable = self.variable_in(slot).filter(|it| it.fills_slot())?;
        let ty = self.importer.layouts.value_types.of(variable.ty()?);
        let target = target_at(&ty, offset)?;
        match target.tail {
            Some(Tail::Slice(size)) => Some([target.size, size]),
            Some(Tail::Str) => Some([0, 1]),
            _ => None,
        }
    }

    /// Where a `switch` goes on, if all that it chooses among is retags that do not count.
    pub(super) fn idle_switch_end(&self, switch: Value) -> Option<Block> {
        let (end, mut retags) = retags::chosen_by(switch)?;
        retags.all(|retag| retag.is_some_and(|it| !self.heeds(&it))).then_some(end)
    }

    /// std keeps to strict provenance, and rustc's own checks only compare an address and report it.
    pub(super) fn note_exposure(&mut self, cast: Value, pointer: Scalar) {
        let compares = |user: Value| user.opcode() == Opcode::ICmp;
        let only_looks = |user: Value| match user.opcode() {
            Opcode::And => user.users().all(compares),
            Opcode::Sub => (0..2).all(|at| user.operand(at).operation() == Opcode::PtrToInt),
            Opcode::Call => user.next().is_some_and(|next| next.opcode() == Opcode::Unreachable),
            _ => compares(user),
        };
        let exposes = match self.is_of_std {
            true => self.is_std_function(std_name::EXPOSE),
            false => !cast.is_instruction() || !cast.users().all(only_looks),
        };
        if exposes && self.origin != Origin::Model {
            self.push(Inst::Expose { src: pointer.operand });
        }
    }
}

fn slot_and_offset(place: Value) -> (Value, u64) {
    let is_field = place.is_instruction()
        && place.opcode() == Opcode::GetElementPtr
        && place.operand_count() == 2
        && place.gep_type().int_width() == Some(8);
    match is_field.then(|| place.operand(1).as_u64()).flatten() {
        Some(step) => {
            let (slot, offset) = slot_and_offset(place.operand(0));
            (slot, offset.wrapping_add(step))
        }
        None => (place, 0),
    }
}

/// What the pointer at this offset of every value of the type points to.
fn target_at(ty: &ValueType, offset: u64) -> Option<&Target> {
    if let (Kind::Pointer(pointer), 0) = (&ty.kind, offset) {
        return Some(&pointer.target);
    }
    ty.fields().iter().find_map(|field| {
        let within = offset.checked_sub(field.offset).filter(|&it| it < field.ty.size)?;
        target_at(&field.ty, within)
    })
}
