//! The mutable statics of a function whose contract is to hold for every caller.

use membound_ir::protocol::tag;
use membound_ir::{Align, Holds};
use membound_ops::Comparison;
use membound_term::Cond;

use super::Contracts;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::memory::{Entry, Reader};
use crate::semantics::allocations_of;
use crate::shims::Shims;
use crate::shims::leaks::reachable_blocks;
use crate::value::{ObjectId, Region, Value};

impl Shims {
    /// Gives any value to those that an earlier pass has seen used. The harness has just been entered.
    pub fn draw_statics(&mut self, gate: &mut Gate) -> Step {
        for symbol in gate.cx().refinements().arbitrary_statics().to_vec() {
            let cx = gate.cx();
            let (start, data) = (cx.address_of(symbol, 0), cx.program().data(symbol));
            let data = data.expect("it was accessed");
            let (tag, width) = match (data.holds, data.size) {
                (Holds::Bool, _) => (tag::BOOL, 1),
                (_, size @ (1 | 2 | 4 | 8)) => (tag::UNSIGNED, size as u32 * 8),
                (_, size) => {
                    self.inputs.begin(cx, symbol, 0);
                    self.inputs.bytes(gate, start, Value::int(size))?;
                    self.inputs.end();
                    continue;
                }
            };
            let bits = self.inputs.scalar_for(cx, symbol, tag, width)?;
            let bits = cx.terms().zero_extend(bits, width.max(8));
            let value = cx.plain(bits);
            gate.store(start, 0, width.max(8), Align(0), value)?;
        }
        Ok(())
    }
}

impl Contracts {
    /// The body that a call by contract leaves out may have read any static that its proof allows for.
    pub(super) fn read_statics(&mut self, gate: &mut Gate) -> Step {
        let cx = gate.cx();
        if cx.has_threads() {
            return self.note_beyond_proof(cx, "its accesses may race with other threads".into());
        }
        if !cx.ledger().facts().registers().is_empty() {
            return self.note_beyond_proof(cx, "it may read the registers of a device".into());
        }
        if used_statics(cx).into_iter().any(|id| is_text_of_strerror(cx, id)) {
            self.note_beyond_proof(cx, "it may free the text that `strerror` gave".into())?;
        }
        self.require_plain_statics(cx)?;
        for object in statics_of_numbers(cx) {
            for place in allocations_of(gate.cx(), Value::pointer(object, 0))? {
                super::covered::read_whole(gate, place)?;
            }
        }
        Ok(())
    }

    /// The proof starts from plain numbers, and what stands in for the body writes no others.
    pub(super) fn require_plain_statics(&mut self, cx: &mut Context) -> Step {
        let statics = statics_of_numbers(cx);
        for &object in &statics {
            for place in allocations_of(cx, Value::pointer(object, 0))? {
                let has_gap = super::covered::has_gap(cx, place);
                if has_gap != Cond::FALSE && cx.may(has_gap) {
                    self.note_beyond_proof(cx, "a static is not initialized".into())?;
                }
            }
            if cx.holds(object) == Holds::Bool && may_be_no_bool(cx, object)? {
                self.note_beyond_proof(cx, "a static holds no valid `bool`".into())?;
            }
        }
        if reachable_blocks(cx, statics, &[])?.keys().any(|id| id.region == Region::Heap) {
            self.note_beyond_proof(cx, "a static number is the address of a block".into())?;
        }
        Ok(())
    }
}

fn used_statics(cx: &Context) -> Vec<ObjectId> {
    cx.memory().written_statics().iter().map(Entry::id).collect()
}

fn statics_of_numbers(cx: &mut Context) -> Vec<ObjectId> {
    used_statics(cx).into_iter().filter(|&id| cx.holds(id) != Holds::Other).collect()
}

/// No contract has to name it, and the next call of `strerror` frees what it points to.
fn is_text_of_strerror(cx: &Context, id: ObjectId) -> bool {
    cx.symbol_of(id).is_some_and(|it| cx.name(it).ends_with("::LAST_UNKNOWN"))
}

fn may_be_no_bool(cx: &mut Context, id: ObjectId) -> Step<bool> {
    let (object, guard) = (cx.entry(id).expect("it is a static").object().clone(), cx.guard());
    let byte = Reader::new(cx.values(), guard).read_known(object.contents(), 0, 1);
    let (bits, one) = (cx.integer(byte, 8).bits, cx.terms().constant(8, 1));
    let is_other = cx.terms().compare(Comparison::ULt, one, bits);
    let runs = cx.within(is_other);
    cx.is_possible_now(runs)
}
