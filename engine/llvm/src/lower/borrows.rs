//! What decides which pointer may access what: promises of parameters, rustc's retags, and casts
//! that expose a pointer.

use std::sync::Arc;

use membound_ir::{AccessMode, Align, Borrow, Inst, Origin, Passing, Reference, Style, std_name};
use smallvec::smallvec;

use super::{Lanes, Lowerer, Result, Scalar};
use crate::attributes::Traits;
use crate::ffi::{Block, Opcode, Value};
use crate::retags::{self, Retag, Site};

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
        let (fixed, mut len) = self.extent_of_target(call, site, &retag)?;
        // Safe code may look at a future that borrows from itself, so that must not count as a read.
        if kind == Reference::Shared && self.may_borrow_coroutine(call, site) {
            len = self.int(width, 0);
        }
        let outside_cells = (!retag.is_freeze).then(|| Arc::new(retag.outside_cells(fixed)));
        let borrow = Borrow::Reference { kind, is_protected: retag.is_protected, outside_cells };
        if site == Site::Register {
            return Ok(smallvec![self.derive(borrow, operand, len)]);
        }
        // As a load and a store, it lets the slot become registers. The place may be packed.
        let old = self.load_as(AccessMode::Inspection, width, operand, 0, Align(0));
        let new = self.derive(borrow, old, len);
        self.store_as(AccessMode::Inspection, new, operand, 0, Align(0));
        Ok(Lanes::new())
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
