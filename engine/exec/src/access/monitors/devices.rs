//! Registers of a device must be accessed as volatile, as the compiler may drop or merge other accesses.

use membound_term::Term;

use super::Monitor;
use crate::context::{Context, Step};
use crate::diagnosis::{Access, Gap};
use crate::semantics::touches_register;
use crate::value::{ObjectId, Pointee};

#[derive(Default)]
pub struct Devices {
    are_declared: bool,
    /// Whether the access in progress is volatile.
    is_volatile: bool,
}

impl Devices {
    #[inline(always)]
    pub fn are_declared(&self) -> bool {
        self.are_declared
    }

    pub fn declare(&mut self) {
        self.are_declared = true;
    }

    pub fn set_volatile(&mut self, is_volatile: bool) {
        self.is_volatile = is_volatile;
    }
}

impl Monitor for Devices {
    #[inline(always)]
    fn watches(&self, access: Access, _: ObjectId) -> bool {
        self.are_declared && access != Access::Reference
    }

    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, len: Term) -> Step {
        if !self.watches(access, target.object) || self.is_volatile {
            return Ok(());
        }
        let touches = touches_register(cx, target, len);
        let touches = cx.terms().and(target.when, touches);
        if cx.may(touches) { cx.give_up_when(touches, Gap::PlainAccessToRegister) } else { Ok(()) }
    }
}
