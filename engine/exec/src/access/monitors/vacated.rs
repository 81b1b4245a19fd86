//! A variable whose value was given up keeps its bytes, as a pointer may still read them. But it no
//! longer holds their blocks for the leak check, until it is written again.

use membound_term::{Cond, Term};

use super::Monitor;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::diagnosis::Access;
use crate::semantics::slots_behind;
use crate::value::{Pointee, Value};

#[derive(Default)]
pub struct Vacated;

impl Monitor for Vacated {
    fn access(&mut self, cx: &mut Context, access: Access, target: Pointee, _: Term) -> Step {
        let before = cx.loaded_entry(target.object).map(|entry| entry.object().vacated());
        if let Some(before) = before.filter(|&it| it != Cond::FALSE && access == Access::Write) {
            let after = cx.terms().and(before, !target.when);
            let after = if cx.may(after) { after } else { Cond::FALSE };
            cx.object_mut(target.object).set_vacated(after);
        }
        Ok(())
    }
}

impl Gate<'_> {
    pub fn vacate(&mut self, slot: Value) {
        for id in slots_behind(&mut self.cx, slot) {
            if let Some(entry) = self.cx.memory_mut().get_mut(id) {
                entry.object_mut().set_vacated(Cond::TRUE);
            }
        }
    }
}
