//! The mutable statics of a function whose contract is to hold for every caller.

use membound_ir::protocol::tag;
use membound_ir::{Align, Holds};
use membound_ops::Comparison;
use membound_term::Cond;

use super::Contracts;
use crate::access::Gate;
use crate::context::{Context, Step};
use crate::memory::Reader;
use crate::semantics::allocations_of;
use crate::shims::Shims;
use crate::value::{ObjectId, Value};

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
        let used: Vec<_> = cx.memory().written_statics().iter().map(|entry| entry.id()).collect();
        for object in used {
            if gate.cx().holds(object) == Holds::Other {
                continue;
            }
            let start = Value::pointer(object, 0);
            for place in allocations_of(gate.cx(), start)? {
                let cx = gate.cx();
                let has_gap = super::covered::has_gap(cx, place);
                if has_gap != Cond::FALSE && cx.may(has_gap) {
                    self.note_beyond_proof(cx, "a static is not initialized".into())?;
                }
                if cx.holds(object) == Holds::Bool && may_be_no_bool(cx, object)? {
                    self.note_beyond_proof(cx, "a static holds no valid `bool`".into())?;
                }
                super::covered::read_whole(gate, place)?;
            }
        }
        Ok(())
    }
}

fn may_be_no_bool(cx: &mut Context, id: ObjectId) -> Step<bool> {
    let (object, guard) = (cx.entry(id).expect("it is a static").object().clone(), cx.guard());
    let byte = Reader::new(cx.values(), guard).read_known(object.contents(), 0, 1);
    let (bits, one) = (cx.integer(byte, 8).bits, cx.terms().constant(8, 1));
    let is_other = cx.terms().compare(Comparison::ULt, one, bits);
    let runs = cx.within(is_other);
    cx.is_possible_now(runs)
}
