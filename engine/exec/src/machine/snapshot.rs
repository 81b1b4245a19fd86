//! The state at the head of a loop, kept to compare with a later one.

use membound_ir::LoopId;
use membound_ops::{BinaryOp, Comparison};
use membound_term::Cond;

use crate::context::{Context, State};
use crate::memory::{Object, Reader};
use crate::value::{ObjectId, Parts, Value};

#[derive(Clone)]
pub struct Snapshot {
    state: State,
    /// One for each of [`Code::live_at_head`].
    registers: Vec<Value>,
}

impl Snapshot {
    /// Of the current state, for a loop of the innermost frame.
    pub fn at_head(cx: &mut Context, of: LoopId) -> Snapshot {
        let (code, base) = (cx.code().clone(), cx.thread().frame().base());
        let live = code.live_at_head(of).iter();
        let registers = live.map(|&reg| cx.narrow(*cx.thread().register(base, reg))).collect();
        Snapshot { state: cx.copy_state(), registers }
    }

    /// Makes it the current state, in the place of none.
    pub fn restore(self, cx: &mut Context, of: LoopId) {
        let (code, base) = (cx.code().clone(), cx.thread().frame().base());
        for (&reg, value) in code.live_at_head(of).iter().zip(self.registers) {
            cx.thread_mut().set_register(base, reg, value);
        }
        cx.resume(self.state);
    }

    pub fn merge(&mut self, cx: &mut Context, of: LoopId, other: Snapshot) {
        let code = cx.code().clone();
        let widths = code.live_at_head(of).iter().map(|reg| code.function().registers[reg.index()]);
        cx.merge((&mut self.state, &mut self.registers), (other.state, &other.registers), widths);
    }

    pub fn limited_to(self, runs: Cond) -> Snapshot {
        Snapshot { state: self.state.limited_to(runs), ..self }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    pub fn registers(&self) -> &[Value] {
        &self.registers
    }

    pub fn set_register(&mut self, index: usize, value: Value) {
        self.registers[index] = value;
    }
}

pub fn read_under(cx: &mut Context, guard: Cond, object: &Object, cell: (u64, u32)) -> Value {
    let mut reader = Reader::new(cx.values(), guard);
    let value = reader.read_known(object.contents(), cell.0, cell.1);
    cx.values().narrow(value, guard)
}

/// The runs, among those of `guard`, in which `general` cannot stand in for `actual`. An
/// undefined bit stands in for any bit, as whatever depends on it fails (see
/// [`crate::semantics::checkable`]).
pub fn is_not_covered(
    cx: &mut Context,
    guard: Cond,
    general: Value,
    actual: Value,
    width: u32,
) -> Cond {
    let [general, actual] = [general, actual].map(|value| cx.values().narrow(value, guard));
    if general == actual {
        return Cond::FALSE;
    }
    let [general, actual] = [general, actual].map(|value| cx.expand(value, width));
    let (is_poison, becomes_poison) =
        (cx.values().is_poison(general), cx.values().is_poison(actual));
    let none = cx.values().provenance(ObjectId::NONE);
    let terms = cx.terms();
    let zero = terms.constant(width, 0);
    let defined = terms.not(general.undefined.unwrap_or(zero));
    let differing = terms.binary(BinaryOp::Xor, general.bits, actual.bits);
    let mut differs = match (general.undefined, actual.undefined) {
        (None, None) => terms.compare_under(Comparison::Ne, general.bits, actual.bits, guard),
        (_, lost) => {
            let differing = terms.binary(BinaryOp::Or, differing, lost.unwrap_or(zero));
            let differing = terms.binary(BinaryOp::And, differing, defined);
            terms.non_zero(differing)
        }
    };
    let provenance = |parts: Parts| parts.provenance.unwrap_or(none);
    let moves = terms.compare(Comparison::Ne, provenance(general), provenance(actual));
    let matters = terms.non_zero(defined);
    let moves = terms.and(moves, matters);
    differs = terms.any(&[differs, moves, becomes_poison]);
    differs = terms.and(differs, !is_poison);
    terms.and(guard, differs)
}

/// The runs, among those of `after`, in which more than registers and bytes has changed.
pub fn changes_besides_data(cx: &mut Context, before: &State, after: &State) -> Cond {
    let (guard, memory) = (after.guard(), after.memory());
    let [then, now] = [before, after].map(State::unwinding);
    let mut changes = vec![
        is_not_covered(cx, guard, then.0, now.0, cx.pointer_width()),
        cx.terms().xor(then.1, now.1),
    ];
    for id in before.memory().differing_objects(memory) {
        let entries = [before, after].map(|state| cx.entry_in(state, id));
        let [was_live, is_live] =
            entries.each_ref().map(|entry| entry.as_ref().map_or(Cond::FALSE, |it| it.live()));
        changes.push(cx.terms().xor(was_live, is_live));
        if let [Some(then), Some(now)] = &entries {
            changes.push(then.object().shadow_differs(now.object(), cx.terms()));
        }
    }
    let any = cx.any_of(&changes);
    cx.terms().and(guard, any)
}
