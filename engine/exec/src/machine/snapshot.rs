//! The state at the head of a loop, kept to compare with a later one.

use membound_ir::{LoopId, Reg};
use membound_ops::{BinaryOp, Comparison};
use membound_term::Cond;

use super::Machine;
use super::code::Code;
use super::state::State;
use crate::memory::{Entry, Object, Reader};
use crate::value::{ObjectId, Parts, Value};

#[derive(Clone)]
pub struct Snapshot {
    pub state: State,
    /// One for each of [`Code::live_at_head`].
    pub registers: Vec<Value>,
}

impl Code {
    pub fn live_at_head(&self, of: LoopId) -> &[Reg] {
        &self.function.blocks[self.function.loops[of.index()].head.index()].live
    }

    /// Whether the register only ever tells which object a stack slot is at present.
    pub fn holds_slot(&self, reg: Reg) -> bool {
        let mut code = self.function.code.iter();
        code.any(|inst| matches!(*inst, membound_ir::Inst::BeginSlot { dst, .. } if dst == reg))
    }
}

impl Machine<'_> {
    pub(super) fn snapshot_at_head(&mut self, code: &Code, base: usize, of: LoopId) -> Snapshot {
        let registers = (code.live_at_head(of).iter())
            .map(|reg| self.values.narrow(self.registers[base + reg.index()], self.state.guard))
            .collect();
        Snapshot { state: self.state.clone(), registers }
    }

    /// Absent if the object is dead in all of the state's runs.
    pub(super) fn entry_in(&self, state: &State, id: ObjectId) -> Option<Entry> {
        state.memory.get(id).or_else(|| self.globals.initial(id)).cloned()
    }

    pub(super) fn read_under(&mut self, guard: Cond, object: &Object, cell: (u64, u32)) -> Value {
        let mut reader = Reader::new(&mut self.values, guard);
        let value = reader.read_known(&object.contents, cell.0, cell.1);
        self.values.narrow(value, guard)
    }

    /// The runs, among those of `guard`, in which `general` cannot stand in for `actual`. An
    /// undefined bit stands in for any bit, as whatever depends on it fails (see
    /// [`Machine::checkable`]).
    pub(super) fn is_not_covered(
        &mut self,
        guard: Cond,
        general: Value,
        actual: Value,
        width: u32,
    ) -> Cond {
        let [general, actual] = [general, actual].map(|value| self.values.narrow(value, guard));
        if general == actual {
            return Cond::FALSE;
        }
        let [general, actual] = [general, actual].map(|value| self.values.expand(value, width));
        let (is_poison, becomes_poison) =
            (self.values.is_poison(general), self.values.is_poison(actual));
        let none = self.values.provenance(ObjectId::NONE);
        let terms = self.terms();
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
    pub(super) fn changes_besides_data(&mut self, before: &State, after: &State) -> Cond {
        // Taken apart in full, so that a new field has to be thought of here.
        let State { guard, ref memory, exception, own_panic, draws_used: _ } = *after;
        let mut changes = vec![
            self.is_not_covered(guard, before.exception, exception, self.pointer_width()),
            self.terms().xor(before.own_panic, own_panic),
        ];
        for id in before.memory.differing_objects(memory) {
            let entries = [before, after].map(|state| self.entry_in(state, id));
            let [was_live, is_live] =
                entries.each_ref().map(|entry| entry.as_ref().map_or(Cond::FALSE, |it| it.live));
            changes.push(self.terms().xor(was_live, is_live));
            if let [Some(then), Some(now)] = &entries {
                let Object { size: _, storage: _, contents: _, modified } = *now.object;
                changes.push(self.terms().xor(then.object.modified, modified));
            }
        }
        let any = self.values.any_of(&changes);
        self.terms().and(guard, any)
    }
}
