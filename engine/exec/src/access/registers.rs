//! Accesses to the registers of a device, which may lie in no allocation.

use membound_ir::Align;
use membound_term::{Cond, Term};

use super::Gate;
use crate::context::Step;
use crate::diagnosis::{Access, Gap, Use};
use crate::semantics::{are_registers, check_alignment, is_null, resolve, touches_register};
use crate::value::{Pointee, Value};

impl Gate<'_> {
    /// Checks a volatile access as far as it goes to no allocation. Tells when it is to registers,
    /// and when it is to an allocation.
    pub fn route_volatile(
        &mut self,
        pointer: Value,
        skip: u32,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<[Cond; 2]> {
        let (mut to_registers, mut to_memory) = (Vec::new(), Vec::new());
        for pointee in resolve(&mut self.cx, pointer, Use::Address)? {
            let (null, skip) = (is_null(&mut self.cx, pointee), self.cx.word(skip.into()));
            let place = Pointee { offset: self.cx.terms().add(pointee.offset, skip), ..pointee };
            let (inside, touches) = (
                are_registers(&mut self.cx, place, len),
                touches_register(&mut self.cx, place, len),
            );
            let terms = self.cx.terms();
            let (declared, other) = (terms.and(place.when, inside), terms.and(place.when, !inside));
            // A null pointer is a fault, unless a device is there.
            let is_unknown = if place.object.is_object() { touches } else { !null };
            let (unknown, ordinary) = (terms.and(other, is_unknown), terms.and(other, !is_unknown));
            if self.cx.may(unknown) {
                self.cx.give_up_when(unknown, Gap::UndeclaredRegister)?;
            }
            if !place.object.is_object() {
                check_alignment(&mut self.cx, Pointee { when: declared, ..place }, align, access)?;
            }
            to_registers.push(declared);
            to_memory.push(if place.object.is_object() { place.when } else { ordinary });
        }
        Ok([to_registers, to_memory].map(|cases| self.cx.any_of(&cases)))
    }

    /// Of an access that is not volatile and goes to no allocation, the runs in which that is a fault.
    pub(super) fn except_registers(
        &mut self,
        target: Pointee,
        len: Term,
        align: Align,
        access: Access,
    ) -> Step<Pointee> {
        if !self.monitors.devices().are_declared() || target.object.is_object() {
            return Ok(target);
        }
        let inside = are_registers(&mut self.cx, target, len);
        let declared = self.cx.terms().and(target.when, inside);
        check_alignment(&mut self.cx, Pointee { when: declared, ..target }, align, access)?;
        if access != Access::Reference && self.cx.may(declared) {
            self.cx.give_up_when(declared, Gap::PlainAccessToRegister)?;
        }
        Ok(Pointee { when: self.cx.terms().and(target.when, !inside), ..target })
    }
}
